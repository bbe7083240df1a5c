/* Tokens, as they are stored and held in memory. */
#pragma once

#include "core/allowance.h"
#include "server/accounts/role.h"

/* A token's changes have this author, plus a number that the world keeps for its name. */
#define VX_AUTHOR_TOKEN UINT32_C(0x20000000)

#define VX_SECRET_PREFIX "vxt_"
/* No player's name has a colon. */
#define VX_TOKEN_AUTHOR_PREFIX "token:"
/* The name under which the operator logs in. */
#define VX_OPERATOR_TOKEN "operator"

enum {
    VX_SECRET_DIGITS = 48,
    VX_SECRET_SIZE = sizeof VX_SECRET_PREFIX + VX_SECRET_DIGITS,
    VX_MAX_TOKEN_NAME = 26,
    VX_MAX_TOKENS = 256,
    VX_MAX_LOGINS = 1024, /* links and sessions */
    VX_MAX_LOGINS_OF_A_PLAYER = 16,
};

typedef struct vx_token_hash {
    uint8_t bytes[32];
} vx_token_hash;

typedef enum vx_token_kind {
    VX_TOKEN_API,
    VX_TOKEN_SESSION,
    VX_TOKEN_LINK, /* is traded for a session, and is never stored */
} vx_token_kind;

typedef struct vx_token {
    vx_token_hash hash;
    vx_token_kind kind;
    /* Whom it acts as: a player, or a name and an author number of its own. */
    uint32_t number;
    char name[VX_MAX_NAME + 1];
    char role[VX_ROLE_NAME_SIZE]; /* empty if it has its player's */
    vx_identity owner;            /* the player who answers for it, or the operator */
    vx_token_hash parent;         /* of the API token that made it; otherwise zeroes */
    int64_t since_ms, until_ms;
    vx_allowance requests; /* the host's, and no part of the simulation */
} vx_token;

typedef struct vx_tokens {
    VX_ARRAY(vx_token *) all; /* oldest first, but after a load by hash */
} vx_tokens;

vx_err vx_tokens_load(vx_tokens *tokens, vx_store *store);
void vx_tokens_free(vx_tokens *tokens);
/* Whether a stored token can be read. */
vx_err vx_token_record_check(const vx_record *record);

void vx_token_encode(vx_writer *out, const vx_token *token);
/* Any token that acts under this author number, or NULL. */
const vx_token *vx_token_numbered(const vx_tokens *tokens, uint32_t number);

static inline bool vx_is_token_author(uint32_t author) {
    return author / VX_AUTHOR_TOKEN == 1;
}
