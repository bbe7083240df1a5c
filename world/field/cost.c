#include "world/field/cost.h"

#include "world/field/sum.h"

enum {
    WORK_OF_BLOCKS = 2000, /* for a cell that is computed and compressed block by block */
    WORK_OF_OTHERS = 100,
    PACKET_BYTES = 50,
    LATTICE_BYTES = VX_FIELD_LATTICE_POINTS * 6,
    BYTES_PER_VALUE = 6, /* compressed, for a block whose value is not that of the one before */
};

static bool is_radial(const vx_block_types *types, vx_emitter emitter) {
    return vx_block_type_of(types, emitter.block)->emission.kind == VX_EMITS_RADIAL;
}

static bool is_short_radial(const vx_block_types *types, vx_emitter emitter) {
    return is_radial(types, emitter) &&
           vx_block_type_of(types, emitter.block)->emission.reach <= VX_FIELD_SHORT_REACH;
}

uint64_t vx_emitter_work(const vx_block_types *types, vx_emitter emitter) {
    const vx_field_extent extent = vx_emitter_extent(types, emitter);
    const vx_ivec3 span = vx_i3_sub(vx_chunk_of_block(extent.max), vx_chunk_of_block(extent.min));
    uint64_t work = is_short_radial(types, emitter) ? WORK_OF_BLOCKS : WORK_OF_OTHERS;
    for (int axis = 0; axis < 3; axis++)
        work *= (uint64_t)span.v[axis] + 1;
    return work;
}

static uint64_t blocks_within(vx_field_extent extent, vx_ivec3 origin) {
    uint64_t blocks = 1;
    for (int axis = 0; axis < 3; axis++)
        blocks *= (uint64_t)(VX_MIN(extent.max.v[axis] - origin.v[axis] + 1, VX_CHUNK_SIDE) -
                             VX_MAX(extent.min.v[axis] - origin.v[axis], 0));
    return blocks;
}

uint64_t vx_emitter_cell_bytes(vx_world *world, vx_emitter emitter, bool added, vx_ivec3 chunk) {
    const vx_field_extent extent = vx_emitter_extent(world->types, emitter);
    const vx_ivec3 origin = vx_i3_scale(chunk, VX_CHUNK_SIDE);
    const vx_field_cell *cell =
        vx_field_extent_meets_chunk(&extent, origin) ? vx_field_cell_of(world, chunk) : NULL;
    if (!cell)
        return 0;
    uint64_t values = 0;
    for (int i = 1; cell->blocks && i < VX_CHUNK_VOLUME; i++)
        values += !vx_i3_equal(cell->blocks[i], cell->blocks[i - 1]);
    const bool is_short = is_short_radial(world->types, emitter);
    if (added && is_short)
        values += blocks_within(extent, origin) / 2; /* a ball fills half of its box */
    const bool has_lattice = cell->lattice || (is_radial(world->types, emitter) && !is_short);
    return PACKET_BYTES + (has_lattice ? LATTICE_BYTES : 0) +
           VX_MIN(values, VX_CHUNK_VOLUME) * BYTES_PER_VALUE;
}
