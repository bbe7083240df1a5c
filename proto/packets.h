/* A message is a run of packets. Each is its kind as a varint, then its fields as one blob, so a
 * reader can skip kinds and trailing fields that it does not know. */
#pragma once

#include "core/buffer.h"
#include "proto/packet_table.h"

enum {
    VX_PROTOCOL_REVISION = 4,
    VX_MAX_INVITE = 64,
    VX_MAX_NAME = 32, /* lengths of text are in bytes */
    VX_MAX_CHAT = 400,
    VX_MAX_NOTICE = 1000,
    VX_MAX_COMMAND = 1000,
    VX_MAX_WAITING_COMMANDS = 16, /* of one player */
    VX_MAX_REPLY_TEXT = 16384,
    VX_MAX_REPLY_JSON = 32768,
    VX_MAX_VIEW_DISTANCE = 14,
    VX_MAX_MISS_HASH_BYTES = 2048,
    VX_MAX_HANDLES = 2048,
    VX_STEPS_PER_SNAPSHOT = 2,
    VX_MAX_BATCHED_INPUTS = 32,
    VX_MAX_INPUT_RUN_BYTES = 8 * VX_MAX_BATCHED_INPUTS,
    VX_MAX_HUD_TEXTS = 64,
    VX_MAX_CUSTOM_TO_SERVER = 2048,
    VX_MAX_CUSTOM_TO_CLIENT = 16384,
    VX_CUSTOM_MESSAGES_PER_SECOND = 30, /* from a client */
    VX_CUSTOM_MESSAGE_BURST = 60,
    VX_TOUCHES_PER_SECOND = 5, /* hits and uses together */
    /* A client may put this many packets in a message, which leaves room for 32 inputs. */
    VX_MAX_PACKETS_PER_MESSAGE = 64,
    VX_MESSAGES_PER_SECOND = 1000,
    VX_REQUESTS_PER_SECOND = 200, /* packets on the reliable channels */
    VX_REQUEST_BURST = 600,
    VX_LOGIN_DEADLINE_MS = 10000, /* both are counted from the connect */
    VX_ARRIVAL_DEADLINE_MS = 60000,
};

/* X(NAME, bit, section of docs/clients/protocol.md, what a client with it does) */
/* clang-format off */
#define VX_FEATURES(X) \
    X(DELTAS, 0, "Deltas", "Sends `ack`, and gets snapshot entries with baselines") \
    X(PREDICTION, 1, "Prediction", "Gets `field`") \
    X(ANIMATION, 2, "Animation", "Gets `model`, and the animation part of snapshot entries") \
    X(CONTENT, 3, "Content", "Gets `content` and `type_table`, and may `fetch`") \
    X(CACHE, 4, "Cache", "Gets `cache_offer` and `cache_keep`, and must answer with `cache_miss`") \
    X(BATCHES, 5, "Batches", "Sends one `inputs` for each snapshot, in place of `input`") \
    X(COARSE, 6, "Coarse entries", "Gets coarse snapshot entries for most of a crowd") \
    X(ITEMS, 7, "Items", "Gets item types, recipes, inventories and its mode, and may move, craft and dig") \
    X(BLOCKS, 8, "Using blocks, and their texts", "Gets `block_text`, and may `use_block`") \
    X(UI, 9, "Interface", "Gets forms, HUD images and bars, particles, name tags and actions") \
    X(INFLUENCES, 10, "Prediction", "Gets `influence`") \
    X(WORLDS, 11, "Worlds", "Gets `world`, and must answer each move with `world_ack`") \
    X(TRANSFERS, 12, "Transfers", "Gets `member` and `transfer`, and logs in at the other server or answers `stay`") \
    X(NOTICES, 13, "Notices", "Gets a `chat` from the server about who joins and leaves")
/* clang-format on */

#define VX_FEATURE_BIT(NAME, bit, ...) VX_FEATURE_##NAME = 1 << (bit),
typedef enum vx_feature { VX_FEATURES(VX_FEATURE_BIT) } vx_feature;

enum { VX_BUTTON_JUMP = 1 << 0 };
enum { VX_SELF_GROUNDED = 1 << 0, VX_SELF_HELD = 1 << 1 };

/* By the `anchor` of `hud`. NULL ends it. */
extern const char *const vx_hud_anchor_names[];
/* Whether a custom message's data is UTF-8 without a NUL. */
bool vx_message_is_text(vx_bytes data);

/* A vector of length up to 1, in 127ths. */
typedef struct vx_direction {
    int8_t v[3];
} vx_direction;

vx_direction vx_direction_of(vx_vec3 vector);
/* What both sides hand to physics. */
vx_vec3 vx_direction_vector(vx_direction direction);

static inline vx_direction vx_read_direction(vx_reader *reader) {
    vx_direction direction;
    for (int axis = 0; axis < 3; axis++)
        direction.v[axis] = (int8_t)vx_read_u8(reader);
    return direction;
}

/* How each type of field is held. */
#define VX_WIRE_U8(name, max) uint8_t name
#define VX_WIRE_BOOL(name, max) bool name
#define VX_WIRE_U32(name, max) uint32_t name
#define VX_WIRE_U64(name, max) uint64_t name
#define VX_WIRE_I32(name, max) int32_t name
#define VX_WIRE_BITS(name, max) uint64_t name
#define VX_WIRE_F32(name, max) float name
#define VX_WIRE_VEC3(name, max) vx_vec3 name
#define VX_WIRE_IVEC3(name, max) vx_ivec3 name
#define VX_WIRE_DIRECTION(name, max) vx_direction name
#define VX_WIRE_TEXT(name, max) char name[(max) + 1]
#define VX_WIRE_LAST_TEXT VX_WIRE_TEXT        /* left out if it is empty, as by an older sender */
#define VX_WIRE_BLOB(name, max) vx_bytes name /* once read, it points into the message */

#define VX_PACKET_KIND(NAME, name, number, ...) VX_PACKET_##NAME = (number),
typedef enum vx_packet_kind { VX_PACKETS(VX_PACKET_KIND) VX_PACKET_KINDS = 128 } vx_packet_kind;

/* vx_login_packet, vx_input_packet and so on. */
#define VX_PACKET_MEMBER(type, name, max, help) VX_WIRE_##type(name, max);
#define VX_PACKET_STRUCT(NAME, name, ...)  \
    typedef struct vx_##name##_packet {    \
        VX_FIELDS_##NAME(VX_PACKET_MEMBER) \
    } vx_##name##_packet;
VX_PACKETS(VX_PACKET_STRUCT)

/* vx_write_login(writer, &login) and so on. They append one packet. */
#define VX_PACKET_WRITER(NAME, name, ...) \
    void vx_write_##name(vx_writer *writer, const vx_##name##_packet *packet);
VX_PACKETS(VX_PACKET_WRITER)

#define VX_PACKET_CHOICE(NAME, name, ...) vx_##name##_packet name;
typedef struct vx_packet {
    vx_packet_kind kind;
    size_t size; /* on the wire */
    union {
        VX_PACKETS(VX_PACKET_CHOICE)
    };
} vx_packet;

typedef enum vx_sender { VX_FROM_CLIENT, VX_FROM_SERVER } vx_sender;

const char *vx_packet_name(vx_packet_kind kind);

/* Reads the next packet of a message that `sender` sent on `channel`. The error names the packet,
 * the field and the cause. VX_ERR_NOT_FOUND is a well-formed packet of an unknown kind, which has
 * been skipped: a client reads on. */
vx_err vx_read_packet(vx_reader *message, vx_sender sender, unsigned channel, vx_packet *packet);
