/* The shared definitions of roles. */
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/accounts/role_records.h"
#include "server/cluster/accounts/records.h"

static int by_permission(const void *left, const void *right) {
    return strcmp(((const vx_role_override *)left)->permission,
                  ((const vx_role_override *)right)->permission);
}

/* Sorted, so that equal definitions are equal bytes. */
static void encode(vx_writer *value, const vx_role *role) {
    vx_role sorted = *role;
    const size_t count = role->overrides.count;
    sorted.overrides.items =
        count ? vx_copy(role->overrides.items, count * sizeof(vx_role_override)) : NULL;
    if (count)
        qsort(sorted.overrides.items, count, sizeof(vx_role_override), by_permission);
    vx_role_encode(value, &sorted);
    free(sorted.overrides.items);
}

void vx_sharing_publish_role(vx_shared_accounts *self, const char *name) {
    vx_writer value = {0};
    vx_role *role;
    if (!vx_role_find(&self->accounts->roles, name, &role))
        encode(&value, role);
    vx_shared_record record = {.kind = &vx_shared_definitions, .value = vx_writer_bytes(&value)};
    vx_text_copy(record.id, sizeof record.id, name);
    vx_shared_publish(self, &record);
    vx_writer_free(&value);
}

static vx_err apply(vx_shared_accounts *self, const vx_shared_record *record,
                    const vx_shared_record *before) {
    (void)before;
    return vx_role_adopt(&self->accounts->roles, record->id, record->value);
}

static bool collect(vx_shared_accounts *self, const vx_record *local, vx_shared_record *record,
                    vx_writer *value) {
    vx_role *role;
    if (!vx_role_read_key(local->key, record->id) ||
        vx_role_find(&self->accounts->roles, record->id, &role) || role->damaged ||
        (role->built_in && !role->overrides.count))
        return false;
    encode(value, role);
    return true;
}

vx_err vx_definition_set_aside(vx_shared_accounts *self, const char *name) {
    vx_roles *roles = &self->accounts->roles;
    vx_role *role;
    if (vx_role_find(roles, name, &role))
        return VX_OK; /* it was deleted since the comparison */
    char other[VX_ROLE_NAME_SIZE];
    snprintf(other, sizeof other, "%.15s-%.16s", name, self->cluster->self.name);
    vx_text_fold(other);
    VX_TRY(
        vx_context(vx_role_move(roles, role, other), "cannot keep the role %s as %s", name, other));
    vx_log_warning("this server's role %s is now called %s", name, other);
    return VX_OK;
}

const vx_shared_kind vx_shared_definitions = {
    .name = "role", .can_clash = true, .apply = apply, .collect = collect, .table = VX_TABLE_ROLES};
