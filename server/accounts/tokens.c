#include "server/accounts/tokens.h"

#include <sodium.h>

#include "core/text.h"
#include "server/accounts/accounts.h"
#include "server/accounts/targets.h"

#define HEX_DIGITS "0123456789abcdef"

static vx_bytes key_of(const vx_token *token) {
    return (vx_bytes){token->hash.bytes, sizeof token->hash.bytes};
}

static bool same_hash(const vx_token_hash *one, const vx_token_hash *other) {
    return memcmp(one, other, sizeof *one) == 0;
}

vx_token_hash vx_token_hash_of(const char *secret) {
    vx_token_hash hash;
    crypto_hash_sha256(hash.bytes, (const uint8_t *)secret, strlen(secret));
    return hash;
}

void vx_token_hide_secrets(char *text) {
    while ((text = strstr(text, VX_SECRET_PREFIX))) {
        text += strlen(VX_SECRET_PREFIX);
        if (strspn(text, HEX_DIGITS) >= VX_SECRET_DIGITS)
            memset(text, 'x', VX_SECRET_DIGITS);
    }
}

/* ---- Finding ---- */

static bool is_backed(const vx_accounts *accounts, const vx_token *token) {
    const vx_identity *owner = &token->owner;
    if (vx_is_player(owner) && vx_list_match(accounts, VX_BANS, owner))
        return false;
    if (!token->role[0])
        return true;
    const vx_role *role = vx_role_or_lost(&accounts->roles, token->role);
    return !role->damaged &&
           (!vx_is_player(owner) ||
            (vx_may(accounts, owner, "server.tokens") &&
             vx_role_covers(&accounts->roles, vx_player_role(accounts, owner->number), role)));
}

bool vx_token_is_in_force(const vx_accounts *accounts, const vx_token *token) {
    return token->until_ms > vx_accounts_latest_date(accounts) && is_backed(accounts, token);
}

vx_token *vx_token_find(const vx_accounts *accounts, const vx_token_hash *hash) {
    VX_EACH (token, &accounts->tokens.all)
        if (same_hash(&(*token)->hash, hash))
            return vx_token_is_in_force(accounts, *token) ? *token : NULL;
    return NULL;
}

vx_identity vx_token_identity(const vx_token *token) {
    if (!token->role[0])
        return token->owner;
    vx_identity identity = {.number = token->number};
    vx_text_copy(identity.name, sizeof identity.name, token->name);
    return identity;
}

/* ---- Changes ---- */

static vx_token *child_of(const vx_tokens *tokens, const vx_token *parent) {
    VX_EACH (token, &tokens->all)
        if (same_hash(&(*token)->parent, &parent->hash))
            return *token;
    return NULL;
}

size_t vx_token_revoke(vx_accounts *accounts, vx_token *token) {
    size_t count = 1;
    vx_array_remove_value(&accounts->tokens.all, token);
    if (token->kind != VX_TOKEN_LINK)
        vx_store_delete(accounts->store, VX_TABLE_TOKENS, key_of(token));
    for (vx_token *child; (child = child_of(&accounts->tokens, token));)
        count += vx_token_revoke(accounts, child);
    free(token);
    return count;
}

void vx_tokens_revoke_of(vx_accounts *accounts, const vx_public_key *owner) {
    for (size_t i = 0; i < accounts->tokens.all.count;) {
        vx_token *token = accounts->tokens.all.items[i++];
        if (token->owner.has_key && memcmp(&token->owner.key, owner, sizeof *owner) == 0) {
            vx_token_revoke(accounts, token);
            i = 0;
        }
    }
}

void vx_tokens_sweep(vx_accounts *accounts) {
    for (size_t i = 0; i < accounts->tokens.all.count;) {
        vx_token *token = accounts->tokens.all.items[i++];
        if (token->until_ms > vx_accounts_earliest_date(accounts) && is_backed(accounts, token))
            continue;
        const size_t removed = vx_token_revoke(accounts, token); /* some may come before it */
        i -= VX_MIN(i, removed);
    }
}

static vx_token *older(vx_token *one, vx_token *other) {
    return one && one->since_ms <= other->since_ms ? one : other;
}

/* Any player can log in, so the logins of those who are not staff give way. */
static vx_err make_room(vx_accounts *accounts, const vx_token *wanted) {
    const bool is_login = wanted->kind != VX_TOKEN_API;
    size_t count = 0, own = 0;
    vx_token *oldest_own = NULL, *oldest_common = NULL;
    VX_EACH (each, &accounts->tokens.all) {
        vx_token *token = *each;
        if ((token->kind != VX_TOKEN_API) != is_login)
            continue;
        count++;
        if (token->number == wanted->number) {
            own++;
            oldest_own = older(oldest_own, token);
        }
        if (!vx_number_may(accounts, token->number, "watch"))
            oldest_common = older(oldest_common, token);
    }
    if (!is_login)
        return count < VX_MAX_TOKENS
                   ? VX_OK
                   : vx_fail(VX_ERR_LIMIT, "there are %d tokens already", VX_MAX_TOKENS);
    if (own >= VX_MAX_LOGINS_OF_A_PLAYER)
        vx_token_revoke(accounts, oldest_own);
    else if (count >= VX_MAX_LOGINS && oldest_common)
        vx_token_revoke(accounts, oldest_common);
    else if (count >= VX_MAX_LOGINS)
        return vx_fail(VX_ERR_LIMIT, "there are %d logins already", VX_MAX_LOGINS);
    return VX_OK;
}

static void draw_secret(vx_tape *tape, char secret[VX_SECRET_SIZE], vx_token_hash *hash) {
    uint8_t random[VX_SECRET_DIGITS / 2];
    randombytes_buf(random, sizeof random);
    memcpy(secret, VX_SECRET_PREFIX, sizeof VX_SECRET_PREFIX);
    sodium_bin2hex(secret + strlen(VX_SECRET_PREFIX), VX_SECRET_DIGITS + 1, random, sizeof random);
    *hash = vx_token_hash_of(secret);
    vx_reader recorded;
    if (vx_tape_records(tape)) {
        vx_write_raw(vx_tape_draft(tape), hash, sizeof *hash);
        vx_tape_note(tape, VX_FACT_INVITE);
    } else if (vx_tape_replays(tape) && vx_tape_take(tape, VX_FACT_INVITE, &recorded) &&
               recorded.size >= sizeof *hash) {
        memcpy(hash, recorded.data, sizeof *hash);
    }
}

vx_err vx_token_add(vx_accounts *accounts, vx_token *wanted, char secret[VX_SECRET_SIZE]) {
    VX_TRY(make_room(accounts, wanted));
    draw_secret(accounts->tape, secret, &wanted->hash);
    vx_array_push(&accounts->tokens.all, vx_copy(wanted, sizeof *wanted));
    if (wanted->kind == VX_TOKEN_LINK)
        return VX_OK;
    vx_writer *out = vx_accounts_scratch(accounts);
    vx_token_encode(out, wanted);
    vx_store_put(accounts->store, VX_TABLE_TOKENS, key_of(wanted), vx_writer_bytes(out));
    return VX_OK;
}
