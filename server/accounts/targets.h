/* The targets of bans, mutes and the allow list: keys, names and address ranges. */
#pragma once

#include "server/accounts/lists.h"

typedef struct vx_accounts vx_accounts;

/* Parses A.B.C.D or A.B.C.D/BITS, and yields its canonical form. */
vx_err vx_target_of_range(const char *text, char target[VX_TARGET_SIZE]);
void vx_target_of_name(const char *name, char target[VX_TARGET_SIZE]);

/* The targets that match a connection, as far as they are known yet. Staff, who may moderate, match
 * no address, so that a wide ban cannot shut them out. */
typedef struct vx_targets {
    char items[2 + 33][VX_TARGET_SIZE];
    size_t count;
} vx_targets;

void vx_targets_of(const vx_accounts *accounts, const vx_identity *who, vx_targets *targets);
bool vx_targets_hold(const vx_targets *targets, const char *target);

/* The entry that applies to the connection and lasts longest, or NULL. */
const vx_listing *vx_list_match(const vx_accounts *accounts, vx_list list, const vx_identity *who);
/* The listing of a range around the target. NULL if there is none, or the target is no address. */
const vx_listing *vx_list_find_wider(const vx_accounts *accounts, vx_list list, const char *target);
