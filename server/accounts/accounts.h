/* Who the players are and what they may do: names, roles, bans, invites and the audit log. It knows
 * no world. A change is part of the store's next commit. Main thread only. */
#pragma once

#include "server/accounts/lists.h"
#include "server/accounts/roles.h"
#include "server/settings/settings.h"
#include "server/tape/tape.h"
#include "server/tape/time.h"
#include "world/storage/save.h"

typedef struct vx_accounts {
    /* The owner sets these, and they outlive it. */
    const vx_settings *settings;
    vx_tape *tape;
    const vx_time *now;
    bool players_are_admins;

    vx_store *store;
    vx_save_settings *header; /* of the store: the next player number, and the trusted date */

    vx_roles roles;
    vx_lists lists;
    uint64_t actions_audited; /* since the start */
    vx_writer scratch;
} vx_accounts;

/* They are kept beside the world in `save`, which must outlive every use of them. Free them after a
 * failure too. */
vx_err vx_accounts_load(vx_accounts *accounts, vx_save *save);
void vx_accounts_free(vx_accounts *accounts);

/* An empty writer for one record. The next call takes it back. */
static inline vx_writer *vx_accounts_scratch(vx_accounts *accounts) {
    accounts->scratch.size = 0;
    return &accounts->scratch;
}

/* These differ only while the wall clock is in doubt. */
static inline int64_t vx_accounts_earliest_date(const vx_accounts *accounts) {
    return vx_clock_earliest(&accounts->header->clock, accounts->now->unix_ms);
}

static inline int64_t vx_accounts_latest_date(const vx_accounts *accounts) {
    return vx_clock_latest(&accounts->header->clock, accounts->now->unix_ms);
}
