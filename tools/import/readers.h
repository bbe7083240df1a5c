/* The reader of each format, and what they share. */
#pragma once

#include "core/buffer.h"
#include "import/model.h"

vx_err vx_import_read_vox(vx_bytes file, vx_import_model *model);
/* `nbt` is inflated already. */
vx_err vx_import_read_schem(vx_bytes nbt, vx_import_model *model);
vx_err vx_import_read_mts(vx_bytes file, const uint64_t *seed, vx_import_model *model);

/* Refuses a box that is empty or over the limit. */
vx_err vx_import_check_size(vx_ivec3 size);
/* Makes the cells, of a size that has passed that. */
void vx_import_allocate(vx_import_model *model, vx_ivec3 size);
/* Adds what vx_import_state_parse() makes of the text, and gives its cell value. */
vx_err vx_import_add_state(vx_import_model *model, const char *text, uint16_t *cell);
/* Refuses a name that is empty, too long or not printable. */
vx_err vx_import_check_name(vx_bytes name);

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
