/* Blocks and boxes as scripts name them. */
#pragma once

#include "server/scripts/runtime/bind.h"
#include "world/level/level_file.h"

/* Any type that the world knows, also a missing one. */
vx_err vx_js_block_type(vx_js_call *call, JSValueConst value, uint16_t *type);
vx_err vx_block_check_defined(const vx_block_types *types, vx_block block);
/* A type that some mod defines. `orientation` may be absent. */
vx_err vx_js_block(vx_js_call *call, JSValueConst id, JSValueConst orientation, vx_block *block);
JSValue vx_js_new_block_id(const vx_js_call *call, vx_block block);
/* Arguments 0 and 1 are opposite corners, in any order. */
vx_err vx_js_box(vx_js_call *call, size_t max_blocks, vx_level_box *box);
vx_err vx_box_check_volume(vx_ivec3 size, size_t max_blocks);

/* Whether what the blocks in the chunk of `at` hold can be changed now. */
vx_err vx_js_check_loaded(const vx_js_call *call, vx_ivec3 at);
/* Whether blocks in the chunk of `at` can be changed now. */
vx_err vx_js_check_writable(const vx_js_call *call, vx_ivec3 at);

/* The mod's own number in the history of blocks. */
vx_err vx_script_author(vx_script *script, uint32_t *author);
/* The author of the call's edits: the player who caused it, or else the mod. */
vx_err vx_js_author(const vx_js_call *call, uint32_t *author);

typedef struct vx_change_count {
    size_t blocks, emitters;
} vx_change_count;

/* The mod's, in this step. Count on a copy, and write it back once the changes are certain. */
vx_change_count *vx_js_changes_made(const vx_js_call *call);
/* Fails past what a mod may change in a step. */
vx_err vx_count_change(const vx_block_types *types, vx_block before, vx_block after,
                       vx_change_count *count);
