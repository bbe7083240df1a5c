#include "world/physics/collide.h"

enum { UNITS_PER_GRID_LINE = VX_UNITS_PER_BLOCK / VX_SHAPE_GRID };

static const vx_shape full_cube = {1, {{{0, 0, 0}, {VX_SHAPE_GRID, VX_SHAPE_GRID, VX_SHAPE_GRID}}}};

static void look_at_chunk(vx_space *space, int x, int y, int z) {
    vx_ivec3 relative = vx_i3(x, y, z);
    vx_ivec3 pos = vx_i3_add(space->home, relative);
    bool inside = vx_chunk_in_world(pos);
    const vx_chunk *chunk = inside ? vx_world_chunk(space->world, pos) : NULL;
    space->recent = relative;
    space->voxels = chunk ? &chunk->voxels : NULL;
    space->incomplete |= inside && !chunk;
}

/* NULL if the block stops nothing. As a call, it would take a third of a step. */
__attribute__((always_inline)) static inline const vx_shape *obstacle_at(vx_space *space,
                                                                         vx_ivec3 at) {
    vx_ivec3 chunk = vx_chunk_of_block(at);
    if (!vx_i3_equal(chunk, space->recent))
        look_at_chunk(space, chunk.x, chunk.y, chunk.z);
    if (!space->voxels)
        return &full_cube;
    vx_block block = vx_voxels_get(space->voxels, vx_block_index(at));
    unsigned flags = vx_block_flags(space->world->types, block);
    if (!(flags & VX_BLOCK_SOLID))
        return NULL;
    return flags & VX_BLOCK_FULL_CUBE ? &full_cube : vx_block_shape(space->world->types, block);
}

static inline vx_box place_part(const vx_shape_box *part, vx_ivec3 at) {
    vx_box box = {
        vx_i3_scale(vx_i3(part->min[0], part->min[1], part->min[2]), UNITS_PER_GRID_LINE),
        vx_i3_scale(vx_i3(part->max[0], part->max[1], part->max[2]), UNITS_PER_GRID_LINE)};
    return vx_box_moved(box, vx_i3_scale(at, VX_UNITS_PER_BLOCK));
}

static inline bool overlap(const vx_box *a, const vx_box *b) {
    return a->min.x < b->max.x && b->min.x < a->max.x && a->min.y < b->max.y &&
           b->min.y < a->max.y && a->min.z < b->max.z && b->min.z < a->max.z;
}

/* The first and the last block that the box overlaps. */
static inline vx_box blocks_of(const vx_box *box) {
    return (vx_box){vx_i3_shift_down(box->min, VX_UNIT_BITS),
                    vx_i3_shift_down(vx_i3_sub(box->max, vx_i3(1, 1, 1)), VX_UNIT_BITS)};
}

bool vx_box_overlaps_shape(const vx_box *box, const vx_shape *shape, vx_ivec3 at) {
    for (int i = 0; i < shape->count; i++) {
        vx_box part = place_part(&shape->boxes[i], at);
        if (overlap(box, &part))
            return true;
    }
    return false;
}

bool vx_space_clear(vx_space *space, const vx_box *box) {
    vx_box blocks = blocks_of(box);
    for (int z = blocks.min.z; z <= blocks.max.z; z++)
        for (int y = blocks.min.y; y <= blocks.max.y; y++)
            for (int x = blocks.min.x; x <= blocks.max.x; x++) {
                const vx_shape *shape = obstacle_at(space, vx_i3(x, y, z));
                if (shape == &full_cube ||
                    (shape && vx_box_overlaps_shape(box, shape, vx_i3(x, y, z))))
                    return false;
            }
    return true;
}

/* `path` is the room that a face passes through. Ends it where the shape begins. */
static inline void cut_path(vx_box *path, int axis, bool forward, const vx_shape *shape,
                            vx_ivec3 at) {
    for (int i = 0; i < shape->count; i++) {
        vx_box part = place_part(&shape->boxes[i], at);
        if (!overlap(path, &part))
            continue;
        if (forward)
            path->max.v[axis] = VX_MAX(part.min.v[axis], path->min.v[axis]);
        else
            path->min.v[axis] = VX_MIN(part.max.v[axis], path->max.v[axis]);
    }
}

int32_t vx_space_sweep(vx_space *space, const vx_box *box, int axis, int32_t distance) {
    if (distance == 0)
        return 0;
    bool forward = distance > 0;
    int32_t face = forward ? box->max.v[axis] : box->min.v[axis];
    vx_box path = *box;
    path.min.v[axis] = face + VX_MIN(distance, 0);
    path.max.v[axis] = face + VX_MAX(distance, 0);
    vx_box blocks = blocks_of(&path);
    for (int z = blocks.min.z; z <= blocks.max.z; z++)
        for (int y = blocks.min.y; y <= blocks.max.y; y++)
            for (int x = blocks.min.x; x <= blocks.max.x; x++) {
                const vx_shape *shape = obstacle_at(space, vx_i3(x, y, z));
                if (!shape)
                    continue;
                cut_path(&path, axis, forward, shape, vx_i3(x, y, z));
                if (path.min.v[axis] == path.max.v[axis])
                    return 0;
            }
    return (forward ? path.max.v[axis] : path.min.v[axis]) - face;
}
