/* Using blocks, and the texts on their faces. A part of the client library. A side is 0 to 5, for
 * the world's +x -x +y -y +z -z. */
#pragma once

#include "client.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Whether a click should use the block, and not build on it. False while its chunk is not held. */
bool vx_client_block_is_usable(const vx_client *client, const int32_t at[3]);
/* A request, like an edit. It fails with a server whose blocks cannot be used. */
int vx_client_use_block(vx_client *client, const int32_t at[3], unsigned side, uint32_t *request);

/* It lasts until the next update. VX_EVENT_BLOCK_TEXT tells of each that is set or removed, but
 * not of those that go with VX_EVENT_CHUNK or VX_EVENT_CHUNK_GONE. */
typedef struct vx_client_block_text {
    int32_t at[3];
    unsigned side;
    uint32_t colour;  /* 0xRRGGBB */
    const char *text; /* lines, with a line feed between them */
} vx_client_block_text;

/* NULL if that face has none. */
const vx_client_block_text *vx_client_find_block_text(const vx_client *client, const int32_t at[3],
                                                      unsigned side);
/* All in view. Set `cursor` to 0, and call until it returns NULL. */
const vx_client_block_text *vx_client_next_block_text(const vx_client *client, size_t *cursor);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
