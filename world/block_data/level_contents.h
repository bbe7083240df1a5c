/* What the blocks of a level file hold: the list "contents" of its "blocks". */
#pragma once

#include "world/block_data/block_data.h"
#include "world/block_data/copy_json.h"
#include "world/items/item_types.h"

typedef struct vx_block_contents {
    vx_ivec3 within; /* from the box's lowest corner */
    vx_writer copy;
} vx_block_contents;

/* All zeroes is empty. */
typedef struct vx_level_contents {
    VX_ARRAY(vx_block_contents) blocks;
    vx_map listed;       /* once it is parsed: the set of their places */
    vx_item_nodes items; /* likewise */
    vx_renames renames;  /* a copy, for a worker that formats what was taken */
} vx_level_contents;

/* The box's chunks must be loaded. It fails for more than a file can hold. */
vx_err vx_level_contents_take(vx_level_contents *contents, vx_block_data *data, vx_ivec3 low,
                              vx_ivec3 size);
/* Any thread. Writes a comma and the member, unless there is nothing. */
void vx_level_contents_format(const vx_level_contents *contents, vx_writer *text);

/* Any thread. `blocks` is the file's member of that name, and must outlive the contents. */
vx_err vx_level_contents_parse(vx_level_contents *contents, const vx_json *blocks, vx_ivec3 size);
/* Refuses an item that the world has never had. */
vx_err vx_level_contents_check_items(const vx_level_contents *contents, const vx_item_types *types);
void vx_level_contents_free(vx_level_contents *contents);
