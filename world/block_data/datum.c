#include "world/block_data/datum.h"

#include "core/text.h"

enum { INDEX_END = VX_CHUNK_KEY_SIZE + 2, NAME_START = INDEX_END + 1, MAX_COLOUR = 0xffffff };

const char *const vx_face_names[VX_SIDE_COUNT + 1] = {"+x", "-x", "+y", "-y", "+z", "-z", NULL};

vx_side vx_face_named(const char *name) {
    vx_side side = 0;
    while (side < VX_SIDE_COUNT && strcmp(vx_face_names[side], name) != 0)
        side++;
    return side;
}

vx_datum_key vx_datum_key_of(const vx_datum *datum) {
    const unsigned index = vx_block_index(datum->at);
    vx_datum_key key = {.size = NAME_START + strlen(datum->name)};
    memcpy(key.data, vx_chunk_key(vx_chunk_of_block(datum->at)).data, VX_CHUNK_KEY_SIZE);
    key.data[INDEX_END - 2] = (uint8_t)(index >> 8);
    key.data[INDEX_END - 1] = (uint8_t)index;
    key.data[INDEX_END] = datum->kind;
    memcpy(key.data + NAME_START, datum->name, key.size - NAME_START);
    return key;
}

static bool is_name(unsigned kind, const char *name) {
    return kind == VX_DATUM_TEXT ? vx_face_named(name) < VX_SIDE_COUNT
                                 : name[0] && vx_text_is_printable(name);
}

bool vx_datum_read_key(vx_bytes key, vx_datum *datum) {
    vx_ivec3 chunk;
    uint64_t index;
    if (key.size <= NAME_START || key.size - NAME_START >= sizeof datum->name ||
        !vx_key_chunk(key, &chunk) || !vx_key_part(key, VX_CHUNK_KEY_SIZE, INDEX_END, &index) ||
        index >= VX_CHUNK_VOLUME)
        return false;
    *datum =
        (vx_datum){.at = vx_block_at_index(chunk, (unsigned)index), .kind = key.data[INDEX_END]};
    memcpy(datum->name, key.data + NAME_START, key.size - NAME_START);
    return strlen(datum->name) == key.size - NAME_START && is_name(datum->kind, datum->name);
}

static vx_face_text read_face_text(vx_reader *reader) {
    vx_face_text text = {.colour = (uint32_t)vx_read_varint(reader, MAX_COLOUR)};
    vx_read_string(reader, text.text, sizeof text.text);
    return text;
}

vx_err vx_datum_check(unsigned kind, vx_bytes value) {
    vx_reader reader = vx_reader_of(value);
    if (kind == VX_DATUM_VALUE && !vx_read_blob(&reader, VX_MAX_BLOCK_VALUE).size)
        vx_reader_reject(&reader, "the value is empty");
    if (kind == VX_DATUM_TEXT && !read_face_text(&reader).text[0])
        vx_reader_reject(&reader, "the text is empty");
    if (kind == VX_DATUM_TIMER)
        vx_read_varint(&reader, 2 * VX_MAX_STORED_COUNT);
    return vx_reader_check(&reader);
}

char *vx_datum_describe(const vx_datum *datum) {
    static const char *const kinds[] = {"entry", "data", "text", "timer", "inventory", "spill"};
    return vx_format("the %s \"%s\" of block %d %d %d",
                     kinds[datum->kind < VX_COUNT(kinds) ? datum->kind : 0], datum->name,
                     datum->at.x, datum->at.y, datum->at.z);
}

void vx_write_face_text(vx_writer *value, const vx_face_text *text) {
    vx_write_varint(value, text->colour);
    vx_write_string(value, text->text);
}

vx_bytes vx_datum_stored_text(vx_bytes value) {
    vx_reader reader = vx_reader_of(value);
    return vx_read_blob(&reader, VX_MAX_BLOCK_VALUE);
}

vx_face_text vx_datum_face_text(vx_bytes value) {
    vx_reader reader = vx_reader_of(value);
    return read_face_text(&reader);
}

uint64_t vx_datum_due(vx_bytes value) {
    vx_reader reader = vx_reader_of(value);
    return vx_read_varint(&reader, UINT64_MAX);
}

void vx_copy_add(vx_writer *copy, unsigned kind, const char *name, vx_bytes value) {
    vx_write_u8(copy, (uint8_t)kind);
    vx_write_string(copy, name);
    vx_write_blob(copy, value);
}

bool vx_copy_next(vx_reader *copy, vx_copied_datum *datum) {
    if (copy->failure || !vx_reader_left(copy))
        return false;
    datum->kind = vx_read_u8(copy);
    vx_read_string(copy, datum->name, sizeof datum->name);
    datum->value = vx_read_blob(copy, copy->size);
    return !copy->failure && is_name(datum->kind, datum->name) &&
           vx_datum_check(datum->kind, datum->value) == VX_OK;
}

vx_bytes vx_copy_find(vx_bytes copy, vx_datum_kind kind, const char *name) {
    vx_copied_datum datum;
    for (vx_reader reader = vx_reader_of(copy); vx_copy_next(&reader, &datum);)
        if (datum.kind == kind && strcmp(datum.name, name) == 0)
            return datum.value;
    return (vx_bytes){0};
}
