/* The texts on the blocks in view. Not for the library's users. */
#pragma once

#include "client/faces.h"
#include "core/map.h"
#include "proto/packets.h"

/* All zeroes is none. */
typedef struct vx_block_texts {
    vx_map by_chunk;
} vx_block_texts;

/* For a chunk that the server has sent. */
void vx_block_texts_forget(vx_block_texts *texts, vx_ivec3 chunk);
void vx_block_texts_free(vx_block_texts *texts);

/* After the view has moved. */
void vx_client_forget_distant_texts(vx_client *client);
vx_err vx_client_on_block_text(vx_client *client, const vx_packet *packet);
