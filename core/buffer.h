/* The one encoding of every packet and record. Numbers are little-endian. A varint has seven bits
 * to a byte, lowest first; a signed one is zigzag-coded. Blobs and strings are a varint length and
 * that many bytes. Vectors are x, y, z. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* Grows as needed; all zeroes is an empty one. Set `size` back to reuse it. */
typedef struct vx_writer {
    uint8_t *data;
    size_t size, capacity;
} vx_writer;

void vx_writer_grow(vx_writer *writer, size_t more);
void vx_writer_free(vx_writer *writer);

static inline vx_bytes vx_writer_bytes(const vx_writer *writer) {
    return (vx_bytes){writer->data, writer->size};
}

/* Appends `size` bytes for the caller to fill. The pointer is good until the next write. */
static inline uint8_t *vx_write_space(vx_writer *writer, size_t size) {
    if (!writer->data || writer->capacity - writer->size < size)
        vx_writer_grow(writer, size);
    writer->size += size;
    return writer->data + writer->size - size;
}

static inline void vx_write_u8(vx_writer *writer, uint8_t value) {
    *vx_write_space(writer, 1) = value;
}

enum { VX_MAX_VARINT_SIZE = 10 };

/* For a caller that has made room for many fields at once. Returns the end. */
static inline uint8_t *vx_put_varint(uint8_t *out, uint64_t value) {
    for (; value > 0x7f; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

static inline uint64_t vx_zigzag(int64_t value) {
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline void vx_write_varint(vx_writer *writer, uint64_t value) {
    uint8_t *end = vx_put_varint(vx_write_space(writer, VX_MAX_VARINT_SIZE), value);
    writer->size = (size_t)(end - writer->data);
}

static inline void vx_write_svarint(vx_writer *writer, int64_t value) {
    vx_write_varint(writer, vx_zigzag(value));
}

void vx_write_bool(vx_writer *writer, bool value);
void vx_write_u16(vx_writer *writer, uint16_t value);
void vx_write_u32(vx_writer *writer, uint32_t value);
void vx_write_u64(vx_writer *writer, uint64_t value);
void vx_write_i32(vx_writer *writer, int32_t value);
void vx_write_f32(vx_writer *writer, float value);
void vx_write_f64(vx_writer *writer, double value);
void vx_write_vec3(vx_writer *writer, vx_vec3 value);   /* three f32 */
void vx_write_ivec3(vx_writer *writer, vx_ivec3 value); /* three signed varints */
void vx_write_raw(vx_writer *writer, const void *data, size_t size);
void vx_write_blob(vx_writer *writer, vx_bytes blob);
void vx_write_string(vx_writer *writer, const char *text);

/* What is written between these two becomes a blob. Older readers skip fields added at its end. */
size_t vx_write_begin_blob(vx_writer *writer);
void vx_write_end_blob(vx_writer *writer, size_t begun);

/* Remembers its first failure, so that a decoder reads straight down and ends with
 * vx_reader_check(). Values read after a failure mean nothing and must not be used. */
typedef struct vx_reader {
    const uint8_t *data;
    size_t size, at;
    vx_err failure;
    const char *cause;
} vx_reader;

static inline vx_reader vx_reader_of(vx_bytes bytes) {
    return (vx_reader){.data = bytes.data, .size = bytes.size};
}

static inline size_t vx_reader_left(const vx_reader *reader) {
    return reader->size - reader->at;
}

/* Marks the data as invalid, unless it has failed already. `cause` must outlive the reader. */
void vx_reader_reject(vx_reader *reader, const char *cause);
/* VX_OK, or the first failure with its cause and offset as the message. */
vx_err vx_reader_check(const vx_reader *reader) __attribute__((warn_unused_result));

/* These two point into the reader's data, and are empty after a failure. */
vx_bytes vx_read_raw(vx_reader *reader, size_t size);
vx_bytes vx_read_blob(vx_reader *reader, size_t max_size);

static inline uint8_t vx_read_u8(vx_reader *reader) {
    if (reader->failure || reader->at == reader->size) {
        vx_read_raw(reader, 1);
        return 0;
    }
    return reader->data[reader->at++];
}

bool vx_read_bool(vx_reader *reader);
uint16_t vx_read_u16(vx_reader *reader);
uint32_t vx_read_u32(vx_reader *reader);
uint64_t vx_read_u64(vx_reader *reader);
int32_t vx_read_i32(vx_reader *reader);

/* The rest of vx_read_varint(). */
uint64_t vx_read_any_varint(vx_reader *reader, uint64_t max);

/* A value above `max` is a failure. */
static inline uint64_t vx_read_varint(vx_reader *reader, uint64_t max) {
    if (!reader->failure && vx_reader_left(reader) >= 2) {
        /* Most have one or two bytes, and which is hard to predict. */
        const uint64_t first = reader->data[reader->at], more = first >> 7;
        const uint64_t second = reader->data[reader->at + 1] & -more;
        const uint64_t value = (first & 0x7f) | second << 7;
        if (second <= 0x7f && value <= max) {
            reader->at += 1 + more;
            return value;
        }
    }
    return vx_read_any_varint(reader, max);
}

static inline int64_t vx_read_svarint(vx_reader *reader) {
    const uint64_t zigzag = vx_read_varint(reader, UINT64_MAX);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

/* NaN and the infinities are failures. */
float vx_read_f32(vx_reader *reader);
double vx_read_f64(vx_reader *reader);
vx_vec3 vx_read_vec3(vx_reader *reader);
vx_ivec3 vx_read_ivec3(vx_reader *reader);
/* Copies and terminates. Text that does not fit, holds a NUL or is not UTF-8 is a failure. */
void vx_read_string(vx_reader *reader, char *text, size_t capacity);
