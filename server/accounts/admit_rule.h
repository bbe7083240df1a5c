/* Whom the server admits, as a moderator has set it. It can only be stricter than server.conf. */
#pragma once

#include "server/accounts/identity.h"
#include "world/storage/store.h"

#define VX_ADMIT_RULE_KEY 'r'

/* Stored. */
typedef enum vx_admit { VX_ADMIT_EVERYONE, VX_ADMIT_KNOWN, VX_ADMIT_LISTED } vx_admit;
/* By vx_admit. NULL ends it. */
extern const char *const vx_admit_words[];

typedef struct vx_admit_rule {
    vx_admit admit;
    char by[VX_MAX_NAME + 1];
    int64_t since_ms;
} vx_admit_rule;

/* A damaged record admits only those who are listed. */
vx_err vx_admit_rule_load(vx_store *store, vx_admit_rule *rule);
void vx_admit_rule_write(vx_store *store, const vx_admit_rule *rule);
vx_err vx_admit_rule_record_check(const vx_record *record);
/* If `key` is the rule's, stores the strictest in the place of the lost one, and returns true. */
bool vx_admit_rule_replace(vx_store *store, vx_bytes key);
