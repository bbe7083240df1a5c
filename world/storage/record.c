#include "world/storage/record.h"

#include <inttypes.h>
#include <xxhash.h>

#include "world/storage/keys.h"

static const struct {
    const char *name;
    uint8_t version;
} tables[] = {
#define TABLE_ROW(code, name, version) {name, version},
    VX_TABLES(TABLE_ROW)
#undef TABLE_ROW
};

const char *vx_table_name(vx_table table) {
    return tables[table].name;
}

vx_table vx_table_find(vx_bytes name) {
    vx_table table = 0;
    while (table < VX_TABLE_COUNT && !vx_bytes_equal(name, vx_text_bytes(tables[table].name)))
        table++;
    return table;
}

vx_err vx_format_check(uint64_t format) {
    if (format > VX_STORE_FORMAT)
        return vx_fail(VX_ERR_VERSION,
                       "the world has format %" PRIu64 " and this release reads up to %d; "
                       "use a newer release",
                       format, VX_STORE_FORMAT);
    return VX_OK;
}

void vx_format_record_seal(vx_writer *sealed) {
    vx_writer value = {0};
    vx_write_u32(&value, VX_STORE_FORMAT);
    vx_record_seal(sealed, VX_TABLE_META, VX_FORMAT_KEY, vx_writer_bytes(&value));
    vx_writer_free(&value);
}

static uint64_t checksum(vx_table table, vx_bytes key, vx_bytes body) {
    return XXH3_64bits_withSeed(body.data, body.size,
                                XXH3_64bits_withSeed(key.data, key.size, table));
}

void vx_record_seal(vx_writer *sealed, vx_table table, vx_bytes key, vx_bytes value) {
    sealed->size = 0;
    vx_write_u8(sealed, tables[table].version);
    vx_write_raw(sealed, value.data, value.size);
    vx_write_u64(sealed, checksum(table, key, vx_writer_bytes(sealed)));
}

bool vx_record_checksum_holds(vx_table table, vx_bytes key, vx_bytes sealed) {
    if (sealed.size <= sizeof(uint64_t))
        return false;
    vx_reader reader = vx_reader_of(sealed);
    vx_bytes body = vx_read_raw(&reader, sealed.size - sizeof(uint64_t));
    return vx_read_u64(&reader) == checksum(table, key, body);
}

static vx_err unwrap(vx_table table, vx_bytes key, vx_bytes sealed, vx_bytes *value) {
    if (!vx_record_checksum_holds(table, key, sealed))
        return vx_fail(VX_ERR_CORRUPT, "its checksum does not match");
    vx_bytes body = {sealed.data, sealed.size - sizeof(uint64_t)};
    if (body.data[0] > tables[table].version)
        return vx_fail(VX_ERR_VERSION, "it has version %d, from a newer release", body.data[0]);
    *value = (vx_bytes){body.data + 1, body.size - 1};
    return VX_OK;
}

vx_record vx_record_open(vx_table table, vx_bytes key, vx_bytes sealed) {
    vx_record record = {.key = key};
    record.damage = vx_context(unwrap(table, key, sealed, &record.value),
                               "a record in \"%s\" cannot be read", tables[table].name);
    return record;
}
