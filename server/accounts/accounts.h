/* Who the players are and what they may do: names, roles, bans, invites and the audit log. It knows
 * no world. A change is part of the store's next commit. Main thread only. */
#pragma once

#include "server/accounts/admit_rule.h"
#include "server/accounts/lists.h"
#include "server/accounts/roles.h"
#include "server/accounts/token.h"
#include "server/settings/settings.h"
#include "server/tape/tape.h"
#include "server/tape/time.h"
#include "world/storage/save.h"

struct vx_audit_entry;

struct vx_note;

typedef struct vx_accounts {
    /* Set by the owner. They must outlive the accounts. */
    const vx_settings *settings;
    vx_tape *tape;
    const vx_time *now;
    bool players_are_admins;

    /* May be NULL. Hears of each entry that this server adds to the audit log. */
    void (*on_audit)(void *listener, const vx_record *entry);
    /* May be NULL. Hears of each note that this server writes or deletes. */
    void (*on_note)(void *listener, const struct vx_note *note, bool present);
    void *listener;
    /* May be NULL. Hears of other servers' entries too. */
    void (*show_audit)(void *audience, const struct vx_audit_entry *entry);
    void *audience;

    vx_store *store;
    vx_save_settings *header; /* of the store: the next player number, and the trusted date */

    vx_roles roles;
    vx_lists lists;
    vx_admit_rule admit_rule;
    int64_t oldest_address_ms; /* no stored address is older */
    uint64_t address_sweep_due_ms;
    vx_tokens tokens;
    uint64_t actions_audited; /* since the start */
    vx_writer scratch;
} vx_accounts;

/* Loads the accounts from `save`, which must outlive them. Free the accounts after a failure
 * too. */
vx_err vx_accounts_load(vx_accounts *accounts, vx_save *save);
void vx_accounts_free(vx_accounts *accounts);

bool vx_may(const vx_accounts *accounts, const vx_identity *who, const char *permission);
const vx_role *vx_player_role(const vx_accounts *accounts, uint32_t player_number);
/* Checks a permission by player number, so the player may be offline. Number 0 is a new player. */
bool vx_number_may(const vx_accounts *accounts, uint32_t player_number, const char *permission);

/* An empty writer for one record. It is valid until the next call. */
static inline vx_writer *vx_accounts_scratch(vx_accounts *accounts) {
    accounts->scratch.size = 0;
    return &accounts->scratch;
}

/* Bounds on the present date. They differ only while the wall clock is not trusted. */
static inline int64_t vx_accounts_earliest_date(const vx_accounts *accounts) {
    return vx_clock_earliest(&accounts->header->clock, accounts->now->unix_ms);
}

static inline int64_t vx_accounts_latest_date(const vx_accounts *accounts) {
    return vx_clock_latest(&accounts->header->clock, accounts->now->unix_ms);
}
