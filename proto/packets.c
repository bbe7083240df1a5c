#include "proto/packets.h"

#include "core/lanes.h"
#include "core/text.h"

#include "proto/transport.h"

vx_direction vx_direction_of(vx_vec3 vector) {
    /* Half of all unit vectors come out a little too long, and round to the same anyway. */
    if (vx_v3_dot(vector, vector) > 1.0001f)
        vector = vx_v3_unit(vector);
    const vx_f4 scaled = vx_f4_of(vector) * 127;
    const vx_i4 rounded = vx_f4_to_i4(scaled + (vx_i4_to_f4(scaled < 0) + 0.5f));
    return (vx_direction){{(int8_t)rounded[0], (int8_t)rounded[1], (int8_t)rounded[2]}};
}

vx_vec3 vx_direction_vector(vx_direction direction) {
    return vx_v3((float)direction.v[0] / 127, (float)direction.v[1] / 127,
                 (float)direction.v[2] / 127);
}

static int64_t within(vx_reader *reader, int64_t value, int64_t min, int64_t max) {
    if (value < min || value > max)
        vx_reader_reject(reader, "the value is out of range");
    return value;
}

#define WRITE_U8 vx_write_u8
#define WRITE_BOOL vx_write_bool
#define WRITE_U32 vx_write_varint
#define WRITE_U64 vx_write_varint
#define WRITE_I32 vx_write_svarint
#define WRITE_BITS vx_write_u64
#define WRITE_F32 vx_write_f32
#define WRITE_VEC3 vx_write_vec3
#define WRITE_IVEC3 vx_write_ivec3
#define WRITE_DIRECTION(writer, value) vx_write_raw(writer, (value).v, 3)
#define WRITE_TEXT vx_write_string
#define WRITE_LAST_TEXT(writer, text) ((text)[0] ? vx_write_string(writer, text) : (void)0)
#define WRITE_BLOB vx_write_blob

#define WRITE_FIELD(type, name, max, help) WRITE_##type(writer, packet->name);
#define WRITER(NAME, name, ...)                                                 \
    void vx_write_##name(vx_writer *writer, const vx_##name##_packet *packet) { \
        vx_write_varint(writer, VX_PACKET_##NAME);                              \
        size_t begun = vx_write_begin_blob(writer);                             \
        VX_FIELDS_##NAME(WRITE_FIELD) vx_write_end_blob(writer, begun);         \
    }
VX_PACKETS(WRITER)

#define READ_U8(to, max) ((to) = (uint8_t)within(reader, vx_read_u8(reader), 0, max))
#define READ_BOOL(to, max) ((to) = vx_read_bool(reader))
#define READ_U32(to, max) ((to) = (uint32_t)vx_read_varint(reader, max))
#define READ_U64(to, max) ((to) = vx_read_varint(reader, max))
#define READ_I32(to, max) \
    ((to) = (int32_t)within(reader, vx_read_svarint(reader), INT32_MIN, INT32_MAX))
#define READ_BITS(to, max) ((to) = vx_read_u64(reader))
#define READ_F32(to, max) ((to) = vx_read_f32(reader))
#define READ_VEC3(to, max) ((to) = vx_read_vec3(reader))
#define READ_IVEC3(to, max) ((to) = vx_read_ivec3(reader))
#define READ_DIRECTION(to, max) ((to) = vx_read_direction(reader))
#define READ_TEXT(to, max) vx_read_string(reader, to, sizeof(to))
#define READ_LAST_TEXT(to, max) (vx_reader_left(reader) ? READ_TEXT(to, max) : (void)((to)[0] = 0))
#define READ_BLOB(to, max) ((to) = vx_read_blob(reader, max))

/* Each reader returns the name of the field that failed, or NULL. */
#define READ_FIELD(type, name, max, help) \
    READ_##type(fields->name, max);       \
    if (reader->failure)                  \
        return #name;
#define READER(NAME, name, ...)                                            \
    static const char *read_##name(vx_reader *reader, vx_packet *packet) { \
        vx_##name##_packet *fields = &packet->name;                        \
        VX_FIELDS_##NAME(READ_FIELD) return NULL;                          \
    }
VX_PACKETS(READER)

typedef struct packet_rule {
    const char *name;
    vx_sender sender;
    unsigned channel;
    const char *(*read)(vx_reader *reader, vx_packet *packet);
} packet_rule;

#define RULE(NAME, name, number, sender, channel, help) \
    [number] = {#name, VX_FROM_##sender, VX_CHANNEL_##channel, read_##name},
static const packet_rule rules[VX_PACKET_KINDS] = {VX_PACKETS(RULE)};

const char *vx_packet_name(vx_packet_kind kind) {
    return rules[kind].name;
}

vx_err vx_read_packet(vx_reader *message, vx_sender sender, unsigned channel, vx_packet *packet) {
    size_t start = message->at;
    uint64_t kind = vx_read_varint(message, UINT32_MAX);
    vx_reader fields = vx_reader_of(vx_read_blob(message, SIZE_MAX));
    VX_TRY(vx_context(vx_reader_check(message), "packet of kind %u", (unsigned)kind));
    if (kind >= VX_PACKET_KINDS || !rules[kind].name)
        return vx_fail(VX_ERR_NOT_FOUND, "packet of unknown kind %u", (unsigned)kind);

    const packet_rule *rule = &rules[kind];
    if (rule->sender != sender)
        return vx_fail(VX_ERR_INVALID, "packet %s: only the other side sends it", rule->name);
    if (rule->channel != channel)
        return vx_fail(VX_ERR_INVALID, "packet %s: it belongs on channel %u, not %u", rule->name,
                       rule->channel, channel);
    packet->kind = (vx_packet_kind)kind;
    packet->size = message->at - start;
    const char *failed = rule->read(&fields, packet);
    if (!failed)
        return VX_OK;
    return vx_context(vx_reader_check(&fields), "packet %s, field %s", rule->name, failed);
}

const char *const vx_hud_anchor_names[] = {"top-left",    "top",    "top-right",    "centre",
                                           "bottom-left", "bottom", "bottom-right", NULL};

bool vx_message_is_text(vx_bytes data) {
    return data.size == 0 || (!memchr(data.data, 0, data.size) &&
                              vx_text_is_utf8((const char *)data.data, data.size));
}
