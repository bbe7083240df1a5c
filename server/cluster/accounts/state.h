/* What the files of this folder share. */
#pragma once

#include "core/pool.h"
#include "server/cluster/accounts/sharing.h"
#include "server/game/login_gate.h"

#define VX_SHARING_TOPIC "accounts"

/* The second byte of this part's keys in VX_TABLE_CLUSTER. */
enum { VX_SHARING_KEY_STATE = 's', VX_SHARING_KEY_VERSION = 'v' };

/* What outlasts a restart. */
typedef struct vx_sharing_state {
    vx_sharing_phase phase;
    int64_t cluster_id; /* 0 if it has never begun to join one */
    int64_t read_up_to; /* a change's number */
    int64_t last_stamp; /* the greatest that was seen or given */
    int64_t join_stamp;
    bool roles_everywhere; /* what it brings: its staff are the whole cluster's */
    bool names_only;       /* it has brought the rest before, and was restored since */
    bool returning;        /* it has versions from an earlier time in this cluster */
    bool must_offer;       /* the database has lost changes, which this server may have */
} vx_sharing_state;

struct vx_shared_accounts {
    vx_cluster *cluster;
    vx_accounts *accounts;
    vx_account_effects effects;
    vx_login_gate gate;
    vx_sharing_state state;
    bool has_caught_up; /* since it started or joined */

    vx_task *arriving;                    /* follow.c */
    int64_t asked_after;                  /* by the read under way; -1 if it asked for no records */
    struct vx_joining *joining;           /* joining.c */
    vx_map claims;                        /* admission.c */
    vx_map roles_by_key, roles_by_number; /* assignments.c */
};

void vx_sharing_save_state(vx_shared_accounts *self);

/* follow.c */
extern const vx_cluster_reader vx_sharing_reader;
/* Has everything read again, and with `lost` also offered again. */
void vx_sharing_read_again(vx_shared_accounts *self, bool lost);
void vx_sharing_cancel_read(vx_shared_accounts *self);

/* joining.c */
void vx_joining_create(vx_shared_accounts *self);
void vx_joining_step(vx_shared_accounts *self);
/* Drops the work under way, which then starts again. */
void vx_joining_interrupt(vx_shared_accounts *self);
bool vx_joining_has_work(const vx_shared_accounts *self);
void vx_joining_destroy(vx_shared_accounts *self);

/* admission.c */
vx_err vx_sharing_check_login(vx_login_gate *gate, vx_login *login);
void vx_claims_expire(vx_shared_accounts *self, bool all);

/* assignments.c */
vx_err vx_assignments_load(vx_shared_accounts *self);
/* Sets the local role of the key's player from their assignments. */
void vx_assignments_refresh(vx_shared_accounts *self, const vx_public_key *key);
void vx_assignments_free(vx_shared_accounts *self);

/* definitions.c: moves a clashing role, with those who have it, to a name of its own. */
vx_err vx_definition_set_aside(vx_shared_accounts *self, const char *name);

/* listings.c, notes.c and audit.c: the hooks of vx_accounts. */
void vx_sharing_on_note(void *user, const struct vx_note *note, bool present);
void vx_sharing_on_listing(void *user, vx_list list, const char *target, const vx_listing *listing);
void vx_sharing_on_audit(void *user, const vx_record *entry);
