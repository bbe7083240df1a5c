/* What the player holds and aims at, and what a click does with them. */
#pragma once

#include "view/head.h"
#include "world/blocks/ray.h"

enum { VX_HAND_PAGE = 9 }; /* blocks that the picker shows at once */

typedef struct vx_hand {
    VX_ARRAY(uint16_t) choices; /* the types that players may place */
    uint32_t revision;          /* of the types that they were taken from */
    size_t chosen;
    unsigned turns; /* quarter turns beyond the natural orientation */
    float reach;    /* m, in the edit mode; otherwise 0, and the player's own counts */

    /* The nearest thing in reach under the crosshair: at most one of these. */
    uint64_t actor;
    bool on_block;
    vx_ray_hit hit;
} vx_hand;

void vx_hand_free(vx_hand *hand);
/* Once a frame. */
void vx_hand_update(vx_hand *hand, const vx_client *client, const vx_head *head);

/* Moves through the choices, and round their ends. */
void vx_hand_scroll(vx_hand *hand, int by);
void vx_hand_next_page(vx_hand *hand);
void vx_hand_choose_slot(vx_hand *hand, size_t slot);
void vx_hand_choose_aimed(vx_hand *hand);

/* Removes the block or hits the actor. */
vx_err vx_hand_strike(const vx_hand *hand, vx_client *client);
/* Places a block or uses the actor. */
vx_err vx_hand_apply(const vx_hand *hand, vx_client *client, const vx_head *head);

/* An actor's box along the world's axes. One without a body is given a small one. */
vx_vec3 vx_hand_actor_size(const vx_client_actor *actor);
/* That of vx_orientation_facing(), and the hand's turns. */
unsigned vx_hand_orientation(const vx_hand *hand, vx_vec3 top, vx_vec3 away);
/* The orientation that points a block's top nearest to `top`, and its +z nearest to `away`. */
unsigned vx_orientation_facing(vx_vec3 top, vx_vec3 away);
