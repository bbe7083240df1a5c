/* When each player was on this server, and from which addresses. Addresses have a table of their
 * own, in order of date, so that deleting the old ones costs only what it finds. */
#pragma once

#include "server/accounts/identity.h"
#include "world/storage/store.h"

typedef struct vx_accounts vx_accounts;

#define VX_VISITS_KEY 'v'
enum { VX_MAX_KEPT_ADDRESSES = 5 };

typedef struct vx_past_address {
    int64_t last_ms;
    vx_address address; /* without a port */
} vx_past_address;

typedef struct vx_visits {
    uint64_t count; /* with 0, the dates mean nothing */
    int64_t first_ms, last_ms;
    size_t address_count;
    vx_past_address addresses[VX_MAX_KEPT_ADDRESSES]; /* the latest first */
} vx_visits;

/* Any thread. All zeroes if none is recorded. It leaves out addresses from before `since_ms`. */
vx_err vx_visits_read(vx_store *store, uint32_t player, int64_t since_ms, vx_visits *visits);
/* The date before which addresses have expired. */
int64_t vx_addresses_kept_since(const vx_accounts *accounts);

/* At a join, with `begins`, and at a leave. */
void vx_visits_note(vx_accounts *accounts, const vx_identity *who, bool begins);
void vx_visits_erase(vx_store *store, uint32_t player, const vx_visits *visits);
/* Once a step: deletes some of the addresses that have expired. */
void vx_addresses_expire(vx_accounts *accounts);

/* Whether a stored record can be read. */
vx_err vx_visits_record_check(const vx_record *record);
vx_err vx_address_record_check(const vx_record *record);
