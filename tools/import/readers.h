/* The reader of each format, and what they share. */
#pragma once

#include "core/buffer.h"
#include "import/model.h"

vx_err vx_import_read_vox(vx_bytes file, vx_import_model *model);
/* `nbt` is inflated already. */
vx_err vx_import_read_schem(vx_bytes nbt, vx_import_model *model);
vx_err vx_import_read_mts(vx_bytes file, const uint64_t *seed, vx_import_model *model);

/* Inflates the gzip or zlib stream at `offset` into `out`, up to `limit` bytes. */
vx_err vx_import_inflate(vx_bytes file, size_t offset, size_t limit, vx_writer *out);

static inline uint16_t vx_read_big_u16(vx_reader *reader) {
    return __builtin_bswap16(vx_read_u16(reader));
}

static inline uint32_t vx_read_big_u32(vx_reader *reader) {
    return __builtin_bswap32(vx_read_u32(reader));
}

static inline bool vx_bytes_are(vx_bytes bytes, const char *text) {
    return vx_bytes_equal(bytes, vx_text_bytes(text));
}
