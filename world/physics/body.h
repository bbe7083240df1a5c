/* A body as a box among blocks, for the length of one step. Private to world/physics. */
#pragma once

#include "world/physics/collide.h"

/* m/s². Anything less gives no up and holds no body on the ground. */
#define VX_MIN_PULL 0.5f

typedef struct vx_body {
    vx_space space;
    vx_box box;
    int32_t width, height; /* units; even, so that the box has an exact middle */
    int axis, sign;        /* of its up side */
} vx_body;

static inline int32_t vx_even_units(float metres) {
    return 2 * (int32_t)(metres * (0.5f * VX_UNITS_PER_BLOCK));
}

static inline void vx_body_set_up(vx_body *body, unsigned side) {
    body->axis = (int)side / 2;
    body->sign = side % 2 ? -1 : 1;
}

static inline void vx_body_init(vx_body *body, const vx_world *world, const vx_physique *physique,
                                const vx_motion *motion) {
    body->space = vx_space_around(world, motion->position.chunk);
    body->width = vx_even_units(physique->width);
    body->height = vx_even_units(physique->height);
    vx_body_set_up(body, motion->up);
    int32_t half = body->width / 2, lift = body->sign * body->height;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int32_t feet = motion->position.offset.v[axis];
        body->box.min.v[axis] = feet + (axis == body->axis ? VX_MIN(lift, 0) : -half);
        body->box.max.v[axis] = feet + (axis == body->axis ? VX_MAX(lift, 0) : half);
    }
}

/* The point on the body's upright line that is `rise` units above its centre. */
__attribute__((always_inline)) static inline vx_pos vx_body_point(const vx_body *body,
                                                                  int32_t rise) {
    vx_ivec3 centre = vx_i3_shift_down(vx_i3_add(body->box.min, body->box.max), 1);
    vx_ivec3 along = vx_i3(body->axis == 0, body->axis == 1, body->axis == 2);
    return vx_pos_move_units((vx_pos){.chunk = body->space.home},
                             vx_i3_add(centre, vx_i3_scale(along, body->sign * rise)));
}

/* Writes the position and the up side. */
static inline void vx_body_store(const vx_body *body, vx_motion *motion) {
    motion->position = vx_body_point(body, -body->height / 2);
    motion->up = (uint8_t)(body->axis * 2 + (body->sign < 0));
}

/* The side that points most nearly against the field. */
static inline vx_side vx_side_against(vx_vec3 field) {
    int axis = fabsf(field.y) > fabsf(field.x) ? 1 : 0;
    if (fabsf(field.z) > fabsf(field.v[axis]))
        axis = 2;
    return (vx_side)(axis * 2 + (field.v[axis] > 0));
}

/* Whether its feet touch something. */
bool vx_body_stands(vx_body *body);
/* Moves as far as it can along one axis, and returns how far that was. */
int32_t vx_body_sweep(vx_body *body, int axis, int32_t distance);
/* Sweeps across the up side, then along it. Returns a bit for each axis that was blocked. */
unsigned vx_body_slide(vx_body *body, vx_ivec3 delta);
/* False, with nothing changed, if there is no room. */
bool vx_body_turn(vx_body *body, vx_side up);
/* One step of getting out of the blocks that the body is in. */
void vx_body_escape(vx_body *body);
