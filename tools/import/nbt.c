#include "import/nbt.h"

#include "import/readers.h"

/* Of a number, or of an array's item. */
static const uint8_t widths[] = {[VX_NBT_BYTE] = 1,  [VX_NBT_SHORT] = 2, [VX_NBT_INT] = 4,
                                 [VX_NBT_LONG] = 8,  [VX_NBT_FLOAT] = 4, [VX_NBT_DOUBLE] = 8,
                                 [VX_NBT_BYTES] = 1, [VX_NBT_INTS] = 4,  [VX_NBT_LONGS] = 8};

static vx_nbt_type read_type(vx_reader *reader) {
    const uint8_t type = vx_read_u8(reader);
    if (type > VX_NBT_LONGS)
        vx_reader_reject(reader, "an NBT tag has an unknown type");
    return reader->failure ? VX_NBT_END : (vx_nbt_type)type;
}

static vx_bytes read_string(vx_reader *reader) {
    return vx_read_raw(reader, vx_read_big_u16(reader));
}

static vx_nbt_cursor open_container(vx_nbt_type type, vx_reader payload) {
    vx_nbt_cursor cursor = {.reader = payload, .container = type};
    if (type == VX_NBT_LIST) {
        cursor.item = read_type(&cursor.reader);
        const uint32_t count = vx_read_big_u32(&cursor.reader);
        cursor.left = cursor.item == VX_NBT_END || count > INT32_MAX ? 0 : count;
    }
    return cursor;
}

/* Leaves the cursor at the child's payload. */
static bool enter_child(vx_nbt_cursor *cursor, vx_nbt *child) {
    *child = (vx_nbt){0};
    if (cursor->container == VX_NBT_COMPOUND) {
        child->type = read_type(&cursor->reader);
        if (child->type)
            child->name = read_string(&cursor->reader);
    } else if (cursor->left) {
        cursor->left--;
        child->type = cursor->item;
    }
    child->payload = cursor->reader;
    return child->type && !cursor->reader.failure;
}

static vx_err skip(vx_reader *reader, vx_nbt_type type, int depth, size_t *tags) {
    if (++*tags > VX_NBT_MAX_TAGS)
        return vx_fail(VX_ERR_LIMIT, "at byte %zu: there are more NBT tags than the limit of %d",
                       reader->at, VX_NBT_MAX_TAGS);
    if (type == VX_NBT_LIST || type == VX_NBT_COMPOUND) {
        if (depth == VX_NBT_MAX_DEPTH)
            return vx_fail(VX_ERR_LIMIT, "at byte %zu: NBT is nested deeper than the limit of %d",
                           reader->at, VX_NBT_MAX_DEPTH);
        vx_nbt_cursor cursor = open_container(type, *reader);
        for (vx_nbt child; enter_child(&cursor, &child);)
            VX_TRY(skip(&cursor.reader, child.type, depth + 1, tags));
        *reader = cursor.reader;
    } else if (type == VX_NBT_STRING) {
        read_string(reader);
    } else {
        const uint64_t count = type < VX_NBT_BYTES ? 1 : vx_read_big_u32(reader);
        vx_read_raw(reader, (size_t)VX_MIN(count * widths[type], (uint64_t)reader->size + 1));
    }
    return vx_reader_check(reader);
}

vx_err vx_nbt_parse(vx_bytes document, vx_nbt *root) {
    vx_nbt_cursor cursor = open_container(VX_NBT_COMPOUND, vx_reader_of(document));
    enter_child(&cursor, root);
    return skip(&cursor.reader, root->type, 0, &(size_t){0});
}

vx_nbt_cursor vx_nbt_children(const vx_nbt *tag) {
    return open_container(tag->type, tag->payload);
}

bool vx_nbt_next(vx_nbt_cursor *cursor, vx_nbt *child) {
    if (!enter_child(cursor, child))
        return false;
    VX_ASSERT(skip(&cursor->reader, child->type, 0, &(size_t){0}) == VX_OK);
    return true;
}

size_t vx_nbt_count(const vx_nbt *tag) {
    size_t count = 0;
    vx_nbt_cursor cursor = vx_nbt_children(tag);
    for (vx_nbt child; vx_nbt_next(&cursor, &child);)
        count++;
    return count;
}

vx_nbt vx_nbt_member(const vx_nbt *compound, const char *name) {
    vx_nbt_cursor cursor = vx_nbt_children(compound);
    for (vx_nbt child; compound->type == VX_NBT_COMPOUND && vx_nbt_next(&cursor, &child);)
        if (vx_bytes_are(child.name, name))
            return child;
    return (vx_nbt){0};
}

bool vx_nbt_unsigned(const vx_nbt *tag, uint32_t *value) {
    if (tag->type < VX_NBT_BYTE || tag->type > VX_NBT_INT)
        return false;
    vx_reader reader = tag->payload;
    *value = 0;
    for (int i = 0; i < widths[tag->type]; i++)
        *value = *value << 8 | vx_read_u8(&reader);
    return true;
}
