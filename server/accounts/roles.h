/* Who may do what. Each player has one role. All of it is in memory, and a change is part of its
 * step's commit. Main thread only. */
#pragma once

#include "core/array.h"
#include "core/map.h"
#include "server/accounts/identity.h"
#include "server/accounts/permissions.h"

typedef struct vx_accounts vx_accounts;

enum {
    VX_ROLE_NAME_SIZE = 33,
    VX_PERMISSION_SIZE = 65,
    VX_MAX_ROLES = 64,
    VX_MAX_ROLE_OVERRIDES = 256, /* of one role */
    VX_MAX_MEMBERS = 65536,      /* players whose role is not `player` */
};

typedef enum vx_rank { VX_RANK_PLAYER, VX_RANK_BUILDER, VX_RANK_MODERATOR, VX_RANK_ADMIN } vx_rank;

#define VX_BUILT_IN_ROLES "player", "builder", "moderator", "admin"
#define VX_NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"

typedef enum vx_override_kind {
    VX_OVERRIDE_NONE,
    VX_OVERRIDE_GRANT,
    VX_OVERRIDE_REVOKE
} vx_override_kind;

typedef struct vx_role_override {
    char permission[VX_PERMISSION_SIZE];
    bool granted;
} vx_role_override;

/* A role has what its base has, but for its own overrides. Only those are stored, so a permission
 * that is new in a release reaches the roles of an old world. */
typedef struct vx_role {
    char name[VX_ROLE_NAME_SIZE], base[VX_ROLE_NAME_SIZE];
    bool built_in;
    bool damaged; /* its record cannot be read, so it allows nothing */
    VX_ARRAY(vx_role_override) overrides;
} vx_role;

typedef struct vx_member {
    char name[VX_MAX_NAME + 1], role[VX_ROLE_NAME_SIZE];
} vx_member;

typedef struct vx_permission {
    const char *name, *role, *help; /* `role` is NULL if a mod only uses the name */
} vx_permission;

typedef struct vx_roles {
    VX_ARRAY(vx_role *) all; /* the built-in ones first, by rank */
    vx_map members;          /* by player number */
    VX_ARRAY(const vx_permission *) permissions;
    vx_map permissions_by_name; /* of several with one name: the first with a role, or the first */
} vx_roles;

bool vx_may(const vx_accounts *accounts, const vx_identity *who, const char *permission);
const vx_role *vx_player_role(const vx_accounts *accounts, uint32_t player_number);
/* Checks a permission by player number, so the player may be offline. Number 0 is a new player. */
bool vx_number_may(const vx_accounts *accounts, uint32_t player_number, const char *permission);

vx_err vx_roles_load(vx_accounts *accounts);
void vx_roles_free(vx_roles *roles);

/* Ignores letter case. The error message suggests the most similar name. */
vx_err vx_role_find(const vx_roles *roles, const char *name, vx_role **role);
bool vx_role_allows(const vx_roles *roles, const vx_role *role, const char *permission);
/* Whether an override of `base` on the permission would decide it for `role`. */
bool vx_role_inherits(const vx_roles *roles, const vx_role *role, const vx_role *base,
                      const char *permission);
/* Whether `upper` is of no lower rank than `lower`, and allows all that it does. */
bool vx_role_covers(const vx_roles *roles, const vx_role *upper, const vx_role *lower);

/* A failure changes nothing. */
vx_err vx_role_create(vx_accounts *accounts, const char *name, const vx_role *base);
vx_err vx_role_delete(vx_accounts *accounts, vx_role *role);
vx_err vx_role_set_override(vx_accounts *accounts, vx_role *role, const char *permission,
                            vx_override_kind kind);
vx_err vx_role_assign(vx_accounts *accounts, const vx_role *role, uint32_t player_number,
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
