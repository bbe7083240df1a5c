#include "server/accounts/roles.h"

#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "server/accounts/role_records.h"

#define PERMISSION(name, role, help) {name, role, help},
static const vx_permission own_permissions[] = {VX_PERMISSIONS(PERMISSION)};
static const char *const built_in_roles[] = {VX_BUILT_IN_ROLES};

/* ---- Permissions ---- */

vx_err vx_permission_check_name(const char *name) {
    size_t length = strspn(name, VX_NAME_LETTERS ".:");
    if (name[length] || length == 0 || length >= VX_PERMISSION_SIZE)
        return vx_fail(VX_ERR_USAGE,
                       "a permission is 1 to %d of a-z, 0-9 and _-.: unlike \"%.80s\"",
                       VX_PERMISSION_SIZE - 1, name);
    return VX_OK;
}

static bool is_own(const char *name) {
    for (size_t i = 0; i < VX_COUNT(own_permissions); i++)
        if (strcmp(own_permissions[i].name, name) == 0)
            return true;
    return false;
}

static bool has_prefix(const char *name) {
    return strncmp(name, VX_OWN_PERMISSION_PREFIX, strlen(VX_OWN_PERMISSION_PREFIX)) == 0;
}

bool vx_permission_is_reserved(const char *name) {
    return is_own(name) || has_prefix(name) || strcmp(name, VX_ANYONE) == 0 ||
           strcmp(name, VX_OPERATOR_ONLY) == 0;
}

const char *vx_permission_stored_name(const char *name) {
    const char *rest = has_prefix(name) ? name + strlen(VX_OWN_PERMISSION_PREFIX) : name;
    return is_own(rest) ? rest : name;
}

const vx_permission *vx_permission_find(const vx_roles *roles, const char *name) {
    return vx_map_get(&roles->permissions_by_name, vx_key_string(name));
}

static void index_permission(vx_roles *roles, const vx_permission *permission) {
    const vx_permission *known = vx_permission_find(roles, permission->name);
    if (!known || (!known->role && permission->role))
        vx_map_put(&roles->permissions_by_name, vx_key_string(permission->name),
                   (void *)permission);
}

vx_err vx_permission_check_known(const vx_roles *roles, const char *name) {
    if (vx_permission_find(roles, name))
        return VX_OK;
    vx_nearest nearest = {.word = name};
    VX_EACH (permission, &roles->permissions)
        vx_nearest_offer(&nearest, (*permission)->name);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no permission \"%.64s\"; the nearest is \"%s\"",
                   name, nearest.best);
}

void vx_permission_declare(vx_roles *roles, const vx_permission *permission) {
    vx_array_push(&roles->permissions, permission);
    index_permission(roles, permission);
}

void vx_permission_withdraw(vx_roles *roles, const vx_permission *permission) {
    size_t kept = 0;
    VX_EACH (each, &roles->permissions)
        if (*each != permission)
            roles->permissions.items[kept++] = *each;
    roles->permissions.count = kept;
    vx_map_remove(&roles->permissions_by_name, vx_key_string(permission->name));
    VX_EACH (each, &roles->permissions)
        if (strcmp((*each)->name, permission->name) == 0)
            index_permission(roles, *each);
}

/* ---- Questions ---- */

static vx_role *role_named(const vx_roles *roles, const char *name) {
    VX_EACH (role, &roles->all)
        if (strcasecmp((*role)->name, name) == 0)
            return *role;
    return NULL;
}

vx_err vx_role_find(const vx_roles *roles, const char *name, vx_role **role) {
    *role = role_named(roles, name);
    if (*role)
        return VX_OK;
    vx_nearest nearest = {.word = name};
    VX_EACH (each, &roles->all)
        vx_nearest_offer(&nearest, (*each)->name);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no role \"%.64s\"; the nearest is \"%s\"", name,
                   nearest.best);
}

static vx_role_override *override_on(const vx_role *role, const char *permission) {
    VX_EACH (override, &role->overrides)
        if (strcmp(override->permission, permission) == 0)
            return override;
    return NULL;
}

const char *vx_permission_typed(const vx_roles *roles, const char *name) {
    name = vx_permission_stored_name(name);
    bool taken = vx_permission_find(roles, name);
    VX_EACH (role, &roles->all) /* the mod may be away */
        taken = taken || override_on(*role, name);
    char full[sizeof VX_OWN_PERMISSION_PREFIX + VX_PERMISSION_SIZE];
    snprintf(full, sizeof full, VX_OWN_PERMISSION_PREFIX "%.*s", VX_PERMISSION_SIZE, name);
    const vx_permission *own = taken ? NULL : vx_permission_find(roles, full);
    return own ? own->name : name;
}

static bool is_admin(const vx_roles *roles, const vx_role *role) {
    return role == roles->all.items[VX_RANK_ADMIN];
}

/* The first role that grants or revokes the permission: `role` or one of its bases, up to
 * `last`. */
