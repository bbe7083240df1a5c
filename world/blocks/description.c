/* A block type as a client is told of it. Readers skip whatever follows the fields they know. */
#include "world/blocks/block.h"

enum {
    KNOWN_FLAGS = VX_BLOCK_SOLID | VX_BLOCK_OPAQUE | VX_BLOCK_REPLACEABLE | VX_BLOCK_PLACEABLE |
                  VX_BLOCK_REMOVABLE | VX_BLOCK_FULL_CUBE | VX_BLOCK_MISSING | VX_BLOCK_USABLE
};

static void write_ids(vx_writer *writer, const vx_id *ids, size_t count) {
    for (size_t i = 0; i < count; i++)
        vx_write_string(writer, ids[i].text);
}

void vx_block_type_write(vx_writer *writer, const vx_block_type *type) {
    const vx_shape *shape = &type->shapes[0];
    vx_write_string(writer, type->id.text);
    vx_write_varint(writer, type->flags);
    vx_write_u8(writer, type->light_emitted);
    vx_write_u8(writer, type->light_blocked);
    vx_write_varint(writer, shape->count);
    for (int i = 0; i < shape->count; i++) {
        vx_write_raw(writer, shape->boxes[i].min, 3);
        vx_write_raw(writer, shape->boxes[i].max, 3);
    }
    write_ids(writer, type->textures, VX_SIDE_COUNT);
    write_ids(writer, type->sounds, VX_BLOCK_SOUNDS);
    vx_write_varint(writer, type->tags.count);
    write_ids(writer, type->tags.items, type->tags.count);
}

static void read_ids(vx_reader *reader, vx_id *ids, size_t count, bool may_be_empty) {
    for (size_t i = 0; i < count; i++) {
        char text[VX_ID_SIZE] = "";
        vx_read_string(reader, text, sizeof text);
        if (reader->failure || (may_be_empty && !text[0]))
            continue;
        if (vx_id_parse(text, NULL, &ids[i]))
            vx_reader_reject(reader, "an identifier is malformed");
    }
}

static void read_shape(vx_reader *reader, vx_shape *shape) {
    shape->count = (uint8_t)vx_read_varint(reader, VX_MAX_SHAPE_BOXES);
    for (int i = 0; i < shape->count && !reader->failure; i++) {
        for (int axis = 0; axis < 3; axis++)
            shape->boxes[i].min[axis] = vx_read_u8(reader);
        for (int axis = 0; axis < 3; axis++)
            shape->boxes[i].max[axis] = vx_read_u8(reader);
    }
}

static vx_err check_number(const vx_block_types *types, uint32_t number, const vx_id *id) {
    if (number > types->all.count)
        return vx_fail(VX_ERR_INVALID, "the next free number is %zu", types->all.count);
    if (number == types->all.count) {
        if (vx_map_get(&types->by_id, vx_key_string(id->text)))
            return vx_fail(VX_ERR_INVALID, "%s has another number already", id->text);
        return VX_OK;
    }
    const char *owner = types->all.items[number]->id.text;
    if (strcmp(owner, id->text) != 0)
        return vx_fail(VX_ERR_INVALID, "the number belongs to %s, not %s", owner, id->text);
    return VX_OK;
}

static vx_err read_type(vx_block_types *types, uint32_t number, vx_reader *reader) {
    vx_id tags[VX_MAX_BLOCK_TAGS];
    vx_block_type type = {.tags.items = tags};
    read_ids(reader, &type.id, 1, false);
    type.flags = (uint32_t)(vx_read_varint(reader, UINT64_MAX) & KNOWN_FLAGS);
    type.light_emitted = vx_read_u8(reader);
    type.light_blocked = vx_read_u8(reader);
    read_shape(reader, &type.shapes[0]);
    read_ids(reader, type.textures, VX_SIDE_COUNT, true);
    read_ids(reader, type.sounds, VX_BLOCK_SOUNDS, true);
    type.tags.count = vx_read_varint(reader, VX_MAX_BLOCK_TAGS);
    VX_TRY(vx_reader_check(reader));
    read_ids(reader, tags, type.tags.count, false);
    VX_TRY(vx_reader_check(reader));
    VX_TRY(check_number(types, number, &type.id));
    return vx_block_types_define(types, &type, NULL);
}

vx_err vx_block_types_read(vx_block_types *types, uint32_t number, vx_bytes description) {
    vx_reader reader = vx_reader_of(description);
    return vx_context(read_type(types, number, &reader), "block type %u", number);
}
