/* The server's textures and models, decoded when first drawn. A bad file gets one warning, and
 * counts as missing. Pointers last until the next vx_artwork_forget(). */
#pragma once

#include "client/client.h"
#include "view/render/texture.h"
#include "world/animation/model.h"
#include "world/blocks/block.h"

enum {
    VX_MAX_PICTURE_SIDE = 2048,
    VX_MAX_TEXTURE_BYTES = 256 << 20, /* decoded, in all; further textures count as missing */
};

typedef struct vx_artwork {
    const vx_client *client;
    vx_map files[VX_CONTENT_ANIMATION + 1]; /* by kind, then identifier */
    size_t texture_bytes;
    vx_texture *white, *plain;
} vx_artwork;

/* An item is drawn as one of these, and the other is NULL. */
typedef struct vx_item_look {
    const vx_block_type *block;
    const vx_texture *picture;
} vx_item_look;

vx_artwork vx_artwork_of(const vx_client *client);
void vx_artwork_free(vx_artwork *artwork);
/* Call it when a file has arrived, changed or gone. */
void vx_artwork_forget(vx_artwork *artwork, vx_content_kind kind, const char *id);

/* White for an empty identifier, and a plain tile for one that is missing. */
const vx_texture *vx_artwork_texture(vx_artwork *artwork, const char *id);
/* The picture on one side of a block type, or a plain tile. */
const vx_texture *vx_artwork_side(vx_artwork *artwork, const vx_block_type *type, vx_side side);
vx_item_look vx_artwork_item(vx_artwork *artwork, const char *item);
/* Bound to its machine, or NULL. */
const vx_model *vx_artwork_model(vx_artwork *artwork, const char *id);
