/* Tells the clients that have asked for it who joins and leaves. Names gather while the rate limit
 * holds them back, so a crowd costs as few lines as one player. */
#pragma once

#include "server/game/avatar.h"

typedef struct vx_sessions vx_sessions;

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
void vx_join_notices_add(vx_sessions *sessions, const vx_avatar *avatar, bool joined);
void vx_join_notices_step(vx_sessions *sessions);
