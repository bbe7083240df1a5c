/* Every packet's fields, with an example that the real writer encodes. A packet that has no row in
 * `examples` gets arbitrary values, so a new one needs nothing here. */
#include "proto/packets.h"

#include <inttypes.h>

#include "core/number.h"
#include "core/text.h"
#include "regions.h"

/* clang-format off */
#define EXAMPLE(NAME, name, ...) \
    [VX_PACKET_##NAME] = &(const vx_packet){.kind = VX_PACKET_##NAME, .name = {__VA_ARGS__}}
#define SOUND_AT .chunk = {{0, -1, 2}}, .offset = {{32768, 0, 65536}}, .volume = 1, .pitch = 1, \
    .range = 32, .spatial = true
#define BYTES(text) {(const uint8_t *)(text), sizeof(text) - 1}
/* The SHA-256 of "abc". */
#define HASH BYTES("\xba\x78\x16\xbf\x8f\x01\xcf\xea\x41\x41\x40\xde\x5d\xae\x22\x23" \
                   "\xb0\x03\x61\xa3\x96\x17\x7a\x9c\xb4\x10\xff\x61\xf2\x00\x15\xad")
static const vx_packet *const examples[VX_PACKET_KINDS] = {
    EXAMPLE(LOGIN, login, .name = "ada", .view_distance = 2, .language = "de"),
    EXAMPLE(INPUT, input, .step = 1001, .move = {{90, 0, -90}}, .look = {{0, 0, -127}}, .buttons = 1),
    EXAMPLE(INPUTS, inputs, .step = 1004, .runs = BYTES("\x62\x5a\x00\xa6\x00\x00\x81\x80\x01")),
    EXAMPLE(PLACE, place, .request = 1, .at = {{3, -1, 70}}, .block = 65541),
    EXAMPLE(SAY, say, .text = "hi"),
    EXAMPLE(GOODBYE, goodbye, .cause = "full", .reason = "the server is full"),
    EXAMPLE(JOIN, join, .revision = VX_PROTOCOL_REVISION, .actor = 7, .tick = 1000, .name = "ada",
            .motd = "Hello", .reach = 8),
    EXAMPLE(BLOCK_TYPE, block_type, .number = 5),
    EXAMPLE(PHYSIQUE, physique, .after_step = 1000, .width = 0.6f, .height = 1.8f, .walk_speed = 5,
            .jump_speed = 7.25f, .step_height = 1, .steering = 12),
    EXAMPLE(VIEW, view, .centre = {{0, -1, 2}}, .distance = 8),
    EXAMPLE(CHUNK, chunk, .at = {{0, -1, 2}}),
    EXAMPLE(UNIFORM_CHUNKS, uniform_chunks, .first = {{0, -4, 4}}, .which = 0x10003, .block = 3),
    EXAMPLE(FIELD, field, .at = {{0, -1, 2}}, .after_step = 1000),
    EXAMPLE(VERDICT, verdict, .request = 1, .accepted = true),
    EXAMPLE(COMMAND, command, .number = 1, .line = "count"),
    EXAMPLE(COMMAND_REPLY, command_reply, .number = 1, .text = BYTES("2\n"), .json = BYTES("{\"count\":2}")),
    EXAMPLE(CHAT, chat, .sender = "ada", .text = "hi"),
    EXAMPLE(HUD, hud, .id = "m:score", .text = "3 : 1", .anchor = 1, .colour = 0xffd068),
    EXAMPLE(FORM, form, .form = 7, .title = "Sign", .count = 2),
    EXAMPLE(FORM_ELEMENT, form_element, .form = 7, .kind = 2, .name = "words", .text = BYTES("hi"),
            .max = 100, .size = 4),
    EXAMPLE(FORM_ANSWER, form_answer, .request = 1, .form = 7, .button = 1, .values = BYTES("\0\2ho")),
    EXAMPLE(HUD_GRAPHIC, hud_graphic, .id = "m:food", .kind = 2, .anchor = 5, .amount = 0.5f,
            .colour = 0xffd068),
    EXAMPLE(PARTICLES, particles, .chunk = {{0, -1, 2}}, .offset = {{32768, 0, 65536}}, .count = 8,
            .colour = 0xffd068, .size = 0.125f, .speed = 1, .seconds = 1),
    EXAMPLE(ACTION, action, .id = "m:map", .label = "Map", .key = "m"),
    EXAMPLE(CLIENT_MESSAGE, client_message, .request = 1, .channel = "m:shop", .data = BYTES("buy")),
    EXAMPLE(SERVER_MESSAGE, server_message, .channel = "m:shop", .data = BYTES("sold")),
    EXAMPLE(ACTOR_ENTER, actor_enter, .handle = 4, .id = 9, .class_id = "base:player", .name = "bo",
            .width = 0.6f, .height = 1.8f, .tick = 1000),
    EXAMPLE(PROPERTY, property, .actor = 7, .component = "base:health", .name = "max_health"),
    EXAMPLE(MODEL, model, .number = 1, .id = "base:walker",
            .states = BYTES("\4idle\4walk")),
    EXAMPLE(SELF, self, .step = 1001, .lead = 2, .chunk = {{0, -1, 2}},
            .offset = {{32768, 0, 65536}}, .velocity = {{5, 0, 0}}, .up = 2, .flags = 1),
    EXAMPLE(SNAPSHOT, snapshot, .number = 1, .tick = 1002),
    EXAMPLE(SOUND, sound, .id = "m:hum", SOUND_AT, .handle = 3, .loop = true, .skip_ms = 250),
    EXAMPLE(MINOR_SOUND, minor_sound, .id = "m:step", .actor = 9, SOUND_AT),
    EXAMPLE(FETCH, fetch, .hashes = HASH),
    EXAMPLE(INVITE, invite, .code = "3f9a0c1de2b4a5968778695a"),
    EXAMPLE(HELD_TYPES, held_types, .hash = HASH),
    EXAMPLE(CONTENT, content, .id = "m:top", .size = 3, .hash = HASH),
    EXAMPLE(PIECE, piece, .hash = HASH, .data = BYTES("abc")),
    EXAMPLE(TYPE_TABLE, type_table, .hash = HASH),
    EXAMPLE(CACHE_OFFER, cache_offer, .radius = 2),
    EXAMPLE(CACHE_MISS, cache_miss, .centre = {{0, -1, 2}}, .radius = 2, .marks = BYTES("\x55\x04")),
    EXAMPLE(CACHE_KEEP, cache_keep, .centre = {{0, -1, 2}}, .radius = 2, .marks = BYTES("\x08")),
};
/* clang-format on */

