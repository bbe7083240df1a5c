/* Named Binary Tags, big-endian. A document is checked once, and then read in place. */
#pragma once

#include "core/buffer.h"

enum { VX_NBT_MAX_DEPTH = 512, VX_NBT_MAX_TAGS = 1 << 22 };

typedef enum vx_nbt_type {
    VX_NBT_END, /* also a tag that is absent */
    VX_NBT_BYTE,
    VX_NBT_SHORT,
    VX_NBT_INT,
    VX_NBT_LONG,
    VX_NBT_FLOAT,
    VX_NBT_DOUBLE,
    VX_NBT_BYTES,
    VX_NBT_STRING,
    VX_NBT_LIST,
    VX_NBT_COMPOUND,
    VX_NBT_INTS,
    VX_NBT_LONGS,
} vx_nbt_type;

typedef struct vx_nbt {
    vx_nbt_type type;
    vx_bytes name;
    vx_reader payload; /* over the whole document, so that `at` is an offset for messages */
} vx_nbt;

typedef struct vx_nbt_cursor {
    vx_reader reader;
    vx_nbt_type container, item;
    uint32_t left; /* of a list */
} vx_nbt_cursor;

vx_err vx_nbt_parse(vx_bytes document, vx_nbt *root);

/* These walk a compound or a list. Any other tag has no children. */
vx_nbt_cursor vx_nbt_children(const vx_nbt *tag);
bool vx_nbt_next(vx_nbt_cursor *cursor, vx_nbt *child);
size_t vx_nbt_count(const vx_nbt *tag);
vx_nbt vx_nbt_member(const vx_nbt *compound, const char *name);

/* False unless it is a byte, a short or an int. They are read as unsigned. */
bool vx_nbt_unsigned(const vx_nbt *tag, uint32_t *value);
