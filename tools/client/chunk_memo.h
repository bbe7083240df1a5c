/* The chunks that the clients of one thread have decoded. Neighbours in a swarm are sent the same
 * bytes, which need checking only once, and most of which no bot ever looks into. */
#pragma once

#include "client/client.h"
#include "world/blocks/voxels.h"

enum { VX_CHUNK_MEMO_SLOTS = 1 << 18, VX_CHUNK_MEMO_BYTES = 128 << 20 };

typedef struct vx_chunk_memo vx_chunk_memo;

vx_chunk_memo *vx_chunk_memo_create(void) VX_ALLOCATES;
void vx_chunk_memo_destroy(vx_chunk_memo *memo);
/* As vx_voxels_decode(), but the voxels may be shrunk. `memo` may be NULL. */
vx_err vx_chunk_memo_decode(vx_chunk_memo *memo, vx_bytes bytes, size_t type_count,
                            vx_voxels *voxels);

/* The memo must outlive the hub. */
void vx_client_hub_use_memo(vx_client_hub *hub, vx_chunk_memo *memo);
