/* The player's point of view, which moves smoothly while the body moves in steps. */
#pragma once

#include "client/client.h"
#include "world/blocks/position.h"

/* All zeroes has not met its body yet. */
typedef struct vx_head {
    bool placed;
    vx_pos eye;
    vx_vec3 up, heading; /* unit vectors, square to each other */
    float pitch;         /* radians above the heading */
    bool adrift;         /* the field is too weak to stand in */
    bool flying;

    vx_pos body_eye; /* as of `step` */
    uint64_t step;
    vx_vec3 lag; /* what is left of the body's jolts: stairs, turns and corrections */
} vx_head;

/* `ahead` is the time in seconds until the body's next step is due. */
void vx_head_follow(vx_head *head, const vx_client_player *body, float ahead, float seconds);
/* Radians. Adrift, looking up or down goes all the way round. */
void vx_head_turn(vx_head *head, float right, float upward);
void vx_head_look(vx_head *head, vx_vec3 direction);

vx_vec3 vx_head_forward(const vx_head *head);
vx_vec3 vx_head_right(const vx_head *head);
/* Toward the top of the picture. */
vx_vec3 vx_head_crown(const vx_head *head);
/* The way to move, from amounts of -1 to 1. `upward` counts only when adrift or flying. */
vx_vec3 vx_head_move(const vx_head *head, float forward, float right, float upward);