static void (*const example_blobs[VX_PACKET_KINDS])(vx_writer *blob) = {
    [VX_PACKET_CACHE_OFFER] = vx_doc_sample_offer,
    [VX_PACKET_BLOCK_TYPE] = vx_doc_sample_block_type,
    [VX_PACKET_CHUNK] = vx_doc_sample_chunk,
    [VX_PACKET_FIELD] = vx_doc_sample_cell,
    [VX_PACKET_PROPERTY] = vx_doc_sample_value,
    [VX_PACKET_ACTOR_ENTER] = vx_doc_sample_entry,
    [VX_PACKET_SNAPSHOT] = vx_doc_sample_entry,
};

/* An arbitrary value of each type. */
#define ANY_U8(to, max) ((to) = (uint8_t)((max) % 7))
#define ANY_BOOL(to, max) ((to) = true)
#define ANY_U32(to, max) ((to) = (uint32_t)((max) > 300 ? 300 : 1))
#define ANY_U64 ANY_U32
#define ANY_I32(to, max) ((to) = -2)
#define ANY_BITS(to, max) ((to) = 0x0102030405060708)
#define ANY_F32(to, max) ((to) = 1.5f)
#define ANY_VEC3(to, max) ((to) = vx_v3(1, -2, 0.5f))
#define ANY_IVEC3(to, max) ((to) = vx_i3(3, -1, 70))
#define ANY_DIRECTION(to, max) ((to) = (vx_direction){{0, -127, 0}})
#define ANY_TEXT(to, max) vx_text_copy(to, sizeof(to), "m:a")
#define ANY_LAST_TEXT ANY_TEXT
#define ANY_BLOB(to, max) ((to) = (vx_bytes){0})

#define ANY_FIELD(type, name, max, help) ANY_##type(fields->name, max);
#define FILLER(NAME, name, ...)                     \
    static void fill_##name(vx_packet *packet) {    \
        vx_##name##_packet *fields = &packet->name; \
        VX_FIELDS_##NAME(ANY_FIELD)                 \
    }
VX_PACKETS(FILLER)

typedef struct row {
    vx_writer *out;
    vx_bytes blob; /* the example's, if it has one that an encoder makes */
    const char *name, *help;
    uint64_t max;
} row;

/* `example` is freed. A `unit` of NULL means that the type alone limits the field. */
static void print_row(const row *field, const char *type, const char *unit, char *example) {
    vx_doc_print(field->out, "| `%s` | %s | ", field->name, type);
    if (unit && field->max == UINT32_MAX)
        vx_doc_print(field->out, "2³² − 1");
    else if (unit && field->max == INT64_MAX)
        vx_doc_print(field->out, "2⁶³ − 1");
    else if (unit)
        vx_doc_print(field->out, "%" PRIu64 "%s", field->max, unit);
    vx_doc_print(field->out, " | ");
    vx_doc_cell(field->out, field->help);
    vx_doc_print(field->out, " | %s |\n", example);
    free(example);
}

