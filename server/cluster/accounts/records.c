#include "server/cluster/accounts/records.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/cluster/outbox.h"

static const vx_shared_kind *const kinds[] = {&vx_shared_listings[VX_BANS],
                                              &vx_shared_listings[VX_MUTES],
                                              &vx_shared_definitions,
                                              &vx_shared_names,
                                              &vx_shared_assignments,
                                              &vx_shared_listings[VX_ALLOWED],
                                              &vx_shared_listings[VX_INVITES],
                                              &vx_shared_notes,
                                              &vx_shared_audit,
                                              &vx_shared_kicks};

const vx_shared_kind *vx_shared_kind_at(size_t index) {
    return index < VX_COUNT(kinds) ? kinds[index] : NULL;
}

const vx_shared_kind *vx_shared_kind_named(const char *name) {
    for (size_t i = 0; i < VX_COUNT(kinds); i++)
        if (strcmp(kinds[i]->name, name) == 0)
            return kinds[i];
    return NULL;
}

/* ---- Versions ---- */

void vx_version_prefix(int64_t cluster_id, const vx_shared_kind *kind, vx_writer *key) {
    vx_write_u8(key, VX_CLUSTER_KEY_ACCOUNTS);
    vx_write_u8(key, VX_SHARING_KEY_VERSION);
    vx_write_u64(key, (uint64_t)cluster_id);
    if (kind)
        vx_write_string(key, kind->name);
}

static vx_writer version_key(int64_t cluster_id, const vx_shared_record *record) {
    vx_writer key = {0};
    vx_version_prefix(cluster_id, record->kind, &key);
    vx_write_string(&key, record->id);
    return key;
}

bool vx_version_decode(const vx_record *stored, vx_shared_record *version) {
    char kind[VX_SHARED_ID_SIZE];
    vx_reader key = vx_reader_of(stored->key), value = vx_reader_of(stored->value);
    vx_read_raw(&key, 2 + sizeof(uint64_t));
    vx_read_string(&key, kind, sizeof kind);
    vx_read_string(&key, version->id, sizeof version->id);
    version->stamp = vx_read_svarint(&value);
    version->until_ms = vx_read_svarint(&value);
    version->value = vx_read_blob(&value, VX_SHARED_VALUE_SIZE);
    version->kind = key.failure || value.failure ? NULL : vx_shared_kind_named(kind);
    return version->kind != NULL;
}

bool vx_version_read(vx_store *store, int64_t cluster_id, const vx_shared_record *of,
                     vx_shared_record *version, vx_writer *buffer) {
    if (of->kind->unversioned)
        return false;
    vx_writer key = version_key(cluster_id, of);
    const bool found =
        !vx_store_get(store, VX_TABLE_CLUSTER, vx_writer_bytes(&key), buffer) &&
        vx_version_decode(&(vx_record){vx_writer_bytes(&key), vx_writer_bytes(buffer), VX_OK},
                          version);
    vx_writer_free(&key);
    return found;
}

static void keep_version(vx_shared_accounts *self, const vx_shared_record *record) {
    if (record->kind->unversioned)
        return;
    vx_writer key = version_key(self->state.cluster_id, record), value = {0};
    vx_write_svarint(&value, record->stamp);
    vx_write_svarint(&value, record->until_ms);
    vx_write_blob(&value, record->value);
    vx_store_put(self->accounts->store, VX_TABLE_CLUSTER, vx_writer_bytes(&key),
                 vx_writer_bytes(&value));
    vx_writer_free(&key);
    vx_writer_free(&value);
}

/* ---- To the database ---- */

const vx_cluster_operation vx_shared_change = {.name = "accounts.change",
                                               .sql = "SELECT voxeld.change_record($1, $2, $3)",
                                               .may_be_skipped = true};

void vx_shared_write_line(vx_writer *lines, const vx_shared_record *record) {
    char head[3 * VX_SHARED_ID_SIZE];
    const int size = snprintf(head, sizeof head, "%s %s %" PRId64 " %" PRId64 " ",
                              record->kind->name, record->id, record->stamp, record->until_ms);
    vx_write_raw(lines, head, (size_t)size);
    const size_t digits = 2 * record->value.size;
    char *hex = (char *)vx_write_space(lines, digits + 1);
    if (digits)
        sodium_bin2hex(hex, digits + 1, record->value.data, record->value.size);
    hex[digits] = '\n';
}

void vx_shared_put_lines(vx_writer *params, vx_writer *lines) {
    vx_write_u8(lines, 0);
    vx_sql_put_text(params, (const char *)lines->data);
    vx_writer_free(lines);
}

void vx_shared_publish(vx_shared_accounts *self, vx_shared_record *record) {
    vx_writer buffer = {0};
    vx_shared_record seen;
    if (!vx_version_read(self->accounts->store, self->state.cluster_id, record, &seen, &buffer))
        seen.stamp = 0;
    vx_writer_free(&buffer);
    if (!record->kind->unversioned) {
        /* Later than all that it has seen, however wrong its clock is. */
        record->stamp = VX_MAX(self->accounts->now->unix_ms, self->state.last_stamp + 1);
        self->state.last_stamp = record->stamp;
        keep_version(self, record);
        vx_sharing_save_state(self);
    }
    vx_writer params = {0}, lines = {0};
    vx_shared_write_line(&lines, record);
    vx_sql_put_int(&params, self->state.cluster_id);
    vx_sql_put_int(&params, seen.stamp);
    vx_shared_put_lines(&params, &lines);
    vx_outbox_post(self->cluster, &vx_shared_change, &params);
}

/* ---- From the database ---- */

bool vx_shared_take(vx_shared_accounts *self, const vx_shared_record *record) {
    vx_writer buffer = {0};
    vx_shared_record before;
    const bool known =
        vx_version_read(self->accounts->store, self->state.cluster_id, record, &before, &buffer);
    vx_err err = VX_OK;
    if (!known || record->stamp >= before.stamp) {
        self->state.last_stamp = VX_MAX(self->state.last_stamp, record->stamp);
        err = record->kind->apply(self, record, known ? &before : NULL);
        if (err && err != VX_ERR_BUSY)
            vx_log_error("cannot take the cluster's %s record %s: %s", record->kind->name,
                         record->id, vx_error_message());
        else if (!err && (!known || record->stamp != before.stamp ||
                          !vx_bytes_equal(record->value, before.value)))
            keep_version(self, record);
    }
    vx_writer_free(&buffer);
    return err != VX_ERR_BUSY;
}

vx_err vx_shared_parse_id(const char *id, vx_public_key *key, char server[VX_CLUSTER_NAME_SIZE]) {
    char text[VX_KEY_TEXT_SIZE];
    const size_t length = strcspn(id, "@");
    const char *rest = id + length + (id[length] != '\0');
    if (length != sizeof text - 1 || strlen(rest) >= VX_CLUSTER_NAME_SIZE)
        return vx_fail(VX_ERR_CORRUPT, "it names no player");
    vx_text_copy(text, sizeof text, id);
    vx_text_copy(server, VX_CLUSTER_NAME_SIZE, rest);
    return vx_public_key_parse(text, key);
}
