/* The targets of bans, mutes and the allow list: keys, names and address ranges. */
#pragma once

#include "server/accounts/lists.h"

typedef struct vx_accounts vx_accounts;

/* Parses ADDRESS or ADDRESS/BITS, and yields its canonical form. An IPv6 address alone is its /64.
 */
vx_err vx_target_of_range(const char *text, char target[VX_TARGET_SIZE]);
/* The address without its port. Returns `text`. */
const char *vx_host_text(vx_address address, char text[VX_TARGET_SIZE]);
void vx_target_of_name(const char *name, char target[VX_TARGET_SIZE]);

/* Whether the target matches the connection, as far as that is known yet. Staff, who may moderate,
 * match no address, so that a wide ban cannot shut them out. */
bool vx_target_matches(const vx_accounts *accounts, const char *target, const vx_identity *who);

/* The entry that applies to the connection and lasts longest, or NULL. */
const vx_listing *vx_list_match(const vx_accounts *accounts, vx_list list, const vx_identity *who);
/* The listing of a range around the target. NULL if there is none, or the target is no address. */
const vx_listing *vx_list_find_wider(const vx_accounts *accounts, vx_list list, const char *target);
