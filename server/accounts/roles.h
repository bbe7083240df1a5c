/* Who may do what. Each player has one role. All of it is in memory, and a change is part of its
 * step's commit. Main thread only. */
#pragma once

#include "server/accounts/role.h"

vx_err vx_roles_load(vx_roles *roles, vx_store *store);

/* Ignores letter case. The error message suggests the most similar name. */
vx_err vx_role_find(const vx_roles *roles, const char *name, vx_role **role);
/* For a name that no role has, one that allows nothing. */
const vx_role *vx_role_or_lost(const vx_roles *roles, const char *name);
const vx_role *vx_role_of_member(const vx_roles *roles, uint32_t player_number);
bool vx_role_allows(const vx_roles *roles, const vx_role *role, const char *permission);
/* Whether an override of `base` on the permission would decide it for `role`. */
bool vx_role_inherits(const vx_roles *roles, const vx_role *role, const vx_role *base,
                      const char *permission);
/* Whether `upper` is of no lower rank than `lower`, and allows all that it does. */
bool vx_role_covers(const vx_roles *roles, const vx_role *upper, const vx_role *lower);

/* A failure changes nothing. */
vx_err vx_role_create(vx_roles *roles, const char *name, const vx_role *base);
vx_err vx_role_delete(vx_roles *roles, vx_role *role);
vx_err vx_role_set_override(vx_roles *roles, vx_role *role, const char *permission,
                            vx_override_kind kind);
vx_err vx_role_assign(vx_roles *roles, const vx_role *role, uint32_t player_number,
                      const char *player_name);

/* Gives the definition, its members and the roles based on it a new name. A built-in role stays,
 * without its overrides, as the base of the new one. */
vx_err vx_role_move(vx_roles *roles, vx_role *role, const char *name);

/* These two take another server's change, whatever the limits and whether or not the roles that it
 * names have arrived. An empty definition deletes the role. */
vx_err vx_role_adopt(vx_roles *roles, const char *name, vx_bytes definition);
void vx_role_assign_named(vx_roles *roles, const char *role, uint32_t player_number,
                          const char *player_name);

vx_err vx_permission_check_name(const char *name);
/* One of the server's own, or a word that stands in the place of a permission. */
bool vx_permission_is_reserved(const char *name);
/* The name that checks and roles use: the end of `name` for such as server.edit, or all of it. */
const char *vx_permission_stored_name(const char *name);
/* Likewise for what a person typed, where NAME also means server.NAME unless it is a mod's. */
const char *vx_permission_typed(const vx_roles *roles, const char *name);
/* Fails for an unknown permission. The error message suggests the most similar name. */
vx_err vx_permission_check_known(const vx_roles *roles, const char *name);
/* `permission` is borrowed until it is withdrawn. Several mods may declare one name. */
void vx_permission_declare(vx_roles *roles, const vx_permission *permission);
void vx_permission_withdraw(vx_roles *roles, const vx_permission *permission);
/* The first of that name that has a role, or else the first; or NULL. */
const vx_permission *vx_permission_find(const vx_roles *roles, const char *name);
