/* Takes chunks from an earlier visit when the server's hashes show that they are still right. */
#pragma once

#include "client/chunk_store.h"
#include "client/client.h"
#include "proto/packets.h"
#include "proto/ring.h"

typedef struct vx_chunk_cache {
    char *folder;  /* NULL unless the host wants a cache */
    bool in_force; /* the server has agreed */
    vx_chunk_store store;
    VX_ARRAY(vx_ivec3) edited; /* held chunks that are newer than their stored copies */
    vx_ring ring;              /* the rest is scratch */
    vx_writer hashes, marks, encoded;
} vx_chunk_cache;

/* Keeps a chunk that came whole; with empty `encoded`, the held one as it is by then. */
void vx_cache_remember(vx_client *client, vx_ivec3 at, vx_bytes encoded);
/* Brings the stored copies up to date. Call it before held chunks are dropped. */
void vx_cache_settle(vx_client *client);
/* Saves and frees. */
void vx_cache_close(vx_client *client);

vx_err vx_client_on_cache_offer(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_cache_keep(vx_client *client, const vx_packet *packet);
