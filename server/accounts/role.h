/* Roles, their members and the permissions, as they are held in memory. */
#pragma once

#include "core/array.h"
#include "core/map.h"
#include "server/accounts/identity.h"
#include "server/accounts/permissions.h"
#include "world/storage/store.h"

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
    vx_store *store;
    VX_ARRAY(vx_role *) all; /* the built-in ones first, by rank */
    vx_map members;          /* by player number */
    VX_ARRAY(const vx_permission *) permissions;
    vx_map permissions_by_name; /* of several with one name: the first with a role, or the first */
    uint64_t changes;           /* grows whenever what someone may do can have changed */
} vx_roles;

void vx_role_free(vx_role *role);
void vx_roles_free(vx_roles *roles);
