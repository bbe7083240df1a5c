/* How one body moves in one step. The server and a predicting client run this same code. */
#pragma once

#include "world/physics/surroundings.h"

enum {
    VX_MAX_SPEED = 60,          /* m/s */
    VX_MAX_FOOTING_RANGE = 512, /* m */
    VX_MAX_FIELD_FACTOR = 10,
};

/* What a kind of body is like. */
typedef struct vx_physique {
    float width, height;  /* m: a box that stands along the body's up side */
    float walk_speed;     /* m/s */
    float jump_speed;     /* m/s */
    float step_height;    /* m that it climbs without jumping */
    float steering;       /* m/s² in free fall */
    float field_strength; /* what the field is multiplied by */
    bool floats;          /* ignores fields, and moves in all directions at walk_speed */
} vx_physique;

/* All the state that a step carries to the next. */
typedef struct vx_motion {
    vx_pos position;  /* the feet: the middle of the box's bottom face */
    vx_vec3 velocity; /* m/s */
    uint8_t up;       /* a vx_side */
    bool grounded;
} vx_motion;

typedef struct vx_intent {
    vx_vec3 move; /* in the world's frame; length 1 is full speed, and more counts as 1 */
    bool jump;
} vx_intent;

/* Shortened to VX_MAX_SPEED. */
static inline vx_vec3 vx_speed_limited(vx_vec3 velocity) {
    const float speed = vx_v3_length(velocity);
    return speed > VX_MAX_SPEED ? vx_v3_scale(velocity, VX_MAX_SPEED / speed) : velocity;
}

/* m/s toward the feet. */
static inline float vx_falling_speed(vx_vec3 velocity, unsigned up) {
    return up % 2 ? velocity.v[up / 2] : -velocity.v[up / 2];
}

vx_physique vx_player_physique(void);
/* The same body as an editor or a flying player has it. */
vx_physique vx_physique_flying(const vx_physique *physique);
/* Refuses sizes and speeds outside the limits that a step relies on. */
vx_err vx_physique_check(const vx_physique *physique);

/* Advances one step. False, with nothing changed, while the surroundings are not loaded. */
bool vx_physics_step(vx_world *world, const vx_physique *physique, vx_intent intent,
                     vx_motion *motion);

typedef enum vx_step_outcome {
    VX_STEP_WAITS, /* nothing has changed, for want of a chunk or a field cell */
    VX_STEP_STILL, /* the motion is as it was */
    VX_STEP_MOVED,
} vx_step_outcome;

/* The same step, by way of `near`, which it keeps around the body. It builds no field cell, and
 * changes nothing in the world: so steps of different bodies may run on different threads. */
vx_step_outcome vx_physics_step_among(vx_world *world, vx_surroundings *near,
                                      const vx_physique *physique, const vx_intent *intent,
                                      vx_motion *motion);

/* For the next three, `near` only saves time, and may be NULL. */

/* Like vx_field_at(). */
bool vx_physics_field_at(vx_world *world, const vx_surroundings *near, vx_pos pos,
                         vx_vec3 *acceleration);
/* Moves a body as far as blocks allow, and leaves its velocity alone. */
void vx_physics_shove(const vx_world *world, const vx_surroundings *near,
                      const vx_physique *physique, vx_vec3 metres, vx_motion *motion);
/* Whether the body could go that way, over steps, without meeting a wall, a long drop or unloaded
 * space. If so, `motion` is put where it would end. A walker's way lies across its up side. */
bool vx_physics_probe(vx_world *world, const vx_surroundings *near, const vx_physique *physique,
                      vx_vec3 metres, vx_motion *motion);

vx_pos vx_motion_centre(const vx_physique *physique, const vx_motion *motion);
vx_pos vx_motion_eye(const vx_physique *physique, const vx_motion *motion);
/* Half the box's size along each of the world's axes, in metres. */
vx_vec3 vx_motion_half_size(const vx_physique *physique, const vx_motion *motion);
bool vx_motion_equal(const vx_motion *a, const vx_motion *b);
/* Whether the body is in loaded space and inside no solid block. */
bool vx_motion_fits(const vx_world *world, const vx_physique *physique, const vx_motion *motion);
/* Whether the body would be inside `block` if that stood at `at`. */
bool vx_motion_overlaps_block(const vx_block_types *types, const vx_physique *physique,
                              const vx_motion *motion, vx_ivec3 at, vx_block block);

/* Stands a body on the first ground along the field from `from`, or, when `from` is inside the
 * ground, at the nearest free place against the field. Looks at most `range` metres.
 * A body that floats only gets out of the ground. VX_ERR_NOT_LOADED asks to be tried again later;
 * VX_ERR_NOT_FOUND is final. */
vx_err vx_physics_find_footing(vx_world *world, const vx_physique *physique, vx_pos from, int range,
                               vx_motion *motion);
