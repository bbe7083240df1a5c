/* Who is acting, whether or not they are connected. */
#pragma once

#include "proto/keys.h"
#include "proto/packets.h"
#include "proto/transport.h"

typedef enum vx_identity_kind {
    VX_IDENTITY_PLAYER,
    VX_IDENTITY_OPERATOR, /* has every permission */
} vx_identity_kind;

/* All zeroes is a player of whom nothing is known yet. A login fills it in as it goes. */
typedef struct vx_identity {
    vx_identity_kind kind;
    uint32_t number; /* a player's, and the author of their edits; 0 for a key that is new */
    char name[VX_MAX_NAME + 1];
    bool has_key;
    vx_public_key key;
    vx_address address;
} vx_identity;

static inline bool vx_is_player(const vx_identity *identity) {
    return identity->kind == VX_IDENTITY_PLAYER;
}
