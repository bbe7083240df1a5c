/* The types of item. docs/modding/items.md says what each member means. */
#pragma once

#include "world/blocks/block.h"

enum {
    VX_MAX_ITEM_TYPES = 2 * VX_MAX_BLOCK_TYPES, /* with those of missing mods */
    VX_DEFAULT_STACK = 99,
    VX_MAX_STACK = 9999,
    VX_MAX_ITEM_USES = 1000000,
    VX_MAX_ITEM_TAGS = 2 * VX_MAX_BLOCK_TAGS, /* with those of its block */
    VX_MAX_TOOL_SPEEDS = 32,
    VX_MAX_ITEM_NAME = 100, /* these three are in bytes */
    VX_MAX_ITEM_DESCRIPTION = 500,
    VX_MAX_ITEM_PROPERTIES = 4096,
};

typedef struct vx_tool_speed {
    vx_id tag; /* of blocks */
    float speed;
} vx_tool_speed;

/* Its address stands for its identifier for as long as the table lasts. A reload changes the rest.
 */
typedef struct vx_item_type {
    vx_id id;
    bool missing;             /* no loaded mod defines it; it then has only a name and a size */
    char *name, *description; /* never NULL */
    char text_mod[VX_NAMESPACE_SIZE]; /* whose translations apply to those two */
    vx_id icon; /* a texture; if empty, it is drawn as the block that it places */
    uint32_t stack_size;
    uint16_t places; /* a block type's number, or VX_AIR for none */
    VX_ARRAY(vx_id) tags;
    uint32_t uses; /* 0 if it does not wear */
    bool is_tool;
    VX_ARRAY(vx_tool_speed) speeds;
    int32_t level;
    float damage;                   /* of a hit with it; 0 for that of a bare hand */
    char *properties;               /* a JSON object for scripts, or NULL */
    const vx_rename_table *renames; /* the table's, by which a filter may name it */
} vx_item_type;

/* All zeroes is an empty one. */
typedef struct vx_item_types {
    VX_ARRAY(vx_item_type *) all; /* it only grows */
    vx_map by_id;
    uint32_t revision; /* grows when the definitions are replaced */
    /* Not owned, and may be NULL. Set it before the first type is added. Every function here takes
     * an old name for the new one. */
    const vx_rename_table *renames;
} vx_item_types;

void vx_item_types_free(vx_item_types *types);

/* The type of that identifier, which is added as a missing one if it is new. NULL at the limit. */
vx_item_type *vx_item_types_reserve(vx_item_types *types, const vx_id *id);
/* Makes every type a missing one. */
void vx_item_types_forget(vx_item_types *types);
/* Replaces all definitions with those of `next`, which can only be freed afterwards. */
void vx_item_types_take(vx_item_types *types, vx_item_types *next);
/* Makes it a defined type that has nothing but the defaults. */
void vx_item_type_reset(vx_item_type *type);

/* By its full identifier. It may be a missing one. NULL if the table lacks it. */
const vx_item_type *vx_item_types_look_up(const vx_item_types *types, const char *id);
/* Likewise, but NULL unless it is defined. */
const vx_item_type *vx_item_type_named(const vx_item_types *types, const char *id);
/* For identifiers as people type them: the message names the nearest. A bare one is the base
 * game's, or else that of the only mod that has it. */
vx_err vx_item_types_find(const vx_item_types *types, const char *id, const vx_item_type **type);

bool vx_item_has_tag(const vx_item_type *type, const vx_id *tag);
/* Its best speed for the block's tags, and at least 1. `type` may be NULL, for a bare hand. */
float vx_item_speed(const vx_item_type *type, const vx_block_type *block);

/* One type, or all with a tag. An empty identifier matches nothing. */
typedef struct vx_item_filter {
    vx_id id;
    bool is_tag;
} vx_item_filter;

/* "ID" or "#TAG". */
vx_err vx_item_filter_parse(const char *text, const char *default_namespace,
                            vx_item_filter *filter);
enum { VX_ITEM_FILTER_SIZE = VX_ID_SIZE + 1 };
/* The reverse. Returns `text`. */
char *vx_item_filter_text(const vx_item_filter *filter, char text[VX_ITEM_FILTER_SIZE]);
bool vx_item_filter_matches(const vx_item_filter *filter, const vx_item_type *type);
