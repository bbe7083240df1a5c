#include "world/physics/collide.h"

enum { UNITS_PER_GRID_LINE = VX_UNITS_PER_BLOCK / VX_SHAPE_GRID };

static const vx_shape full_cube = {1, {{{0, 0, 0}, {VX_SHAPE_GRID, VX_SHAPE_GRID, VX_SHAPE_GRID}}}};

static void look_at_chunk(vx_space *space, int x, int y, int z) {
    vx_ivec3 relative = vx_i3(x, y, z);
    vx_ivec3 pos = vx_i3_add(space->home, relative);
    bool inside = vx_chunk_in_world(pos);
    const vx_chunk *chunk = inside ? vx_world_chunk(space->world, pos) : NULL;
    space->read_chunks = true;
    space->recent = relative;
    space->voxels = chunk ? &chunk->voxels : NULL;
    space->incomplete |= inside && !chunk;
}

/* NULL if the block stops nothing. As a call, it would take a third of a step. */
__attribute__((always_inline)) static inline const vx_shape *obstacle_at(vx_space *space,
                                                                         vx_ivec3 at) {
    vx_ivec3 chunk = vx_chunk_of_block(at);
    if (!space->read_chunks || !vx_i3_equal(chunk, space->recent))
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
    const vx_box box = {(vx_i4){part->min[0], part->min[1], part->min[2]} * UNITS_PER_GRID_LINE,
                        (vx_i4){part->max[0], part->max[1], part->max[2]} * UNITS_PER_GRID_LINE};
    return vx_box_moved(box, vx_i4_of(at) * VX_UNITS_PER_BLOCK);
}

static inline bool overlap(const vx_box *a, const vx_box *b) {
    return !vx_i4_any((a->min >= b->max) | (b->min >= a->max), -1);
}

bool vx_box_overlaps_shape(const vx_box *box, const vx_shape *shape, vx_ivec3 at) {
    for (int i = 0; i < shape->count; i++) {
        vx_box part = place_part(&shape->boxes[i], at);
        if (overlap(box, &part))
            return true;
    }
    return false;
}

bool vx_space_clear_in_chunks(vx_space *space, vx_i4 min, vx_i4 max) {
    const vx_box box = {min, max}, blocks = vx_box_blocks(box);
    for (int z = blocks.min[2]; z <= blocks.max[2]; z++)
        for (int y = blocks.min[1]; y <= blocks.max[1]; y++)
            for (int x = blocks.min[0]; x <= blocks.max[0]; x++) {
                const vx_shape *shape = obstacle_at(space, vx_i3(x, y, z));
                if (shape == &full_cube ||
                    (shape && vx_box_overlaps_shape(&box, shape, vx_i3(x, y, z))))
                    return false;
            }
    return true;
}

/* Ends the path where the shape begins. */
static inline void cut_path(vx_box *path, int axis, bool forward, const vx_shape *shape,
                            vx_ivec3 at) {
    const vx_i4 along = vx_i4_axis(axis);
    for (int i = 0; i < shape->count; i++) {
        vx_box part = place_part(&shape->boxes[i], at);
        if (!overlap(path, &part))
            continue;
        if (forward)
            path->max = vx_i4_select(along, vx_i4_select(part.min > path->min, part.min, path->min),
                                     path->max);
        else
            path->min = vx_i4_select(along, vx_i4_select(part.max < path->max, part.max, path->max),
                                     path->min);
    }
}

/* `path` is the room that a face passes through. These two return how much of its length is free.
 */
static int32_t free_length_in_chunks(vx_space *space, vx_box path, int axis, bool forward) {
    const vx_box blocks = vx_box_blocks(path);
    for (int z = blocks.min[2]; z <= blocks.max[2]; z++)
        for (int y = blocks.min[1]; y <= blocks.max[1]; y++)
            for (int x = blocks.min[0]; x <= blocks.max[0]; x++) {
                const vx_shape *shape = obstacle_at(space, vx_i3(x, y, z));
                if (!shape)
                    continue;
                cut_path(&path, axis, forward, shape, vx_i3(x, y, z));
                if (path.min[axis] == path.max[axis])
                    return 0;
            }
    return path.max[axis] - path.min[axis];
}

/* For a path that is known to meet a cube. */
static int32_t free_length_nearby(const vx_space *space, vx_box path, int axis, bool forward) {
    const vx_i4 along = vx_i4_axis(axis);
    const vx_box blocks = vx_box_moved(vx_box_blocks(path), -space->corner);
    vx_i4 layer = forward ? blocks.min : blocks.max;
    while (!vx_surroundings_any(space->near, vx_i4_select(along, layer, blocks.min),
                                vx_i4_select(along, layer, blocks.max)))
        layer += forward ? 1 : -1;
    const int32_t start = (layer[axis] + space->corner[axis]) * VX_UNITS_PER_BLOCK;
    return VX_MAX(forward ? start - path.min[axis] : path.max[axis] - (start + VX_UNITS_PER_BLOCK),
                  0);
}

int32_t vx_space_sweep(vx_space *space, const vx_box *box, int axis, int32_t distance) {
    if (distance == 0)
        return 0;
    const bool forward = distance > 0;
    const vx_i4 along = vx_i4_axis(axis), face = forward ? box->max : box->min;
    const vx_box flat = {vx_i4_select(along, face, box->min), vx_i4_select(along, face, box->max)};
    const vx_box path = vx_box_stretched(flat, along & distance);
    const vx_glance glance = vx_space_glance(space, path);
    if (glance == VX_GLANCE_CLEAR)
        return distance;
    const int32_t length = glance == VX_GLANCE_BLOCKED
                               ? free_length_nearby(space, path, axis, forward)
                               : free_length_in_chunks(space, path, axis, forward);
    return forward ? length : -length;
}