static const vx_role *decider(const vx_roles *roles, const vx_role *role, const vx_role *last,
                              const char *permission) {
    const vx_permission *known = vx_permission_find(roles, permission);
    for (int depth = 0; role && depth < VX_MAX_ROLES; depth++) {
        if (role == last || role->damaged || override_on(role, permission) ||
            is_admin(roles, role) || (known && known->role && strcmp(known->role, role->name) == 0))
            return role;
        role = role_named(roles, role->base);
    }
    return NULL;
}

bool vx_role_allows(const vx_roles *roles, const vx_role *role, const char *permission) {
    role = decider(roles, role, NULL, permission);
    if (!role || role->damaged)
        return false;
    const vx_role_override *override = override_on(role, permission);
    return !override || override->granted;
}

bool vx_role_inherits(const vx_roles *roles, const vx_role *role, const vx_role *base,
                      const char *permission) {
    return decider(roles, role, base, permission) == base;
}

/* The rank of the nearest built-in role among the role and its bases. */
static vx_rank role_rank(const vx_roles *roles, const vx_role *role) {
    for (int depth = 0; role && depth < VX_MAX_ROLES; depth++) {
        for (size_t rank = 0; rank < VX_COUNT(built_in_roles); rank++)
            if (role == roles->all.items[rank])
                return (vx_rank)rank;
        role = role_named(roles, role->base);
    }
    return VX_RANK_PLAYER;
}

static bool exceeds(const vx_roles *roles, const vx_role *role, const vx_role *other,
                    const char *permission) {
    return vx_role_allows(roles, role, permission) && !vx_role_allows(roles, other, permission);
}

/* Overrides count too: those on the permissions of a mod that is away apply when it returns. */
static bool exceeds_in_overrides(const vx_roles *roles, const vx_role *role, const vx_role *other,
                                 const vx_role *ruler) {
    for (int depth = 0; ruler && depth < VX_MAX_ROLES; depth++) {
        VX_EACH (override, &ruler->overrides)
            if (!vx_permission_find(roles, override->permission) &&
                exceeds(roles, role, other, override->permission))
                return true;
        ruler = role_named(roles, ruler->base);
    }
    return false;
}

bool vx_role_covers(const vx_roles *roles, const vx_role *upper, const vx_role *lower) {
    if (upper == lower || is_admin(roles, upper))
        return true;
    VX_EACH (permission, &roles->permissions)
        if (exceeds(roles, lower, upper, (*permission)->name))
            return false;
    return role_rank(roles, upper) >= role_rank(roles, lower) &&
           !exceeds_in_overrides(roles, lower, upper, lower) &&
           !exceeds_in_overrides(roles, lower, upper, upper);
}

const vx_role *vx_role_or_lost(const vx_roles *roles, const char *name) {
    static const vx_role lost = {.name = "(damaged)", .damaged = true};
    const vx_role *role = role_named(roles, name);
    return role ? role : &lost;
}

const vx_role *vx_role_of_member(const vx_roles *roles, uint32_t player_number) {
    const vx_member *member = vx_map_get(&roles->members, vx_key_number(player_number));
    return member ? vx_role_or_lost(roles, member->role) : roles->all.items[VX_RANK_PLAYER];
}

/* ---- Changes ---- */

static vx_role *add_role(vx_roles *roles, const char *name, const char *base) {
    vx_role *role = VX_NEW(vx_role);
    vx_text_copy(role->name, sizeof role->name, name);
    vx_text_copy(role->base, sizeof role->base, base);
    vx_array_push(&roles->all, role);
    return role;
}

static vx_err check_role_name(const char *name) {
    size_t length = strspn(name, VX_NAME_LETTERS);
    if (name[length] || length == 0 || length >= VX_ROLE_NAME_SIZE)
        return vx_fail(VX_ERR_USAGE, "a role's name is 1 to %d of a-z, 0-9, _ and -",
                       VX_ROLE_NAME_SIZE - 1);
    return VX_OK;
}

vx_err vx_role_create(vx_roles *roles, const char *name, const vx_role *base) {
    if (role_named(roles, name))
        return vx_fail(VX_ERR_EXISTS, "the role %s exists already", name);
    VX_TRY(check_role_name(name));
    if (roles->all.count >= VX_MAX_ROLES)
        return vx_fail(VX_ERR_LIMIT, "a world may have %d roles", VX_MAX_ROLES);
    vx_role_write(roles->store, add_role(roles, name, base->name));
    return VX_OK;
}

static vx_err check_unused(const vx_roles *roles, const vx_role *role) {
    if (role->built_in)
        return vx_fail(VX_ERR_REFUSED, "%s is built in", role->name);
    VX_EACH (other, &roles->all)
        if (strcmp((*other)->base, role->name) == 0)
            return vx_fail(VX_ERR_REFUSED, "the role %s is based on it", (*other)->name);
    VX_MAP_EACH (entry, &roles->members) {
        const vx_member *member = entry->value;
        if (strcmp(member->role, role->name) == 0)
            return vx_fail(VX_ERR_REFUSED, "%s still has it; assign another first", member->name);
    }
    return VX_OK;
}

