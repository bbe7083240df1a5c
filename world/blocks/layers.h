/* The member "blocks" of a level file, which structures use too. See docs/modding/levels.md. */
#pragma once

#include "core/json.h"
#include "world/blocks/block.h"

typedef VX_ARRAY(vx_block) vx_palette;

/* Each block's place in the palette, with x running fastest, then z, then y. `blocks` must have
 * "layers" and "palette". Free `*cells` after a failure too. */
vx_err vx_layers_read(const vx_json *blocks, vx_ivec3 size, size_t max_palette, uint16_t **cells);
/* `blocks` may be NULL. */
vx_err vx_palette_read(const vx_json *blocks, const vx_block_types *types, vx_palette *entries);
