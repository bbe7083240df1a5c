/* Steering on foot, where "down" is wherever the field pulls. Call once for each step. */
#pragma once

#include "client/client.h"
#include "core/random.h"
#include "core/vec.h"

/* Where the player was some steps ago, to tell whether walking gets anywhere. */
typedef struct vx_milestone {
    double feet[3];
    unsigned age;
} vx_milestone;

/* All zeroes is a walker at rest; set `random` to vary its detours. */
typedef struct vx_walker {
    vx_vec3 heading;
    vx_random random;
    vx_milestone recent, earlier;
    bool blocked;
    unsigned setbacks; /* detours in a row that led nowhere */
    unsigned detour_steps;
    float detour_angle;
} vx_walker;

vx_vec3 vx_way_between(const double from[3], const double to[3]);
/* Against the field; where there is next to none, the player's up side. */
vx_vec3 vx_upward(const vx_client_player *player);
/* The part of `vector` that lies along the ground. */
vx_vec3 vx_along_ground(const vx_client_player *player, vx_vec3 vector);
/* Whether the field is too weak to bring a player back down. */
bool vx_adrift(const vx_client_player *player);

/* Turns the heading about the upward direction. */
void vx_walker_turn(vx_walker *walker, const vx_client_player *player, float radians);
/* Keeps the heading as the ground curves. Jumps when blocked, and sidesteps if that fails. */
vx_controls vx_walker_ahead(vx_walker *walker, const vx_client_player *player);
/* Likewise, but heads for `target`, and slows down to stop there. */
vx_controls vx_walker_toward(vx_walker *walker, const vx_client_player *player,
                             const double target[3]);
/* Strolls in curves, with a jump now and then. */
vx_controls vx_walker_wander(vx_walker *walker, const vx_client_player *player);
/* Controls that move and look along `direction`, whose length is the speed. */
vx_controls vx_controls_along(vx_vec3 direction);
