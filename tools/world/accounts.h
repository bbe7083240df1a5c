/* Carries what belongs to the server and not to its map from one world to another: players' keys
 * and names, roles, bans, mutes, the allow list, invites and the audit log. */
#pragma once

#include "findings.h"
#include "server/accounts/players.h"
#include "world/storage/save.h"
#include "world/storage/snapshot.h"

typedef struct vx_account {
    vx_public_key key;
    vx_player player;
} vx_account;

typedef struct vx_lost_keys {
    vx_table table;
    vx_bytes low, high; /* owned; an empty one is an open end */
} vx_lost_keys;

/* A world that is only read, and may be damaged. All zeroes is one without records. */
typedef struct vx_stored_accounts {
    vx_snapshot *snapshot;
    vx_save_settings settings; /* all zeroes if they are damaged */
    vx_map players;            /* of vx_account, by number */
    VX_ARRAY(vx_lost_keys) lost;
    vx_findings damage;
} vx_stored_accounts;

/* Close it after a failure too. With `has_gaps`, a record's absence proves nothing. */
vx_err vx_stored_accounts_open(const char *directory, bool has_gaps, vx_stored_accounts *accounts);
void vx_stored_accounts_close(vx_stored_accounts *accounts);

typedef enum vx_kinship {
    VX_KIN_NOTHING_NEW, /* nobody has moderated it since */
    VX_KIN_LATER,       /* it is a later state of the same server */
    VX_KIN_APART,       /* it has gone its own way, so its players' numbers are not the backup's */
} vx_kinship;

/* What `current` is to `backup`. `*share_past` is set if both have one entry of the audit log. */
vx_err vx_stored_accounts_compare(const vx_stored_accounts *current,
                                  const vx_stored_accounts *backup, bool same_key,
                                  vx_kinship *kinship, bool *share_past);

/* `target` holds what `older` does, and gets the accounts of `later`. Players keep the place and
 * the properties that they have in `older`, or have none. */
vx_err vx_stored_accounts_carry(const vx_stored_accounts *later, const vx_stored_accounts *older,
                                vx_save *target);
/* Adds only the bans, the mutes and the audit log of `other`, none of which names a number. */
vx_err vx_stored_accounts_add_restrictions(const vx_stored_accounts *other,
                                           const vx_stored_accounts *base, vx_save *target);
/* Which actions each mod guards, so that one that fails to load lets nothing through. */
vx_err vx_stored_accounts_carry_guards(const vx_stored_accounts *from, vx_save *target);

/* Puts an action of this program in the audit log. */
void vx_stored_accounts_audit(vx_save *target, const char *action);
