/* What a client should have of the server's blocks, worked out block by block from the manual. */
#pragma once

#include "world/blocks/world.h"

/* For stand-ins without a box field. */
static inline vx_block test_shown_block(const vx_world *server, vx_ivec3 at, vx_block block) {
    const unsigned covers = VX_BLOCK_SOLID | VX_BLOCK_OPAQUE | VX_BLOCK_FULL_CUBE;
    const char *stand_in = vx_block_type_of(server->types, block)->concealed_as.text;
    if (!stand_in[0])
        return block;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        vx_block beside;
        if (vx_world_block(server, vx_i3_add(at, vx_side_normal(side)), &beside) &&
            (vx_block_flags(server->types, beside) & covers) != covers)
            return block;
    }
    uint16_t number = 0;
    VX_ASSERT(vx_block_types_find(server->types, stand_in, &number) == VX_OK);
    return number;
}

/* Whether a client's copy of the server's `chunk` is right. */
static inline bool test_is_shown(const vx_world *server, const vx_chunk *chunk,
                                 const vx_chunk *copy) {
    if (!chunk->voxels.bits && !copy->voxels.bits &&
        !vx_block_type_of(server->types, chunk->voxels.uniform)->concealed_as.text[0])
        return chunk->voxels.uniform == copy->voxels.uniform;
    vx_block real[VX_CHUNK_VOLUME], held[VX_CHUNK_VOLUME];
    vx_voxels_unpack(&chunk->voxels, real);
    vx_voxels_unpack(&copy->voxels, held);
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
        if (held[i] != (vx_block_type_of(server->types, real[i])->concealed_as.text[0]
                            ? test_shown_block(server, vx_block_at_index(chunk->pos, i), real[i])
                            : real[i]))
            return false;
    return true;
}
