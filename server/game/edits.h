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

vx_err vx_avatar_place(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_block block);
vx_err vx_avatar_remove(vx_game *game, vx_avatar *avatar, vx_ivec3 at);
