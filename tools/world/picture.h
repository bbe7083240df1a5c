/* PNG, for the map: textures in, and the picture out. */
#pragma once

#include "core/vfs.h"
#include "world/blocks/block.h"

typedef struct vx_colour {
    uint8_t rgb[3];
} vx_colour;

/* The average of the texture on that side. A block without one gets a colour made from its name. */
vx_colour vx_block_colour(const vx_vfs *vfs, const vx_block_type *type, vx_side side);

/* `cells` are `side` rows of `side`, from the top left. Each becomes `scale` pixels wide. */
vx_err vx_picture_write(const char *path, const vx_colour *cells, int side, int scale);
