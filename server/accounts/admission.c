#include "server/accounts/admission.h"

#include <ctype.h>
#include <sodium.h>

#include "core/log.h"
#include "core/text.h"
#include "server/accounts/accounts.h"
#include "server/accounts/audit.h"
#include "server/accounts/targets.h"

enum { INVITE_ID_LENGTH = 8 };

static void hash_code(const char *code, char target[VX_TARGET_SIZE]) {
    char copy[VX_MAX_INVITE + 1];
    uint8_t hash[crypto_hash_sha256_BYTES];
    vx_text_copy(copy, sizeof copy, code);
    vx_text_fold(copy);
    code = vx_text_trim(copy);
    crypto_hash_sha256(hash, (const uint8_t *)code, strlen(code));
    sodium_bin2hex(target, VX_TARGET_SIZE, hash, sizeof hash);
}

static void draw_secret(vx_tape *tape, uint8_t *secret, size_t size) {
    randombytes_buf(secret, size);
    vx_reader recorded;
    if (vx_tape_records(tape)) {
        vx_write_raw(vx_tape_draft(tape), secret, size);
        vx_tape_note(tape, VX_FACT_INVITE);
    } else if (vx_tape_replays(tape) && vx_tape_take(tape, VX_FACT_INVITE, &recorded) &&
               recorded.size >= size) {
        memcpy(secret, recorded.data, size);
    }
}

void vx_invite_make(const vx_accounts *accounts, vx_listing *listing,
                    char code[VX_INVITE_CODE_SIZE]) {
    uint8_t secret[VX_INVITE_CODE_SIZE / 2];
    draw_secret(accounts->tape, secret, sizeof secret);
    sodium_bin2hex(code, VX_INVITE_CODE_SIZE, secret, sizeof secret);
    hash_code(code, listing->target);
    vx_text_copy(listing->name, INVITE_ID_LENGTH + 1, listing->target);
}

vx_admit vx_admission_in_force(const vx_accounts *accounts) {
    return *accounts->settings->allow_list ? VX_ADMIT_LISTED : accounts->admit_rule.admit;
}

/* Whether the first `length` bytes of `word` are the name, but for letter case, - and _. */
static bool looks_like(const char *name, const char *word, size_t length) {
    for (size_t at = 0;; name++, at++) {
        name += strspn(name, "-_");
        at += strspn(word + at, "-_");
        if (!*name || at >= length)
            return !*name && at >= length;
        if (tolower((uint8_t)*name) != tolower((uint8_t)word[at]))
            return false;
    }
}

bool vx_admission_reserves_name(const vx_accounts *accounts, uint32_t player_number,
                                const char *name) {
    const char *list = vx_config_string(accounts->settings->config, "players.reserved_names");
    while (*(list += strspn(list, ", "))) {
        const size_t length = strcspn(list, ", ");
        if (looks_like(name, list, length))
            return !vx_number_may(accounts, player_number, "moderate");
        list += length;
    }
    return false;
}

static bool needs_invite(const vx_accounts *accounts, const vx_identity *who) {
    const vx_admit admit = vx_admission_in_force(accounts);
    return (admit == VX_ADMIT_LISTED || (admit == VX_ADMIT_KNOWN && !who->number)) &&
           !vx_may(accounts, who, "reserved") && !vx_list_match(accounts, VX_ALLOWED, who);
}

static const vx_listing *invite_of(const vx_accounts *accounts, const char *code) {
    char target[VX_TARGET_SIZE];
    hash_code(code, target);
    return vx_list_find(&accounts->lists, VX_INVITES, target);
}

vx_err vx_admission_check(const vx_accounts *accounts, const vx_identity *who, const char *code,
                          const char **cause) {
    char text[VX_TERMS_SIZE];
    const vx_listing *ban = vx_list_match(accounts, VX_BANS, who);
    *cause = ban ? "banned" : "not_allowed";
    if (ban)
        return vx_fail(VX_ERR_REFUSED, "you are banned%s", vx_listing_terms(ban, text));
    if (!needs_invite(accounts, who))
        return VX_OK;
    if (!code[0])
        return vx_fail(
            VX_ERR_REFUSED, "this server %s; ask its admin for an invite, or to allow your key, %s",
            vx_admission_in_force(accounts) == VX_ADMIT_KNOWN ? "takes no new players at present"
                                                              : "has an allow list",
            vx_public_key_text(&who->key, text));
    if (!invite_of(accounts, code))
        return vx_fail(VX_ERR_REFUSED, "that invite is mistyped, used up or out of date");
    if (accounts->lists.by_target[VX_ALLOWED].count >= VX_MAX_LISTINGS)
        return vx_fail(VX_ERR_LIMIT, "the server's allow list is full; tell its admin");
    return VX_OK;
}

size_t vx_admission_places(const vx_accounts *accounts, uint32_t player_number) {
    const vx_settings *settings = accounts->settings;
    const bool staff = vx_number_may(accounts, player_number, "reserved");
    return (size_t)(*settings->max_players + (staff ? *settings->reserved_places : 0));
}

const vx_listing *vx_admission_needed_invite(const vx_accounts *accounts, const vx_identity *who,
                                             const char *code) {
    return needs_invite(accounts, who) ? invite_of(accounts, code) : NULL;
}

vx_listing vx_admission_pass(const vx_accounts *accounts, const vx_identity *who,
                             const vx_listing *invite) {
    vx_listing pass = *invite;
    vx_public_key_text(&who->key, pass.target);
    vx_text_copy(pass.name, sizeof pass.name, who->name);
    pass.since_ms = vx_accounts_latest_date(accounts);
    pass.until_ms = 0;
    return pass;
}

void vx_admission_note_invited(vx_accounts *accounts, const char *name, const char *invite_id) {
    char *action = vx_format("joined with the invite %s", invite_id);
    vx_log_info("%s %s", name, action);
    vx_audit_write(accounts, name, action, "done");
    free(action);
}

void vx_admission_use_invite(vx_accounts *accounts, const vx_identity *who, const char *code) {
    const vx_listing *invite = vx_admission_needed_invite(accounts, who, code);
    if (!invite)
        return;
    const vx_listing pass = vx_admission_pass(accounts, who, invite);
    vx_admission_note_invited(accounts, who->name, invite->name);
    vx_list_remove(&accounts->lists, VX_INVITES, invite->target);
    /* The check has seen that there is room. */
    (void)vx_list_put(&accounts->lists, VX_ALLOWED, &pass);
}
