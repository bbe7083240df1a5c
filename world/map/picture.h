/* PNG, for maps: textures in, and the picture out. Any thread. */
#pragma once

#include "core/vfs.h"
#include "world/blocks/block.h"

typedef struct vx_colour {
    uint8_t rgb[3];
} vx_colour;

/* The average of the texture. A block without one gets a colour made from its identifier. */
vx_colour vx_block_colour(const vx_vfs *vfs, const vx_id *block, const vx_id *texture);

/* `cells` are `side` rows of `side`, from the top left. Each becomes `scale` pixels wide. */
vx_err vx_picture_encode(const vx_colour *cells, int side, int scale, vx_writer *png);
