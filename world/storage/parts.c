#include "world/storage/parts.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/compress.h"
#include "core/file.h"

enum {
    MAGIC_CAPACITY = 32,
    HEAD_SIZE = 9,
    READ_SIZE = 1 << 20,
    /* A sync of much more would hold up the server's own, if the disk is the same. */
    BYTES_PER_SYNC = 16 << 20,
};

void vx_parts_free(vx_parts *parts) {
    vx_writer_free(&parts->frame);
    vx_writer_free(&parts->packed);
}

/* Returns its length. */
static size_t spell_magic(const vx_parts *parts, char magic[MAGIC_CAPACITY]) {
    return (size_t)snprintf(magic, MAGIC_CAPACITY, "voxeld %s\r\n\032", parts->what);
}

static vx_err send_frame(vx_parts *parts) {
    VX_TRY(vx_file_write_open(parts->descriptor, parts->name, vx_writer_bytes(&parts->frame)));
    parts->bytes += parts->frame.size;
    parts->frame.size = 0;
    if (parts->bytes - parts->synced < BYTES_PER_SYNC)
        return VX_OK;
    parts->synced = parts->bytes;
    return fdatasync(parts->descriptor) == 0 || errno == EINVAL
               ? VX_OK
               : vx_file_fail("write", parts->name);
}

vx_err vx_parts_write_preamble(vx_parts *parts, uint32_t format) {
    char magic[MAGIC_CAPACITY];
    vx_write_raw(&parts->frame, magic, spell_magic(parts, magic));
    vx_write_u32(&parts->frame, format);
    return send_frame(parts);
}

/* Of the kind and the size. Without it, a damaged size would look like a stream that ends early. */
static uint32_t head_checksum(const vx_parts *parts) {
    return (uint32_t)XXH3_64bits(parts->frame.data, HEAD_SIZE - sizeof(uint32_t));
}

vx_err vx_parts_write(vx_parts *parts, uint8_t kind, vx_bytes content) {
    parts->packed.size = 0;
    vx_compress(&parts->packed, content);
    vx_write_u8(&parts->frame, kind);
    vx_write_u32(&parts->frame, (uint32_t)parts->packed.size);
    vx_write_u32(&parts->frame, head_checksum(parts));
    vx_write_raw(&parts->frame, parts->packed.data, parts->packed.size);
    parts->checksum = XXH3_64bits_withSeed(parts->frame.data, parts->frame.size, parts->checksum);
    vx_write_u64(&parts->frame, parts->checksum);
    return send_frame(parts);
}

/* Appends to the frame a little at a time, so that a false size allocates no more than the file
 * has. */
static vx_err receive(vx_parts *parts, size_t size) {
    while (size > 0) {
        size_t wanted = VX_MIN(size, READ_SIZE);
        ssize_t got = read(parts->descriptor, vx_write_space(&parts->frame, wanted), wanted);
        if (got == 0)
            return vx_fail(VX_ERR_TRUNCATED, "the %s is cut short, at %" PRIu64 " bytes",
                           parts->what, parts->bytes);
        if (got < 0 && errno != EINTR)
            return vx_file_fail("read", "it");
        size_t added = (size_t)VX_MAX(got, 0);
        parts->frame.size -= wanted - added;
        parts->bytes += added;
        size -= added;
    }
    return VX_OK;
}

vx_err vx_parts_read_preamble(vx_parts *parts, uint32_t newest) {
    char magic[MAGIC_CAPACITY];
    const size_t length = spell_magic(parts, magic);
    vx_err err = receive(parts, length + sizeof(uint32_t));
    if (err == VX_ERR_IO)
        return err;
    if (err || memcmp(parts->frame.data, magic, length) != 0)
        return vx_fail(VX_ERR_INVALID, "it is not a%s %s of a voxeld world",
                       strchr("aeiou", parts->what[0]) ? "n" : "", parts->what);
    vx_reader reader = {.data = parts->frame.data, .size = parts->frame.size, .at = length};
    uint32_t format = vx_read_u32(&reader);
    if (format == 0)
        return vx_fail(VX_ERR_CORRUPT, "the %s is damaged in its first bytes", parts->what);
    if (format > newest)
        return vx_fail(VX_ERR_VERSION,
                       "the %s has format %u and this release reads up to %u; use a newer release",
                       parts->what, format, newest);
    parts->format = format;
    return VX_OK;
}

static vx_err fail_damaged(const vx_parts *parts, uint64_t start) {
    return vx_fail(VX_ERR_CORRUPT, "the %s is damaged in the part from byte %" PRIu64, parts->what,
                   start);
}

static vx_err read_head(vx_parts *parts, uint8_t *kind, size_t *size) {
    parts->frame.size = 0;
    VX_TRY(receive(parts, HEAD_SIZE));
    vx_reader reader = vx_reader_of(vx_writer_bytes(&parts->frame));
    *kind = vx_read_u8(&reader);
    *size = vx_read_u32(&reader);
    return vx_read_u32(&reader) == head_checksum(parts)
               ? VX_OK
               : fail_damaged(parts, parts->bytes - HEAD_SIZE);
}

vx_err vx_parts_skip(vx_parts *parts, uint8_t *kind) {
    size_t size;
    VX_TRY(read_head(parts, kind, &size));
    size += sizeof parts->checksum;
    parts->bytes += size;
    return lseek(parts->descriptor, (off_t)size, SEEK_CUR) < 0 ? vx_file_fail("read", parts->name)
                                                               : VX_OK;
}

vx_err vx_parts_read(vx_parts *parts, size_t max_size, uint8_t *kind, vx_writer *content) {
    const uint64_t start = parts->bytes;
    size_t size;
    VX_TRY(read_head(parts, kind, &size));
    if (size <= max_size) {
        VX_TRY(receive(parts, size + sizeof parts->checksum));
        vx_reader reader = {.data = parts->frame.data, .size = parts->frame.size, .at = HEAD_SIZE};
        vx_bytes packed = vx_read_raw(&reader, size);
        parts->checksum = XXH3_64bits_withSeed(reader.data, reader.at, parts->checksum);
        if (vx_read_u64(&reader) == parts->checksum)
            return vx_decompress(content, packed, max_size);
    }
    return fail_damaged(parts, start);
}
