/* The colours of the block types as they were at one time. The main thread makes it, and only the
 * map's thread asks it. */
#pragma once

#include "world/map/picture.h"

typedef struct vx_palette vx_palette;

vx_palette *vx_palette_create(const vx_block_types *types, vx_vfs *vfs);
/* Any thread. The second accepts NULL. */
vx_palette *vx_palette_retain(vx_palette *palette);
void vx_palette_release(vx_palette *palette);

/* With `conceals`, a concealed type looks like its stand-in, whatever `world.conceal` is. */
vx_colour vx_palette_colour(vx_palette *palette, vx_block block, vx_side side, bool conceals);
