/* The record of what admins did. An entry is in the same commit as the action itself. */
#pragma once

#include "server/accounts/identity.h"
#include "world/storage/store.h"

typedef struct vx_accounts vx_accounts;

enum { VX_MAX_AUDITED_ACTION = 1000 };

typedef struct vx_audit_entry {
    int64_t unix_ms;
    char who[VX_MAX_NAME + 1];
    char action[VX_MAX_AUDITED_ACTION + 1];
    char outcome[33]; /* "done", "unfinished" or an error's name */
    char server[33];  /* of an entry that another server made; otherwise empty */
} vx_audit_entry;

void vx_audit_write(vx_accounts *accounts, const char *who, const char *action,
                    const char *outcome);
/* Writes an entry directly to a store. The tick and a count keep keys unique, also when the clock
 * goes back. */
void vx_audit_put(vx_store *store, int64_t unix_ms, uint64_t tick, uint64_t count, const char *who,
                  const char *action, const char *outcome);
/* Adds an entry of the cluster's log, under the key that it had where it was made. */
void vx_audit_adopt(vx_accounts *accounts, vx_bytes key, const vx_audit_entry *entry);
/* All of an entry but its date, which is in the key. */
void vx_audit_encode(vx_writer *out, const vx_audit_entry *entry);
vx_err vx_audit_decode(const vx_record *record, vx_audit_entry *entry);
/* Whether a stored entry can be read. */
vx_err vx_audit_record_check(const vx_record *record);
/* Any thread. Oldest first. A damaged entry is visited with the outcome "damaged". */
vx_err vx_audit_read(vx_store *store, int64_t since_ms,
                     void (*visit)(void *user, const vx_audit_entry *entry), void *user);
