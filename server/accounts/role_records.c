#include "server/accounts/role_records.h"

#include "core/text.h"
#include "world/storage/problems.h"

/* A key is one of these, and then a role's name or a player's number. */
enum { ROLE_RECORD = 'r', MEMBER_RECORD = 'm' };

static void put(vx_store *store, vx_writer *key, vx_writer *value) {
    if (value->size)
        vx_store_put(store, VX_TABLE_ROLES, vx_writer_bytes(key), vx_writer_bytes(value));
    else
        vx_store_delete(store, VX_TABLE_ROLES, vx_writer_bytes(key));
    vx_writer_free(key);
    vx_writer_free(value);
}

static void put_role(vx_store *store, const vx_role *role, vx_writer *value) {
    vx_writer key = {0};
    vx_write_u8(&key, ROLE_RECORD);
    vx_write_string(&key, role->name);
    put(store, &key, value);
}

void vx_role_encode(vx_writer *value, const vx_role *role) {
    vx_write_string(value, role->base);
    vx_write_varint(value, role->overrides.count);
    VX_EACH (override, &role->overrides) {
        vx_write_string(value, override->permission);
        vx_write_bool(value, override->granted);
    }
    vx_write_bool(value, role->damaged);
}

void vx_role_write(vx_store *store, const vx_role *role) {
    vx_writer value = {0};
    vx_role_encode(&value, role);
    put_role(store, role, &value);
}

void vx_role_erase(vx_store *store, const vx_role *role) {
    put_role(store, role, &(vx_writer){0});
}

void vx_member_write(vx_store *store, uint32_t player_number, const vx_member *member) {
    vx_writer key = {0}, value = {0};
    vx_write_u8(&key, MEMBER_RECORD);
    vx_write_u32(&key, player_number);
    if (member) {
        vx_write_string(&value, member->name);
        vx_write_string(&value, member->role);
    }
    put(store, &key, &value);
}

vx_err vx_role_decode(vx_bytes value, vx_role *role) {
    vx_reader reader = vx_reader_of(value);
    char base[VX_ROLE_NAME_SIZE];
    vx_read_string(&reader, base, sizeof base);
    for (uint64_t left = vx_read_varint(&reader, VX_MAX_ROLE_OVERRIDES); left && !reader.failure;
         left--) {
        vx_role_override override = {0};
        vx_read_string(&reader, override.permission, sizeof override.permission);
        override.granted = vx_read_bool(&reader);
        vx_array_push(&role->overrides, override);
    }
    role->damaged = vx_reader_left(&reader) > 0 && vx_read_bool(&reader);
    VX_TRY(vx_reader_check(&reader));
    if (!role->damaged)
        vx_text_copy(role->base, sizeof role->base, base);
    return VX_OK;
}

static vx_err read_role(vx_roles *roles, vx_reader *key, const vx_record *record) {
    char name[VX_ROLE_NAME_SIZE];
    vx_read_string(key, name, sizeof name);
    VX_TRY(vx_reader_check(key));
    if (!vx_text_is_printable(name))
        return vx_fail(VX_ERR_CORRUPT, "its key is not a name");
    vx_role *role = NULL;
    VX_EACH (built_in, &roles->all)
        if (strcmp((*built_in)->name, name) == 0)
            role = *built_in;
    if (!role) {
        role = VX_NEW(vx_role);
        *role = (vx_role){.base = "player"};
        vx_text_copy(role->name, sizeof role->name, name);
        vx_array_push(&roles->all, role);
    }
    vx_err err = vx_context(record->damage ? record->damage : vx_role_decode(record->value, role),
                            "the role %s", name);
    if (err) {
        role->damaged = true;
        role->overrides.count = 0;
    }
    return err;
}

static vx_err decode_member(const vx_record *record, vx_member *member) {
    VX_TRY(record->damage);
    vx_reader reader = vx_reader_of(record->value);
    vx_read_string(&reader, member->name, sizeof member->name);
    vx_read_string(&reader, member->role, sizeof member->role);
    return vx_reader_check(&reader);
}

/* A lost role may have allowed less than `player`, so its members get no permissions. */
static vx_err read_member(vx_roles *roles, vx_reader *key, const vx_record *record) {
    uint32_t number = vx_read_u32(key);
    VX_TRY(vx_reader_check(key));
    vx_member *member = VX_NEW(vx_member);
    const vx_err err = decode_member(record, member);
    if (err)
        *member = (vx_member){0};
    free(vx_map_put(&roles->members, vx_key_number(number), member));
    return vx_context(err, "the role of player %u", number);
}

