/* The lines that say who joins and leaves. Names gather while the rate limit
 * holds them back, so a crowd costs as few lines as one player. */
#pragma once

#include "server/game/avatar.h"

enum { VX_NAMES_IN_A_NOTICE = 4 };

typedef struct vx_gathered_names {
    size_t count;
    char first[VX_NAMES_IN_A_NOTICE][VX_MAX_NAME + 1];
} vx_gathered_names;

/* All zeroes at the start. */
typedef struct vx_join_notices {
    vx_gathered_names joined, left;
    vx_allowance rate;
} vx_join_notices;

/* While the player has their actor. It leaves out a spectator. */
void vx_join_notices_add(vx_join_notices *notices, const vx_avatar *avatar, bool joined);
/* False if no line is due. */
bool vx_join_notices_take(vx_join_notices *notices, uint64_t now_ms, char line[VX_MAX_CHAT]);
