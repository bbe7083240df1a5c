/* Keeps a mesh for each chunk in view, made on the pool, nearest first. Main thread only. */
#pragma once

#include "core/pool.h"
#include "view/render/mesh.h"
#include "world/blocks/world.h"

enum {
    VX_MAX_MESH_JOBS = 64,      /* further chunks wait for a later update */
    VX_MESH_PATIENCE_MS = 1000, /* for missing neighbours, each of which means meshing again */
};

typedef struct vx_meshed_chunk {
    vx_ivec3 pos;
    vx_mesh mesh;
    bool stale, meshed; /* the second stays true once it has been */
    uint64_t wait_until_ms;
    vx_task *job; /* or NULL */
} vx_meshed_chunk;

/* Set `world` and `pool`, and zero the rest. */
typedef struct vx_meshes {
    const vx_world *world;
    vx_pool *pool;
    vx_block_looks *looks;
    uint32_t types_revision;
    vx_map chunks;
    vx_ivec3 centre;
    int distance;
    VX_ARRAY(vx_ivec3) ball;              /* offsets within `distance`, nearest first */
    VX_ARRAY(vx_meshed_chunk *) drawable; /* nearest first */
    /* The world's chunk_epoch plus one while every mesh in the ball is current, or else 0. */
    uint64_t settled;
    float whole; /* chunks from the centre to the nearest that has never been meshed */
    size_t jobs, current, wanted; /* the last two are counts of chunks in the ball */
} vx_meshes;

/* The view is the ball of `distance` chunks around `centre`. */
void vx_meshes_update(vx_meshes *meshes, vx_ivec3 centre, int distance, uint64_t now_ms);
void vx_meshes_chunk_changed(vx_meshes *meshes, vx_ivec3 chunk);
void vx_meshes_block_changed(vx_meshes *meshes, vx_ivec3 block);
void vx_meshes_chunk_gone(vx_meshes *meshes, vx_ivec3 chunk);
void vx_meshes_free(vx_meshes *meshes);