static vx_err read_either(vx_roles *roles, const vx_record *record) {
    vx_reader key = vx_reader_of(record->key);
    uint8_t kind = vx_read_u8(&key);
    if (kind == ROLE_RECORD)
        return read_role(roles, &key, record);
    return kind == MEMBER_RECORD ? read_member(roles, &key, record) : record->damage;
}

vx_err vx_role_record_check(const vx_record *record) {
    vx_roles roles = {0};
    vx_err err = read_either(&roles, record);
    vx_roles_free(&roles);
    return err;
}

bool vx_role_read_key(vx_bytes key, char name[VX_ROLE_NAME_SIZE]) {
    vx_reader reader = vx_reader_of(key);
    const bool is_role = vx_read_u8(&reader) == ROLE_RECORD;
    vx_read_string(&reader, name, VX_ROLE_NAME_SIZE);
    return is_role && !reader.failure && vx_text_is_printable(name);
}

static bool read_member_key(vx_bytes key, uint32_t *number) {
    vx_reader reader = vx_reader_of(key);
    const bool is_member = vx_read_u8(&reader) == MEMBER_RECORD;
    *number = vx_read_u32(&reader);
    return is_member && !reader.failure;
}

char *vx_role_record_name(vx_bytes key) {
    char name[VX_ROLE_NAME_SIZE];
    uint32_t number;
    if (vx_role_read_key(key, name))
        return vx_format("the role %s", name);
    return read_member_key(key, &number) ? vx_format("the role of player %u", number) : NULL;
}

/* Any built-in role that has no record now may have had one, with revocations. */
static void replace_built_in(vx_store *store) {
    static const char *const names[] = {VX_BUILT_IN_ROLES};
    for (vx_rank rank = 0; rank < VX_RANK_ADMIN; rank++) {
        vx_writer key = {0}, value = {0};
        vx_role role = {.damaged = true};
        vx_text_copy(role.name, sizeof role.name, names[rank]);
        vx_write_u8(&key, ROLE_RECORD);
        vx_write_string(&key, role.name);
        if (vx_store_get(store, VX_TABLE_ROLES, vx_writer_bytes(&key), &value))
            vx_role_write(store, &role);
        vx_writer_free(&key);
        vx_writer_free(&value);
    }
}

void vx_role_record_replace(vx_store *store, vx_bytes key) {
    vx_role role = {.damaged = true};
    uint32_t number;
    if (vx_role_read_key(key, role.name))
        vx_role_write(store, &role);
    else if (read_member_key(key, &number))
        vx_member_write(store, number, &(vx_member){0});
    else
        replace_built_in(store);
}

typedef struct loading {
    vx_store *store;
    vx_roles *roles;
    bool stored[VX_RANK_ADMIN]; /* for each built-in role, whether it has a record */
    bool unnamed_damage;
} loading;

static vx_err read_record(void *user, const vx_record *record) {
    loading *load = user;
    char name[VX_ROLE_NAME_SIZE];
    const bool is_role = vx_role_read_key(record->key, name);
    for (vx_rank rank = 0; is_role && rank < VX_RANK_ADMIN; rank++)
        load->stored[rank] |= strcmp(load->roles->all.items[rank]->name, name) == 0;
    if (!read_either(load->roles, record))
        return VX_OK;
    const bool named = is_role || read_member_key(record->key, &(uint32_t){0});
    load->unnamed_damage |= !named;
    vx_store_explain_record(load->store, VX_TABLE_ROLES, record->key, "%s: %s",
                            named ? "a damaged record allows nothing until it is set again"
                                  : "a damaged record of the roles names none, so the built-in "
                                    "ones that have no record allow nothing until they are changed",
                            vx_error_message());
    return VX_OK;
}

vx_err vx_roles_read(vx_store *store, vx_roles *roles) {
    const uint8_t lowest = 0;
    loading load = {.store = store, .roles = roles};
    VX_TRY(vx_store_scan(store, VX_TABLE_ROLES, (vx_bytes){&lowest, 1}, 0, read_record, &load));
    /* What replace_built_in() does for a repair. */
    for (vx_rank rank = 0; load.unnamed_damage && rank < VX_RANK_ADMIN; rank++)
        roles->all.items[rank]->damaged |= !load.stored[rank];
    return VX_OK;
}
