/* The rules for placing and removing blocks. A failure's message is for the player. */
#pragma once

#include "server/game/avatar.h"

enum {
    /* What one player's changes of fields may cost: the bytes for all who are near, and the work.
     */
    VX_FIELD_BYTES_PER_SECOND = 500000,
    VX_FIELD_BURST_SECONDS = 10,
};

/* Applies the checks that hold for every author, and then changes the block. */
vx_err vx_edit_block(vx_game *game, vx_ivec3 at, vx_block block, uint32_t author);
/* Likewise, but the block keeps what it holds, and makes no sound. */
vx_err vx_swap_block(vx_game *game, vx_ivec3 at, vx_block block, uint32_t author);

/* Counts toward the player's rate of edits, and yields their eye and the block that is there now.
 * Nothing about it is revealed unless it is in reach. */
vx_err vx_avatar_reach_block(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_pos *eye,
                             vx_block *present);

vx_err vx_avatar_place(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_block block);
/* At once. In survival a removal goes through digging.h, which uses its three parts below. */
vx_err vx_avatar_remove(vx_game *game, vx_avatar *avatar, vx_ivec3 at);

/* Counts toward players.edits_per_second, and fails past it. */
vx_err vx_avatar_charge_edit(vx_game *game, vx_avatar *avatar);
vx_err vx_avatar_check_removal(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at,
                               vx_block *present);
/* Checks that again, asks the subscribers, and removes the block. */
vx_err vx_avatar_finish_removal(vx_game *game, vx_avatar *avatar, vx_ivec3 at);