static void print_blob(const row *field, vx_bytes *value) {
    if (field->blob.size)
        *value = field->blob;
    vx_writer hex = {0};
    vx_doc_hex(&hex, *value);
    print_row(field, "blob", " bytes",
              hex.size ? vx_format("`%.*s`", (int)hex.size, (const char *)hex.data)
                       : vx_format("empty"));
    vx_writer_free(&hex);
}

#define TRIPLE(format, value) \
    vx_format(format ", " format ", " format, (value).v[0], (value).v[1], (value).v[2])
#define SHOW_U8(field, value) print_row(field, "u8", "", vx_format("%u", value))
#define SHOW_BOOL(field, value) print_row(field, "bool", NULL, vx_format("%d", value))
#define SHOW_U32(field, value) \
    print_row(field, "varint", "", vx_format("%" PRIu64, (uint64_t)(value)))
#define SHOW_U64 SHOW_U32
#define SHOW_I32(field, value) print_row(field, "svarint", NULL, vx_format("%d", value))
#define SHOW_BITS(field, value) print_row(field, "u64", NULL, vx_format("0x%" PRIx64, value))
#define SHOW_F32(field, value) print_row(field, "f32", NULL, vx_copy_string(VX_NUMBER(value)))
#define SHOW_VEC3(field, value) \
    print_row(                  \
        field, "vec3", NULL,    \
        vx_format("%s, %s, %s", VX_NUMBER((value).x), VX_NUMBER((value).y), VX_NUMBER((value).z)))
#define SHOW_IVEC3(field, value) print_row(field, "ivec3", NULL, TRIPLE("%d", value))
#define SHOW_DIRECTION(field, value) print_row(field, "direction", NULL, TRIPLE("%d", value))
#define SHOW_TEXT(field, value) print_row(field, "string", " bytes", vx_format("\"%s\"", value))
#define SHOW_LAST_TEXT SHOW_TEXT
#define SHOW_BLOB(field, value) print_blob(field, &(value))

#define SHOW_FIELD(type, name, max, help) \
    SHOW_##type((&(row){out, blob, #name, help, max}), fields->name);
#define SHOWER(NAME, name, ...)                                                                  \
    static void show_##name(vx_writer *out, vx_packet *packet, vx_bytes blob, vx_writer *wire) { \
        vx_##name##_packet *fields = &packet->name;                                              \
        VX_FIELDS_##NAME(SHOW_FIELD) vx_write_##name(wire, fields);                              \
    }
VX_PACKETS(SHOWER)

typedef struct description {
    const char *name, *sender, *channel, *help;
    void (*fill)(vx_packet *packet);
    void (*show)(vx_writer *out, vx_packet *packet, vx_bytes blob, vx_writer *wire);
} description;

#define WORD_CLIENT "client"
#define WORD_SERVER "server"
#define WORD_MAIN "main"
#define WORD_STATE "state"
#define WORD_BULK "bulk"
#define DESCRIBE(NAME, name, number, sender, channel, help) \
    [number] = {#name, WORD_##sender, WORD_##channel, help, fill_##name, show_##name},
static const description descriptions[VX_PACKET_KINDS] = {VX_PACKETS(DESCRIBE)};

void vx_doc_packet_list(vx_writer *out) {
    vx_doc_print(out, "| Kind | Packet | From | Channel |\n| --- | --- | --- | --- |\n");
    for (int kind = 0; kind < VX_PACKET_KINDS; kind++) {
        const description *about = &descriptions[kind];
        if (about->name)
            vx_doc_print(out, "| %d | [`%s`](#%d-%s) | %s | %s |\n", kind, about->name, kind,
                         about->name, about->sender, about->channel);
    }
}

static void print_packet(vx_writer *out, int kind) {
    const description *about = &descriptions[kind];
    vx_packet packet = {0};
    if (examples[kind])
        packet = *examples[kind];
    else
        about->fill(&packet);
    vx_writer blob = {0}, wire = {0};
    if (example_blobs[kind])
        example_blobs[kind](&blob);
    vx_doc_print(
        out,
        "### %d `%s`\n\nFrom the %s, on %s. %s\n\n"
        "| Field | Type | At most | Meaning | Example |\n| --- | --- | --- | --- | --- |\n",
        kind, about->name, about->sender, about->channel, about->help);
    about->show(out, &packet, vx_writer_bytes(&blob), &wire);
    vx_doc_print(out, "\nExample: `");
    vx_doc_hex(out, vx_writer_bytes(&wire));
    vx_doc_print(out, "`\n");
    vx_writer_free(&blob);
    vx_writer_free(&wire);
}

void vx_doc_packets(vx_writer *out) {
    size_t start = out->size;
    for (int kind = 0; kind < VX_PACKET_KINDS; kind++) {
        if (!descriptions[kind].name)
            continue;
        if (out->size > start)
            vx_doc_print(out, "\n");
        print_packet(out, kind);
    }
}
