#include "server/content/png.h"

#include "core/buffer.h"
#include "proto/content.h"

enum { TYPE_SIZE = 4, CRC_SIZE = 4 };

static bool spells(vx_bytes bytes, const char *text) {
    return vx_bytes_equal(bytes, vx_text_bytes(text));
}

static uint32_t read_big_endian(vx_reader *reader) {
    return __builtin_bswap32(vx_read_u32(reader));
}

/* Returns its type. */
static vx_bytes read_chunk(vx_reader *reader, vx_reader *data) {
    uint32_t size = read_big_endian(reader);
    vx_bytes type = vx_read_raw(reader, TYPE_SIZE);
    *data = vx_reader_of(vx_read_raw(reader, size));
    vx_read_raw(reader, CRC_SIZE);
    return type;
}

vx_err vx_png_check(const vx_file *file) {
    static const char signature[] = "\x89PNG\r\n\x1a\n";
    vx_reader reader = vx_reader_of(vx_file_bytes(file)), data;
    if (!spells(vx_read_raw(&reader, strlen(signature)), signature) ||
        !spells(read_chunk(&reader, &data), "IHDR"))
        return vx_fail(VX_ERR_INVALID, "%s is not a PNG file", file->name);
    uint32_t width = read_big_endian(&data), height = read_big_endian(&data);
    bool has_pixels = false, ended = false;
    while (!ended && !reader.failure) {
        vx_bytes type = read_chunk(&reader, &data);
        has_pixels |= spells(type, "IDAT");
        ended = spells(type, "IEND");
    }
    if (reader.failure || !has_pixels)
        return vx_fail(VX_ERR_INVALID, "%s is cut short", file->name);
    if (!width || !height || width > VX_MAX_TEXTURE_SIDE || height > VX_MAX_TEXTURE_SIDE)
        return vx_fail(VX_ERR_LIMIT, "%s has %u x %u pixels; use 1 to %d each way", file->name,
                       width, height, VX_MAX_TEXTURE_SIDE);
    return VX_OK;
}
