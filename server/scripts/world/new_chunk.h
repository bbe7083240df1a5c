/* The chunk that a decorator is given. */
#pragma once

#include "core/random.h"
#include "server/scripts/runtime/bind.h"
#include "world/storage/loader_def.h"
#include "world/terrain/surface.h"

/* Numbers that are the same for the same world, mod and place. All zeroes has drawn none. */
typedef struct vx_place_random {
    vx_random numbers;
    bool seeded;
} vx_place_random;

/* One mod's pass with a chunk. */
typedef struct vx_new_chunk {
    vx_game *game;
    const vx_decoration *pass;
    /* Made at the first change, and kept only if all of the mod's decorators succeed. */
    vx_voxels draft;
    bool drafted;
    unsigned emitters_placed;
    vx_place_random random;
} vx_new_chunk;

extern JSClassID vx_new_chunk_class;
void vx_new_chunk_install(vx_script *script);

const vx_voxels *vx_new_chunk_blocks(const vx_new_chunk *chunk);
/* Fails past the limits on blocks that give out a field. */
vx_err vx_new_chunk_set(vx_new_chunk *chunk, unsigned index, vx_block block);

vx_err vx_js_return_random(vx_js_call *call, const vx_game *game, vx_ivec3 place, uint64_t salt,
                           vx_place_random *random);
JSValue vx_js_new_spot(const vx_js_call *call, const vx_spot *spot);
