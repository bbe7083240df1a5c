#include "world/storage/record.h"

#include <xxhash.h>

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

static vx_err unwrap(vx_table table, vx_bytes key, vx_bytes sealed, vx_bytes *value) {
    if (sealed.size <= sizeof(uint64_t))
        return vx_fail(VX_ERR_CORRUPT, "it is cut short");
    vx_reader reader = vx_reader_of(sealed);
    vx_bytes body = vx_read_raw(&reader, sealed.size - sizeof(uint64_t));
    if (vx_read_u64(&reader) != checksum(table, key, body))
        return vx_fail(VX_ERR_CORRUPT, "its checksum does not match");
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
