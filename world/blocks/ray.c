#include "world/blocks/ray.h"

/* Lengths are metres from the corner of the block where the ray starts, so they are as exact far
 * out as at the origin. A time runs from 0 at the ray's start to 1 at its end. */
typedef struct ray {
    double origin[3], delta[3];
} ray;

typedef struct contact {
    double time;
    int axis;
} contact;

/* Blocks and boxes share this one formula, so a ray finds no crack between them. */
static double time_at(const ray *line, int axis, double coordinate) {
    return (coordinate - line->origin[axis]) / line->delta[axis];
}

/* Moves `first` to where the ray enters the box, if that is sooner. */
static void meet_box(const ray *line, vx_ivec3 cell, const vx_shape_box *box, contact *first) {
    contact enter = {-INFINITY, 0};
    double leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double low = cell.v[axis] + (double)box->min[axis] / VX_SHAPE_GRID;
        double high = cell.v[axis] + (double)box->max[axis] / VX_SHAPE_GRID;
        if (line->delta[axis] == 0) {
            if (line->origin[axis] < low || line->origin[axis] >= high)
                return;
            continue;
        }
        double a = time_at(line, axis, low), b = time_at(line, axis, high);
        if (VX_MIN(a, b) > enter.time)
            enter = (contact){VX_MIN(a, b), axis};
        leave = VX_MIN(leave, VX_MAX(a, b));
    }
    if (enter.time <= leave && leave > 0 && enter.time < first->time)
        *first = enter;
}

static contact meet_shape(const ray *line, vx_ivec3 cell, const vx_shape *shape) {
    contact first = {INFINITY, 0};
    for (int i = 0; i < shape->count; i++)
        meet_box(line, cell, &shape->boxes[i], &first);
    return first;
}

static double time_leaving(const ray *line, vx_ivec3 cell, int axis) {
    if (line->delta[axis] == 0)
        return INFINITY;
    return time_at(line, axis, cell.v[axis] + (line->delta[axis] > 0));
}

static ray ray_from(vx_pos from, vx_vec3 delta) {
    ray line;
    for (int axis = 0; axis < 3; axis++) {
        line.origin[axis] = (double)(from.offset.v[axis] % VX_UNITS_PER_BLOCK) / VX_UNITS_PER_BLOCK;
        line.delta[axis] = delta.v[axis];
    }
    return line;
}

static double ray_length(const ray *line) {
    const double *delta = line->delta;
    return sqrt(delta[0] * delta[0] + delta[1] * delta[1] + delta[2] * delta[2]);
}

vx_ray_outcome vx_world_ray(const vx_world *world, vx_pos from, vx_vec3 delta, unsigned flags,
                            vx_ray_hit *hit) {
    if (!vx_v3_finite(delta))
        return VX_RAY_UNLOADED;
    const ray line = ray_from(from, delta);
    const double length = ray_length(&line);
    const double end = length > VX_MAX_RAY_LENGTH ? VX_MAX_RAY_LENGTH / length : 1;
    const vx_ivec3 start = vx_pos_block(from);
    const vx_chunk *chunk = NULL;
    vx_ivec3 cell = {{0, 0, 0}};
    double leaving[3];
    for (int axis = 0; axis < 3; axis++)
        leaving[axis] = time_leaving(&line, cell, axis);

    for (vx_ivec3 at = start; vx_block_in_world(at); at = vx_i3_add(start, cell)) {
        if (!chunk || !vx_i3_equal(chunk->pos, vx_chunk_of_block(at)))
            chunk = vx_world_chunk(world, vx_chunk_of_block(at));
        if (!chunk)
            return VX_RAY_UNLOADED;
        vx_block block = vx_voxels_get(&chunk->voxels, vx_block_index(at));
        if (vx_block_flags(world->types, block) & flags) {
            contact first = meet_shape(&line, cell, vx_block_shape(world->types, block));
            if (first.time < end) {
                vx_side side = (vx_side)(first.axis * 2 + (line.delta[first.axis] > 0));
                if (hit)
                    *hit = (vx_ray_hit){at, block, side, (float)(VX_MAX(first.time, 0) * length)};
                return VX_RAY_HIT;
            }
        }
        int axis = leaving[1] < leaving[0];
        if (leaving[2] < leaving[axis])
            axis = 2;
        if (leaving[axis] >= end)
            return end < 1 ? VX_RAY_UNLOADED : VX_RAY_CLEAR;
        cell.v[axis] += line.delta[axis] > 0 ? 1 : -1;
        leaving[axis] = time_leaving(&line, cell, axis);
    }
    return VX_RAY_CLEAR;
}
