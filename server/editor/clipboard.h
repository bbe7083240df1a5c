/* A copied box of blocks, and how it is rotated for a paste. */
#pragma once

#include "world/blocks/block.h"

enum { VX_CLIPBOARD_MAX_BLOCKS = 128 * 128 * 128, VX_CLIPBOARD_MAX_CONTENTS = 32 << 20 };

/* Reference-counted, so that a new copy does not disturb a paste under way. */
typedef struct vx_clipboard {
    unsigned owners;
    vx_ivec3 size;
    vx_block *blocks;
    vx_map contents; /* a vx_writer with a copy of what each block held, by its place within */
    size_t content_bytes;
} vx_clipboard;

/* The reference count starts at 1. */
vx_clipboard *vx_clipboard_create(vx_ivec3 size) VX_ALLOCATES;
vx_clipboard *vx_clipboard_share(vx_clipboard *clipboard);
/* Accepts NULL. */
void vx_clipboard_release(vx_clipboard *clipboard);

/* `within` counts from the lowest corner. */
vx_block *vx_clipboard_at(const vx_clipboard *clipboard, vx_ivec3 within);

/* The orientation that makes quarter turns about an axis: z to x about y, x to y about z, and y to
 * z about x. */
unsigned vx_orientation_about(int axis, unsigned quarters);

/* A clipboard turned by an orientation, with its lowest corner at `low`. */
typedef struct vx_stamp {
    const vx_clipboard *clipboard;
    vx_ivec3 low, high;
    vx_ivec3 axes[3]; /* where the clipboard's x, y and z point */
    unsigned orientation;
    uint8_t turned[VX_ORIENTATIONS];
} vx_stamp;

vx_stamp vx_stamp_of(const vx_clipboard *clipboard, vx_ivec3 low, unsigned orientation);
/* For a place from `low` to `high`. Blocks turn too, but air has no orientation. */
vx_block vx_stamp_block(const vx_stamp *stamp, vx_ivec3 at);
/* What that block holds, not yet turned. It may be empty. */
vx_bytes vx_stamp_contents(const vx_stamp *stamp, vx_ivec3 at);
