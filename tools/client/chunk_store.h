/* The chunks of one server's worlds as last seen: in memory during a visit, in one file between. */
#pragma once

#include "core/map.h"
#include "proto/keys.h"

enum {
    VX_CHUNK_STORE_BYTES = 16 << 20,
    VX_CHUNK_STORE_FILES = 16, /* servers remembered; those visited longest ago go first */
};

/* All zeroes is closed. */
typedef struct vx_chunk_store {
    char *folder, *path;
    vx_map chunks;
    size_t bytes;   /* with each chunk's overhead */
    uint32_t world; /* a hash of its name; 0 for main */
    bool changed;
} vx_chunk_store;

/* Reads the server's file in `folder`. One that is missing or damaged gives an empty store. */
void vx_chunk_store_open(vx_chunk_store *store, const char *folder, const vx_public_key *server);
/* Writes the file if anything changed. The store is freed whatever the result. */
vx_err vx_chunk_store_close(vx_chunk_store *store);

/* The world of the next two functions; at first it is main. All temporary ones count as one, since
 * matches are often copies of one map, and that is not written to the file. */
void vx_chunk_store_enter(vx_chunk_store *store, const char *world, bool temporary);

/* The encoded chunk, good until the next put; empty if there is none. */
vx_bytes vx_chunk_store_get(const vx_chunk_store *store, vx_ivec3 at);
/* A full store forgets other worlds' chunks, and those that are furthest from this one. */
void vx_chunk_store_put(vx_chunk_store *store, vx_ivec3 at, vx_bytes encoded);
