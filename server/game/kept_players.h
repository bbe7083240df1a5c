/* The state of offline.c. */
#pragma once

#include "server/accounts/identity.h"
#include "server/game/mod_data.h"

enum { VX_MAX_KEPT_PLAYERS = 4096, VX_KEPT_PLAYER_SECONDS = 60, VX_READ_MARKS = 1024 };

typedef struct vx_kept_player {
    uint32_t number;
    vx_public_key key;
    vx_mod_data data;   /* empty while there is an avatar */
    unsigned holders;   /* it stays while there are any */
    uint64_t used_tick; /* when it was last used */
} vx_kept_player;

/* Fetches belongings that other servers share. See vx_offline_borrow(). */
typedef struct vx_lender {
    vx_err (*borrow)(struct vx_lender *self, const vx_public_key *key, unsigned steps,
                     uint64_t *loan);
} vx_lender;

/* All zeroes at the start. */
typedef struct vx_offline {
    VX_ARRAY(vx_kept_player *) kept;
    vx_map by_number;
    /* For each hash of a name, a key or a number: what `mark` rose to when that player's latest
     * data last left memory. */
    uint64_t marks[VX_READ_MARKS];
    uint64_t mark, mark_of_all;
    vx_lender *lender; /* NULL on a lone server */
} vx_offline;
