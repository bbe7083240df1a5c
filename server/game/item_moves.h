/* The rules for what players do with their inventories. A failure's message is for the player. */
#pragma once

#include "server/game/avatar.h"

enum { VX_QUICK_MOVE_SLOTS = 36 }; /* that one quick move tries */

typedef struct vx_item_move {
    uint32_t from, to; /* handles of windows */
    uint32_t from_slot;
    int to_slot;      /* or VX_ANY_SLOT */
    const char *item; /* what the player believes to be in `from_slot` */
    uint32_t count;
    const char *swap_for; /* likewise in `to_slot`, if they want a swap; otherwise empty */
} vx_item_move;

/* Moves as many as fit, and fails if that is none. */
vx_err vx_avatar_move_items(vx_game *game, vx_avatar *avatar, const vx_item_move *move);
/* Crafts up to `times` times, and fails if not even once is possible. */
vx_err vx_avatar_craft(vx_game *game, vx_avatar *avatar, const char *recipe, bool from_grid,
                       uint32_t times);
