#include "core/buffer.h"

#include <endian.h>

#include "core/text.h"

enum { MIN_CAPACITY = 64 };

void vx_writer_grow(vx_writer *writer, size_t more) {
    VX_ASSERT(more <= SIZE_MAX / 2 - writer->size);
    size_t wanted = VX_MAX(writer->size + more, MIN_CAPACITY);
    if (writer->data && wanted <= writer->capacity)
        return;
    writer->capacity = VX_MAX(wanted, writer->capacity * 2);
    writer->data = vx_realloc(writer->data, writer->capacity, 1);
}

void vx_writer_free(vx_writer *writer) {
    free(writer->data);
    *writer = (vx_writer){0};
}

static inline void write_fixed(vx_writer *writer, uint64_t value, size_t size) {
    uint64_t little = htole64(value);
    memcpy(vx_write_space(writer, size), &little, size);
}

void vx_write_bool(vx_writer *writer, bool value) {
    vx_write_u8(writer, value);
}

void vx_write_u16(vx_writer *writer, uint16_t value) {
    write_fixed(writer, value, sizeof value);
}

void vx_write_u32(vx_writer *writer, uint32_t value) {
    write_fixed(writer, value, sizeof value);
}

void vx_write_u64(vx_writer *writer, uint64_t value) {
    write_fixed(writer, value, sizeof value);
}

void vx_write_i32(vx_writer *writer, int32_t value) {
    vx_write_u32(writer, (uint32_t)value);
}

void vx_write_f32(vx_writer *writer, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    vx_write_u32(writer, bits);
}

void vx_write_f64(vx_writer *writer, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    vx_write_u64(writer, bits);
}

void vx_write_vec3(vx_writer *writer, vx_vec3 value) {
    for (int axis = 0; axis < 3; axis++)
        vx_write_f32(writer, value.v[axis]);
}

void vx_write_ivec3(vx_writer *writer, vx_ivec3 value) {
    for (int axis = 0; axis < 3; axis++)
        vx_write_svarint(writer, value.v[axis]);
}

void vx_write_raw(vx_writer *writer, const void *data, size_t size) {
    if (size)
        memcpy(vx_write_space(writer, size), data, size);
}

void vx_write_blob(vx_writer *writer, vx_bytes blob) {
    vx_write_varint(writer, blob.size);
    vx_write_raw(writer, blob.data, blob.size);
}

void vx_write_string(vx_writer *writer, const char *text) {
    vx_write_blob(writer, vx_text_bytes(text));
}

/* Most blobs are short, so one byte is set aside for the length and longer content is moved. */
size_t vx_write_begin_blob(vx_writer *writer) {
    vx_write_u8(writer, 0);
    return writer->size - 1;
}

void vx_write_end_blob(vx_writer *writer, size_t begun) {
    VX_ASSERT(begun < writer->size);
    size_t size = writer->size - begun - 1;
    size_t extra = 0;
    for (size_t rest = size >> 7; rest; rest >>= 7)
        extra++;
    if (extra) {
        vx_write_space(writer, extra);
        memmove(writer->data + begun + 1 + extra, writer->data + begun + 1, size);
    }
    vx_put_varint(writer->data + begun, size);
}

static void fail_once(vx_reader *reader, vx_err failure, const char *cause) {
    if (reader->failure)
        return;
    reader->failure = failure;
    reader->cause = cause;
}

void vx_reader_reject(vx_reader *reader, const char *cause) {
    fail_once(reader, VX_ERR_INVALID, cause);
}

vx_err vx_reader_check(const vx_reader *reader) {
    if (!reader->failure)
        return VX_OK;
    return vx_fail(reader->failure, "%s at byte %zu of %zu", reader->cause, reader->at,
                   reader->size);
}

/* A failed reader stays where it failed. */
static inline bool can_read(vx_reader *reader, size_t size) {
    if (size > vx_reader_left(reader))
        fail_once(reader, VX_ERR_TRUNCATED, "data ends early");
    return !reader->failure;
}

static inline uint64_t read_fixed(vx_reader *reader, size_t size) {
    uint64_t little = 0;
    if (can_read(reader, size)) {
        memcpy(&little, reader->data + reader->at, size);
        reader->at += size;
    }
    return le64toh(little);
}

bool vx_read_bool(vx_reader *reader) {
    uint8_t value = vx_read_u8(reader);
    if (value > 1)
        vx_reader_reject(reader, "a flag is neither 0 nor 1");
    return value == 1;
}

uint16_t vx_read_u16(vx_reader *reader) {
    return (uint16_t)read_fixed(reader, sizeof(uint16_t));
}

uint32_t vx_read_u32(vx_reader *reader) {
    return (uint32_t)read_fixed(reader, sizeof(uint32_t));
}

uint64_t vx_read_u64(vx_reader *reader) {
    return read_fixed(reader, sizeof(uint64_t));
}

int32_t vx_read_i32(vx_reader *reader) {
    return (int32_t)vx_read_u32(reader);
}

uint64_t vx_read_any_varint(vx_reader *reader, uint64_t max) {
    uint64_t value = 0;
    for (int i = 0; can_read(reader, 1); i++) {
        uint8_t byte = reader->data[reader->at++];
        value |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (i == VX_MAX_VARINT_SIZE - 1 && byte > 1)
            vx_reader_reject(reader, "a varint has more than 64 bits");
        else if (value > max)
            vx_reader_reject(reader, "a number or length is too large");
        else if (byte <= 0x7f)
            return value;
    }
    return 0;
}

static double require_finite(vx_reader *reader, double value) {
    if (isfinite(value))
        return value;
    vx_reader_reject(reader, "a number is not finite");
    return 0;
}

float vx_read_f32(vx_reader *reader) {
    uint32_t bits = vx_read_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return (float)require_finite(reader, value);
}

double vx_read_f64(vx_reader *reader) {
    uint64_t bits = vx_read_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return require_finite(reader, value);
}

vx_vec3 vx_read_vec3(vx_reader *reader) {
    vx_vec3 value;
    for (int axis = 0; axis < 3; axis++)
        value.v[axis] = vx_read_f32(reader);
    return value;
}

vx_ivec3 vx_read_ivec3(vx_reader *reader) {
    vx_ivec3 value = {0};
    for (int axis = 0; axis < 3; axis++) {
        int64_t part = vx_read_svarint(reader);
        if (part < INT32_MIN || part > INT32_MAX)
            vx_reader_reject(reader, "a coordinate has more than 32 bits");
        else
            value.v[axis] = (int32_t)part;
    }
    return value;
}

vx_bytes vx_read_raw(vx_reader *reader, size_t size) {
    /* Never NULL, so that even an empty result can be given to memcpy(). */
    if (!can_read(reader, size) || size == 0)
        return (vx_bytes){(const uint8_t *)"", 0};
    reader->at += size;
    return (vx_bytes){reader->data + reader->at - size, size};
}

vx_bytes vx_read_blob(vx_reader *reader, size_t max_size) {
    return vx_read_raw(reader, vx_read_varint(reader, max_size));
}

void vx_read_string(vx_reader *reader, char *text, size_t capacity) {
    VX_ASSERT(capacity > 0);
    vx_bytes bytes = vx_read_blob(reader, capacity - 1);
    if (memchr(bytes.data, 0, bytes.size))
        vx_reader_reject(reader, "text holds a NUL");
    else if (!vx_text_is_utf8((const char *)bytes.data, bytes.size))
        vx_reader_reject(reader, "text is not UTF-8");
    size_t size = reader->failure ? 0 : bytes.size;
    memcpy(text, bytes.data, size);
    text[size] = '\0';
}