static void erase(vx_roles *roles, vx_role *role) {
    roles->changes++;
    vx_role_erase(roles->store, role);
    size_t place = 0;
    while (roles->all.items[place] != role)
        place++;
    vx_array_swap_remove(&roles->all, place);
    vx_role_free(role);
}

vx_err vx_role_delete(vx_roles *roles, vx_role *role) {
    VX_TRY(check_unused(roles, role));
    erase(roles, role);
    return VX_OK;
}

vx_err vx_role_set_override(vx_roles *roles, vx_role *role, const char *permission,
                            vx_override_kind kind) {
    if (is_admin(roles, role))
        return vx_fail(VX_ERR_REFUSED, "admin always has every permission; base a role on it");
    vx_role_override *override = override_on(role, permission);
    if (!override)
        VX_TRY(vx_permission_check_known(roles, permission));
    if (!override && kind != VX_OVERRIDE_NONE) {
        if (role->overrides.count == VX_MAX_ROLE_OVERRIDES)
            return vx_fail(VX_ERR_LIMIT, "a role may differ from its base in %d permissions",
                           VX_MAX_ROLE_OVERRIDES);
        vx_array_push(&role->overrides, (vx_role_override){0});
        override = &role->overrides.items[role->overrides.count - 1];
        vx_text_copy(override->permission, sizeof override->permission, permission);
    }
    if (override && kind == VX_OVERRIDE_NONE)
        vx_array_swap_remove(&role->overrides, override - role->overrides.items);
    else if (override)
        override->granted = kind == VX_OVERRIDE_GRANT;
    role->damaged = false;
    roles->changes++;
    vx_role_write(roles->store, role);
    return VX_OK;
}

void vx_role_assign_named(vx_roles *roles, const char *role, uint32_t player_number,
                          const char *player_name) {
    free(vx_map_remove(&roles->members, vx_key_number(player_number)));
    vx_member *member = NULL;
    if (strcmp(role, built_in_roles[VX_RANK_PLAYER]) != 0) {
        member = VX_NEW(vx_member);
        vx_text_copy(member->name, sizeof member->name, player_name);
        vx_text_copy(member->role, sizeof member->role, role);
        vx_map_put(&roles->members, vx_key_number(player_number), member);
    }
    roles->changes++;
    vx_member_write(roles->store, player_number, member);
}

vx_err vx_role_assign(vx_roles *roles, const vx_role *role, uint32_t player_number,
                      const char *player_name) {
    if (role != roles->all.items[VX_RANK_PLAYER] && roles->members.count >= VX_MAX_MEMBERS &&
        !vx_map_get(&roles->members, vx_key_number(player_number)))
        return vx_fail(VX_ERR_LIMIT, "%d players have a role already", VX_MAX_MEMBERS);
    vx_role_assign_named(roles, role->name, player_number, player_name);
    return VX_OK;
}

vx_err vx_role_move(vx_roles *roles, vx_role *role, const char *name) {
    VX_TRY(vx_role_create(roles, name, role->built_in ? role : vx_role_or_lost(roles, role->base)));
    vx_role *moved = roles->all.items[roles->all.count - 1];
    VX_EACH (override, &role->overrides)
        vx_array_push(&moved->overrides, *override);
    role->overrides.count = 0;
    VX_EACH (other, &roles->all) {
        const bool follows =
            *other != moved && !(*other)->built_in && strcmp((*other)->base, role->name) == 0;
        if (follows)
            vx_text_copy((*other)->base, sizeof moved->base, name);
        if (follows || *other == moved || *other == role)
            vx_role_write(roles->store, *other);
    }
    VX_MAP_EACH (entry, &roles->members) {
        vx_member *member = entry->value;
        if (strcmp(member->role, role->name) != 0)
            continue;
        vx_text_copy(member->role, sizeof member->role, name);
        vx_member_write(roles->store, (uint32_t)entry->key.low, member);
    }
    roles->changes++;
    if (!role->built_in)
        erase(roles, role);
    return VX_OK;
}

vx_err vx_role_adopt(vx_roles *roles, const char *name, vx_bytes definition) {
    VX_TRY(check_role_name(name));
    vx_role *role = role_named(roles, name);
    if (role && (is_admin(roles, role) || (role->built_in && !definition.size)))
        return vx_fail(VX_ERR_REFUSED, "%s is built in", name);
    if (!definition.size) {
        if (role)
            erase(roles, role);
        return VX_OK;
    }
    role = role ? role : add_role(roles, name, "");
    role->overrides.count = 0;
    const vx_err err = vx_role_decode(definition, role);
    if (err) {
        role->damaged = true;
        role->overrides.count = 0;
    }
    roles->changes++;
    vx_role_write(roles->store, role);
    return err;
}

vx_err vx_roles_load(vx_roles *roles, vx_store *store) {
    roles->store = store;
    for (size_t i = 0; i < VX_COUNT(own_permissions); i++)
        vx_permission_declare(roles, &own_permissions[i]);
    for (size_t i = 0; i < VX_COUNT(built_in_roles); i++)
        add_role(roles, built_in_roles[i], i ? built_in_roles[i - 1] : "")->built_in = true;
    return vx_roles_read(roles->store, roles);
}
