#include "server/cluster/records.h"

#include "server/cluster/holding_record.h"

#include "world/storage/keys.h"

enum { ALL_RESTORES = VX_RESTORED_MEMBER | VX_RESTORED_DATABASE };

void vx_cluster_record_write(vx_writer *out, const vx_cluster_record *record) {
    const uint64_t fields[] = {record->posted,     record->applied,  record->applied_run,
                               record->generation, record->accepts,  record->restores,
                               record->unsettled,  record->key_start};
    for (size_t i = 0; i < VX_COUNT(fields); i++)
        vx_write_varint(out, fields[i]);
}

vx_err vx_cluster_record_read(vx_bytes value, vx_cluster_record *record) {
    vx_reader reader = vx_reader_of(value);
    record->posted = vx_read_varint(&reader, VX_MAX_STORED_COUNT);
    record->applied = vx_read_varint(&reader, record->posted);
    record->applied_run = vx_read_varint(&reader, INT64_MAX);
    record->generation = vx_read_varint(&reader, INT64_MAX);
    record->accepts = vx_read_varint(&reader, INT64_MAX);
    record->restores = (unsigned)vx_read_varint(&reader, ALL_RESTORES);
    record->unsettled = (unsigned)vx_read_varint(&reader, ALL_RESTORES);
    record->key_start = vx_read_varint(&reader, UINT64_MAX);
    return vx_reader_check(&reader) ? VX_ERR_CORRUPT : VX_OK;
}

vx_bytes vx_outbox_key(uint64_t number, uint8_t key[VX_OUTBOX_KEY_SIZE]) {
    const vx_store_key ordered = vx_number_key(number);
    key[0] = VX_CLUSTER_KEY_OUTBOX;
    memcpy(key + 1, ordered.data, VX_OUTBOX_KEY_SIZE - 1);
    return (vx_bytes){key, VX_OUTBOX_KEY_SIZE};
}

void vx_outbox_record_write(vx_writer *out, uint64_t run, const char *kind, vx_bytes params) {
    vx_write_varint(out, run);
    vx_write_string(out, kind);
    vx_write_blob(out, params);
}

vx_err vx_outbox_record_read(const vx_record *stored, vx_outbox_record *record) {
    if (stored->key.size != VX_OUTBOX_KEY_SIZE ||
        !vx_key_part(stored->key, 1, VX_OUTBOX_KEY_SIZE, &record->number) || !record->number ||
        record->number > VX_MAX_STORED_COUNT)
        return vx_fail(VX_ERR_CORRUPT, "its key is not an operation's");
    vx_reader reader = vx_reader_of(stored->value);
    record->run = vx_read_varint(&reader, INT64_MAX);
    vx_read_string(&reader, record->kind, sizeof record->kind);
    record->params = vx_read_blob(&reader, VX_STORE_MAX_RECORD);
    return vx_reader_check(&reader) ? VX_ERR_CORRUPT : VX_OK;
}

vx_err vx_cluster_record_check(const vx_record *record) {
    switch (record->key.size ? record->key.data[0] : 0) {
    case VX_CLUSTER_KEY_STATE:
        return vx_cluster_record_read(record->value, &(vx_cluster_record){0});
    case VX_CLUSTER_KEY_CUSTODY:
        return vx_holding_record_read(record, &(vx_holding_record){0});
    case VX_CLUSTER_KEY_OUTBOX:
        return vx_outbox_record_read(record, &(vx_outbox_record){0});
    default:
        return VX_OK;
    }
}
