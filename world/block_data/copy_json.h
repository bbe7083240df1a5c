/* A copy of what a block holds as JSON, for level files and for admins. See docs/modding/levels.md.
 * Any thread. */
#pragma once

#include "core/json.h"
#include "world/block_data/datum.h"
#include "world/blocks/renames.h"

enum { VX_MAX_COPIED_NAMES = 256 }; /* of each kind, on one block */

/* Adds a member to `object` for each kind that the copy has. */
void vx_copy_to_json(vx_bytes copy, const vx_rename_table *item_renames, json_t *object);

/* The nodes that name items, for a check against a world. */
typedef VX_ARRAY(const vx_json *) vx_item_nodes;

/* Appends to `copy` and `items`. It leaves the member "at" to the caller. */
vx_err vx_copy_from_json(const vx_json *object, vx_writer *copy, vx_item_nodes *items);
