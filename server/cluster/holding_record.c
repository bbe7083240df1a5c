#include "server/cluster/holding_record.h"

#include "server/cluster/record_keys.h"

enum { KEY_SIZE = 1 + VX_KEY_SIZE };

static vx_bytes key_of(const vx_public_key *key, uint8_t bytes[KEY_SIZE]) {
    bytes[0] = VX_CLUSTER_KEY_CUSTODY;
    memcpy(bytes + 1, key->bytes, VX_KEY_SIZE);
    return (vx_bytes){bytes, KEY_SIZE};
}

vx_err vx_holding_record_key(vx_bytes stored, vx_public_key *key) {
    if (stored.size != KEY_SIZE)
        return vx_fail(VX_ERR_CORRUPT, "a record's key names no player");
    memcpy(key->bytes, stored.data + 1, VX_KEY_SIZE);
    return VX_OK;
}

vx_err vx_holding_record_read(const vx_record *stored, vx_holding_record *record) {
    VX_TRY(vx_holding_record_key(stored->key, &record->key));
    vx_reader reader = vx_reader_of(stored->value);
    vx_read_string(&reader, record->name, sizeof record->name);
    vx_read_string(&reader, record->group, sizeof record->group);
    record->epoch = (int64_t)vx_read_varint(&reader, INT64_MAX);
    record->brought = vx_read_bool(&reader);
    record->rest = vx_read_blob(&reader, SIZE_MAX);
    return vx_reader_check(&reader);
}

void vx_holding_record_put(vx_store *store, const vx_holding_record *record) {
    uint8_t key[KEY_SIZE];
    vx_writer value = {0};
    vx_write_string(&value, record->name);
    vx_write_string(&value, record->group);
    vx_write_varint(&value, (uint64_t)record->epoch);
    vx_write_bool(&value, record->brought);
    vx_write_blob(&value, record->rest);
    vx_store_put(store, VX_TABLE_CLUSTER, key_of(&record->key, key), vx_writer_bytes(&value));
    vx_writer_free(&value);
}

void vx_holding_record_delete(vx_store *store, const vx_public_key *key) {
    uint8_t bytes[KEY_SIZE];
    vx_store_delete(store, VX_TABLE_CLUSTER, key_of(key, bytes));
}
