/* A body as a box among blocks, for the length of one step. Private to world/physics. */
#pragma once

#include "world/physics/collide.h"

/* m/s². Anything less gives no up and holds no body on the ground. */
#define VX_MIN_PULL 0.5f
/* Another side becomes up once the field favours it by this factor. */
#define VX_TURN_MARGIN 1.25f
/* The least share of its pull on the floor that the field puts on a wall that can be climbed. */
#define VX_CLIMB_SLANT 0.3f

typedef struct vx_hull {
    vx_box box;
    vx_space space;
    int32_t width, height; /* units; even, so that the box has an exact middle */
    int axis, sign;        /* of its up side */
} vx_hull;

static inline int32_t vx_even_units(float metres) {
    return 2 * (int32_t)(metres * (0.5f * VX_UNITS_PER_BLOCK));
}

/* Rounds toward zero. */
static inline vx_i4 vx_units_of_lanes(vx_f4 metres) {
    return vx_f4_to_i4(metres * (float)VX_UNITS_PER_BLOCK);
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
    const vx_i4 along = vx_i4_axis(hull->axis), across = vx_i4_of(vx_i3(-1, -1, -1)) & ~along;
    hull->box.min = vx_i4_of(motion->position.offset) - (across & hull->width / 2) -
                    (along & (hull->sign < 0 ? hull->height : 0));
    hull->box.max = hull->box.min + (across & hull->width) + (along & hull->height);
}

static inline vx_i4 vx_hull_centre(const vx_hull *hull) {
    return (hull->box.min + hull->box.max) >> 1;
}

/* The point on the body's upright line that is `rise` units above its centre. */
__attribute__((always_inline)) static inline vx_pos vx_hull_point(const vx_hull *hull,
                                                                  int32_t rise) {
    const vx_i4 units = vx_hull_centre(hull) + (vx_i4_axis(hull->axis) & hull->sign * rise);
    return (vx_pos){vx_i4_to_i3(vx_i4_of(hull->space.home) + (units >> VX_CHUNK_UNIT_BITS)),
                    vx_i4_to_i3(units & (VX_UNITS_PER_CHUNK - 1))};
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

static inline bool vx_field_favours_another_side(vx_f4 field, float toward_feet) {
    const vx_f4 size = (vx_f4)((vx_i4)field & INT32_MAX);
    return vx_i4_any((size >= VX_MIN_PULL) & (size > toward_feet * VX_TURN_MARGIN), -1);
}

/* Whether its feet touch something. */
__attribute__((always_inline)) static inline bool vx_hull_stands(vx_hull *hull) {
    const vx_i4 along = vx_i4_axis(hull->axis);
    const vx_i4 under = hull->sign > 0 ? hull->box.min - 1 : hull->box.max;
    return !vx_space_clear(&hull->space, (vx_box){vx_i4_select(along, under, hull->box.min),
                                                  vx_i4_select(along, under + 1, hull->box.max)});
}

/* Moves as far as it can along one axis, and returns how far that was. */
int32_t vx_hull_sweep(vx_hull *hull, int axis, int32_t distance);
/* Sweeps across the up side, then along it. Returns a bit for each axis that was blocked. */
unsigned vx_hull_slide(vx_hull *hull, vx_i4 delta);
/* False, with nothing changed, if there is no room. */
bool vx_hull_turn(vx_hull *hull, vx_side up);
/* One step of getting out of the blocks that the body is in. */
void vx_hull_escape(vx_hull *hull);
