/* Which players a creature sees. */
#pragma once

#include "world/components/mind.h"
#include "world/level/cell_table.h"
#include "world/level/level.h"

/* This step's players, filed by place. All zeroes is an empty one. */
typedef struct vx_player_grid {
    vx_actor_list players;
    vx_cell_table cells;
    bool spares_distant; /* creatures with no player near them rest */
} vx_player_grid;

/* Call it once a step, after filling `players`. */
void vx_player_grid_build(vx_player_grid *player_grid);
void vx_player_grid_free(vx_player_grid *player_grid);

/* Whether `other` is within range, in any direction, with no opaque block between. */
bool vx_creature_can_track(const vx_level *level, const vx_actor *creature,
                           const vx_creature_traits *traits, const vx_actor *other);
/* A player that it sees nearer than `range`, or NULL. It tries the nearest in its field of view,
 * then one other by chance. `anyone_near` also counts those that it cannot see. */
vx_actor *vx_player_grid_search(vx_level *level, const vx_player_grid *player_grid,
                                const vx_actor *creature, const vx_creature_traits *traits,
                                float range, bool *anyone_near);
bool vx_player_grid_anyone_within(const vx_player_grid *player_grid, const vx_actor *creature,
                                  float range);
