/* A body as a box among blocks, for the length of one step. Private to world/physics. */
#pragma once

#include "world/physics/collide.h"

/* m/s². Anything less gives no up and holds no body on the ground. */
#define VX_MIN_PULL 0.5f
/* The least share of its pull on the floor that the field puts on a wall that can be climbed. */
#define VX_CLIMB_SLANT 0.3f

typedef struct vx_hull {
    vx_space space;
    vx_box box;
    int32_t width, height; /* units; even, so that the box has an exact middle */
    int axis, sign;        /* of its up side */
} vx_hull;

static inline int32_t vx_even_units(float metres) {
    return 2 * (int32_t)(metres * (0.5f * VX_UNITS_PER_BLOCK));
}

static inline void vx_hull_set_up(vx_hull *hull, unsigned side) {
    hull->axis = (int)side / 2;
    hull->sign = side % 2 ? -1 : 1;
}

static inline void vx_hull_init(vx_hull *hull, const vx_world *world, const vx_physique *physique,
                                const vx_motion *motion) {
    vx_space_init(&hull->space, world, motion->position.chunk);
    hull->width = vx_even_units(physique->width);
    hull->height = vx_even_units(physique->height);
    vx_hull_set_up(hull, motion->up);
    int32_t half = hull->width / 2, lift = hull->sign * hull->height;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int32_t feet = motion->position.offset.v[axis];
        hull->box.min.v[axis] = feet + (axis == hull->axis ? VX_MIN(lift, 0) : -half);
        hull->box.max.v[axis] = feet + (axis == hull->axis ? VX_MAX(lift, 0) : half);
    }
}

/* The point on the body's upright line that is `rise` units above its centre. */
__attribute__((always_inline)) static inline vx_pos vx_hull_point(const vx_hull *hull,
                                                                  int32_t rise) {
    vx_ivec3 centre = vx_i3_shift_down(vx_i3_add(hull->box.min, hull->box.max), 1);
    vx_ivec3 along = vx_i3(hull->axis == 0, hull->axis == 1, hull->axis == 2);
    return vx_pos_move_units((vx_pos){.chunk = hull->space.home},
                             vx_i3_add(centre, vx_i3_scale(along, hull->sign * rise)));
}

/* Writes the position and the up side. */
static inline void vx_hull_store(const vx_hull *hull, vx_motion *motion) {
    motion->position = vx_hull_point(hull, -hull->height / 2);
    motion->up = (uint8_t)(hull->axis * 2 + (hull->sign < 0));
}

/* The side that points most nearly against the field. */
static inline vx_side vx_side_against(vx_vec3 field) {
    int axis = fabsf(field.y) > fabsf(field.x) ? 1 : 0;
    if (fabsf(field.z) > fabsf(field.v[axis]))
        axis = 2;
    return (vx_side)(axis * 2 + (field.v[axis] > 0));
}

/* Whether its feet touch something. */
bool vx_hull_stands(vx_hull *hull);
/* Moves as far as it can along one axis, and returns how far that was. */
int32_t vx_hull_sweep(vx_hull *hull, int axis, int32_t distance);
/* Sweeps across the up side, then along it. Returns a bit for each axis that was blocked. */
unsigned vx_hull_slide(vx_hull *hull, vx_ivec3 delta);
/* False, with nothing changed, if there is no room. */
bool vx_hull_turn(vx_hull *hull, vx_side up);
/* One step of getting out of the blocks that the body is in. */
void vx_hull_escape(vx_hull *hull);
