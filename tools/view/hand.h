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

    uint32_t dig;      /* in survival, the latest request to dig, or 0 */
    vx_ivec3 dug;      /* its block */
    uint64_t asked_ms; /* when it was last seen to be under way */
} vx_hand;

void vx_hand_free(vx_hand *hand);
/* Once a frame. */
void vx_hand_update(vx_hand *hand, const vx_client *client, const vx_head *head);

/* Whether it holds one of `choices`, as in creative and in the edit mode, and not an item. */
bool vx_hand_has_all_blocks(const vx_hand *hand, const vx_client *client);
/* These three choose among those blocks, and otherwise in the hotbar. The first goes round
 * the ends. */
void vx_hand_scroll(vx_hand *hand, vx_client *client, int by);
void vx_hand_choose_slot(vx_hand *hand, vx_client *client, size_t slot);
void vx_hand_choose_aimed(vx_hand *hand, vx_client *client);
void vx_hand_next_page(vx_hand *hand);

/* Hits the actor, or in creative removes the block. */
vx_err vx_hand_strike(const vx_hand *hand, vx_client *client);
/* Once a frame, in survival: digs whatever block is aimed at, or stops. */
vx_err vx_hand_dig(vx_hand *hand, vx_client *client, bool digging, uint64_t now_ms);
/* Uses the actor or the block, or else places or uses what is held. `past_block` skips using the
 * block. `*repeats` says whether holding the button should do it again. */
vx_err vx_hand_apply(const vx_hand *hand, vx_client *client, const vx_head *head, bool past_block,
                     bool *repeats);
vx_err vx_hand_drop(vx_client *client, bool whole_stack);

/* An actor's box along the world's axes. One without a body is given a small one. */
vx_vec3 vx_hand_actor_size(const vx_client_actor *actor);
/* That of vx_orientation_facing(), and the hand's turns. */
unsigned vx_hand_orientation(const vx_hand *hand, vx_vec3 top, vx_vec3 away);
/* The orientation that points a block's top nearest to `top`, and its +z nearest to `away`. */
unsigned vx_orientation_facing(vx_vec3 top, vx_vec3 away);
