/* Secrets that stand for a caller of the control socket. Only their hashes are kept. All of it is
 * in memory, and a change is part of its step's commit. Main thread only. */
#pragma once

#include "server/accounts/token.h"

typedef struct vx_accounts vx_accounts;

#define VX_BAD_TOKEN "the token is unknown, revoked or out of date"

vx_token_hash vx_token_hash_of(const char *secret);
/* Overwrites the digits of each secret in `text`. */
void vx_token_hide_secrets(char *text);

/* NULL unless it is in force: not ended, and its owner neither banned nor demoted below it. */
vx_token *vx_token_find(const vx_accounts *accounts, const vx_token_hash *hash);
bool vx_token_is_in_force(const vx_accounts *accounts, const vx_token *token);
vx_identity vx_token_identity(const vx_token *token);

/* Gives `wanted` a secret and keeps a copy of it. A recording gets only the hash, so a replay
 * yields another secret. */
vx_err vx_token_add(vx_accounts *accounts, vx_token *wanted, char secret[VX_SECRET_SIZE]);
/* Also removes the tokens that it made. Returns how many there were in all. */
size_t vx_token_revoke(vx_accounts *accounts, vx_token *token);
void vx_tokens_revoke_of(vx_accounts *accounts, const vx_public_key *owner);
/* Removes those that have lapsed, so that lifting a ban or a demotion brings none back. */
void vx_tokens_sweep(vx_accounts *accounts);
