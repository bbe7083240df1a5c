#include "world/physics/prefetch_list.h"

#include "world/field/field.h"
#include "world/physics/hull.h"

enum { RENEWAL_BITS = 7, MAX_SPAN = 3 /* blocks of a large body that are noted, on each axis */ };

static void add(vx_prefetch_list *list, const void *address) {
    const void *line = (const void *)((uintptr_t)address & -(uintptr_t)VX_CACHE_LINE);
    if (list->count < VX_COUNT(list->lines) &&
        (!list->count || list->lines[list->count - 1] != line))
        list->lines[list->count++] = line;
}

static void add_span(vx_prefetch_list *list, const void *first, size_t size) {
    add(list, first);
    add(list, (const char *)first + size - 1);
}

static void add_field(vx_prefetch_list *list, const vx_world *world, vx_pos centre) {
    enum { ROW = VX_FIELD_LATTICE_SIDE, LAYER = ROW * ROW };
    const vx_chunk *chunk = vx_world_chunk(world, centre.chunk);
    const vx_field_cell *cell = chunk ? chunk->field : NULL;
    if (!cell)
        return;
    add_span(list, cell, sizeof *cell);
    const vx_ivec3 block = vx_i3_shift_down(centre.offset, VX_UNIT_BITS);
    if (cell->blocks)
        add(list, &cell->blocks[vx_block_index(block)]);
    const vx_ivec3 at = vx_i3_shift_down(block, VX_FIELD_LATTICE_BITS);
    for (int z = 0; z < 2 && cell->lattice; z++) {
        const vx_ivec3 *point = &cell->lattice[at.x + at.y * ROW + (at.z + z) * LAYER];
        add(list, point);
        add_span(list, point + ROW, 2 * sizeof *point);
    }
}

/* `low` and `high` are blocks, counted from the chunk's lowest. */
static void add_chunk(vx_prefetch_list *list, const vx_world *world, vx_ivec3 pos, vx_ivec3 low,
                      vx_ivec3 high) {
    add_span(list, vx_map_place(&world->chunks, vx_key_ivec3(pos)), sizeof(vx_map_entry));
    const vx_chunk *chunk = vx_world_chunk(world, pos);
    if (!chunk)
        return;
    add_span(list, chunk, sizeof *chunk);
    const vx_voxels *voxels = &chunk->voxels;
    if (!voxels->bits)
        return;
    add(list, voxels->palette);
    for (int axis = 0; axis < 3; axis++) {
        low.v[axis] = VX_MAX(low.v[axis], 0);
        high.v[axis] = VX_MIN(high.v[axis], VX_CHUNK_SIDE - 1);
    }
    for (int z = low.z; z <= high.z; z++) {
        add(list, voxels->indices + vx_block_index(vx_i3(low.x, low.y, z)) * voxels->bits / 8);
        add(list, voxels->indices + vx_block_index(vx_i3(high.x, high.y, z)) * voxels->bits / 8);
    }
}

static void gather(vx_prefetch_list *list, const vx_world *world, const vx_physique *physique,
                   const vx_motion *motion) {
    vx_hull hull;
    vx_hull_init(&hull, world, physique, motion);
    list->count = 0;
    if (!physique->floats)
        add_field(list, world, vx_hull_point(&hull, 0));
    /* With the floor, and as far as it gets before this is next renewed. */
    const vx_ivec3 margin = vx_i3_scale(vx_i3(1, 1, 1), VX_UNITS_PER_BLOCK / 4);
    const vx_ivec3 low = vx_i3_shift_down(vx_i3_sub(hull.box.min, margin), VX_UNIT_BITS);
    vx_ivec3 high = vx_i3_shift_down(vx_i3_add(hull.box.max, margin), VX_UNIT_BITS);
    for (int axis = 0; axis < 3; axis++)
        high.v[axis] = VX_MIN(high.v[axis], low.v[axis] + MAX_SPAN);
    const vx_ivec3 first = vx_chunk_of_block(low), last = vx_chunk_of_block(high);
    for (int z = first.z; z <= last.z; z++)
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++) {
                const vx_ivec3 corner = vx_i3_scale(vx_i3(x, y, z), VX_CHUNK_SIDE);
                add_chunk(list, world, vx_i3_add(motion->position.chunk, vx_i3(x, y, z)),
                          vx_i3_sub(low, corner), vx_i3_sub(high, corner));
            }
}

void vx_prefetch_list_update(vx_prefetch_list *list, const vx_world *world,
                             const vx_physique *physique, const vx_motion *motion, uint64_t tick) {
    const uint32_t block = vx_block_index(vx_i3_shift_down(motion->position.offset, VX_UNIT_BITS));
    const uint32_t stamp = 1 + block + (uint32_t)((tick + block) >> RENEWAL_BITS) * VX_CHUNK_VOLUME;
    if (stamp == list->stamp)
        return;
    list->stamp = stamp;
    gather(list, world, physique, motion);
}
