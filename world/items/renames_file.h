/* renames.json, which docs/modding/blocks.md describes. */
#pragma once

#include "core/resource.h"
#include "world/items/item_types.h"

/* Defines the block types of `mods`, or only those of the mod `only`, and adds the renames that all
 * of them declare to those that the table remembers. After a failure the table can only be freed.
 */
vx_err vx_block_types_load_mods(vx_block_types *types, vx_resources *resources,
                                const char *const *mods, size_t mod_count, const char *only);

/* Whether a running server can take the renames of `next`. It cannot if they change the meaning of
 * a name that it has met, since loaded chunks, inventories and undo steps may hold that. */
vx_err vx_renames_check_reload(const vx_block_types *blocks, const vx_item_types *items,
                               const vx_renames *next);
