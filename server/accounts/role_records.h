/* Roles and their members in the store. */
#pragma once

#include "server/accounts/role.h"

/* Adds to the built-in roles. A damaged record is reported and left as it is. */
vx_err vx_roles_read(vx_store *store, vx_roles *roles);
/* Whether a stored role or member can be read. */
vx_err vx_role_record_check(const vx_record *record);
/* A description such as "the role builder", to be freed; NULL if the key is invalid. */
char *vx_role_record_name(vx_bytes key);
/* For a lost role or member, stores one that allows nothing. If the key is empty or means nothing,
 * it does so for each built-in role but `admin` that has no record. */
void vx_role_record_replace(vx_store *store, vx_bytes key);
/* False for the key of anything but a role. */
bool vx_role_read_key(vx_bytes key, char name[VX_ROLE_NAME_SIZE]);
/* All of a role but its name. Decoding adds to the overrides. */
void vx_role_encode(vx_writer *value, const vx_role *role);
vx_err vx_role_decode(vx_bytes value, vx_role *role);
void vx_role_write(vx_store *store, const vx_role *role);
void vx_role_erase(vx_store *store, const vx_role *role);
/* A NULL member deletes. */
void vx_member_write(vx_store *store, uint32_t player_number, const vx_member *member);
