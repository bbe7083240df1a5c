/* Secrets that stand for a caller of the control socket. Only their hashes are kept. All of it is
 * in memory, and a change is part of its step's commit. Main thread only. */
#pragma once

#include "core/allowance.h"
#include "server/accounts/role.h"

typedef struct vx_accounts vx_accounts;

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

vx_err vx_tokens_load(vx_accounts *accounts);
void vx_tokens_free(vx_tokens *tokens);
/* Whether a stored token can be read. */
vx_err vx_token_record_check(const vx_record *record);

vx_token_hash vx_token_hash_of(const char *secret);
/* Overwrites the digits of each secret in `text`. */
void vx_token_hide_secrets(char *text);

/* NULL unless it is in force: not ended, and its owner neither banned nor demoted below it. */
vx_token *vx_token_find(const vx_accounts *accounts, const vx_token_hash *hash);
bool vx_token_is_in_force(const vx_accounts *accounts, const vx_token *token);
/* Any token that acts under this author number, or NULL. */
const vx_token *vx_token_numbered(const vx_tokens *tokens, uint32_t number);
vx_identity vx_token_identity(const vx_token *token);

/* Gives `wanted` a secret and keeps a copy of it. A recording gets only the hash, so a replay
 * yields another secret. */
vx_err vx_token_add(vx_accounts *accounts, vx_token *wanted, char secret[VX_SECRET_SIZE]);
/* Also removes the tokens that it made. Returns how many there were in all. */
size_t vx_token_revoke(vx_accounts *accounts, vx_token *token);
void vx_tokens_revoke_of(vx_accounts *accounts, const vx_public_key *owner);
/* Removes those that have lapsed, so that lifting a ban or a demotion brings none back. */
void vx_tokens_sweep(vx_accounts *accounts);
