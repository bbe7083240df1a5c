/* One step of one body. docs/clients/physics.md states these rules for those who write their own
 * client, down to the order of the arithmetic: change both together. */
#include "world/field/field.h"
#include "world/physics/leeway.h"

/* m/s². Below this a body steers in all directions, and so can fly. */
#define WEAK_FIELD 3.0f
/* Of the walking speed: how much the velocity can change in one step on the ground, */
#define GRIP 0.2f
/* and how fast steering flies in a weak field. */
#define CRUISE 2.0f
/* A wall can be climbed when the field presses on it with VX_CLIMB_SLANT, by a body that leans
 * into it with this much of its intent. */
#define CLIMB_EFFORT 0.25f

typedef struct step {
    vx_hull hull;
    vx_f4 field, move, velocity;
    const vx_physique *physique;
    bool grounded;
    bool unhindered; /* it has moved all the way, and then needed no settling */
} step;

/* What is not finite, or too long to measure, becomes zero. */
static inline vx_f4 limit(vx_f4 vector, float max) {
    float squared = vx_f4_dot(vector, vector);
    if (squared <= max * max)
        return vector;
    return isfinite(squared) ? vector * (max / sqrtf(squared)) : (vx_f4){0};
}

static inline vx_f4 without_axis(vx_f4 vector, int axis) {
    return (vx_f4)((vx_i4)vector & ~vx_i4_axis(axis));
}

/* m/s² toward the body's feet. */
static inline float pull(const step *s) {
    return s->field[s->hull.axis] * (float)-s->hull.sign;
}

static inline void follow_field(step *s) {
    if (vx_field_favours_another_side(s->field, pull(s)) &&
        vx_space_clear(&s->hull.space, s->hull.box) &&
        vx_hull_turn(&s->hull, vx_side_against(vx_f4_to_v3(s->field))))
        s->grounded = false;
}

static inline vx_f4 approach(vx_f4 velocity, vx_f4 move, float speed) {
    /* A body that cannot walk still comes to rest. */
    return velocity + limit(move * speed - velocity, VX_MAX(speed, 1.0f) * GRIP);
}

static void steer(step *s) {
    if (vx_f4_dot(s->move, s->move) == 0)
        return;
    float strength = sqrtf(vx_f4_dot(s->field, s->field));
    bool weak = strength < WEAK_FIELD;
    float speed = s->physique->walk_speed * (weak ? CRUISE : 1);
    vx_f4 change = s->move * speed - s->velocity;
    if (!weak) {
        vx_f4 down = s->field * (1 / strength);
        change -= down * vx_f4_dot(change, down);
    }
    s->velocity += limit(change, s->physique->steering * VX_STEP_SECONDS);
}

static inline void accelerate(step *s, bool jump) {
    int axis = s->hull.axis;
    bool thrown_up = s->velocity[axis] * (float)s->hull.sign > 0;
    s->grounded = s->grounded && !thrown_up && pull(s) >= VX_MIN_PULL;
    if (s->physique->floats) {
        s->velocity = approach(s->velocity, s->move, s->physique->walk_speed);
    } else if (!s->grounded) {
        steer(s);
    } else {
        s->velocity = approach(without_axis(s->velocity, axis), without_axis(s->move, axis),
                               s->physique->walk_speed);
        if (jump && s->physique->jump_speed > 0) {
            s->velocity -= vx_f4_of(vx_v3_unit(vx_f4_to_v3(s->field))) * s->physique->jump_speed;
            s->grounded = false;
        }
    }
    if (!s->grounded)
        s->velocity += s->field * VX_STEP_SECONDS;
    s->velocity = limit(s->velocity, VX_MAX_SPEED);
}

static int32_t step_height(const step *s) {
    return (int32_t)(s->physique->step_height * VX_UNITS_PER_BLOCK);
}

/* How far the body has come from `start`, across its up side. */
static int32_t progress(const vx_hull *hull, const vx_box *start) {
    const vx_i4 moved = (hull->box.min - start->min) & ~vx_i4_axis(hull->axis);
    return abs(moved[0]) + abs(moved[1]) + abs(moved[2]);
}

/* Goes the same way from `start` again, but lifted, and keeps that if it gets further. */
static bool step_up(vx_hull *hull, const vx_box *start, vx_i4 delta, int32_t lift,
                    unsigned *blocked) {
    vx_box level = hull->box;
    int32_t to_beat = progress(hull, start);
    hull->box = *start;
    int32_t lifted = vx_hull_sweep(hull, hull->axis, hull->sign * lift);
    unsigned still_blocked = vx_hull_slide(hull, delta);
    if (progress(hull, start) <= to_beat) {
        hull->box = level;
        return false;
    }
    vx_hull_sweep(hull, hull->axis, -lifted);
    *blocked = still_blocked;
    return true;
}

/* Where the field is slanted, a gentle hill is made of tall steps whose walls face the sky. A body
 * in the air takes hold of them too, or its steering could pin it there. */
static bool climb(step *s, unsigned blocked) {
    vx_hull *hull = &s->hull;
    float effort = 0;
    for (int axis = 0; axis < 3; axis++) {
        float pressure = s->move[axis] > 0 ? s->field[axis] : -s->field[axis];
        if (axis != hull->axis && blocked >> axis & 1 && pressure >= pull(s) * VX_CLIMB_SLANT)
            effort = VX_MAX(effort, fabsf(s->move[axis]));
    }
    float speed = effort * s->physique->walk_speed;
    if (effort < CLIMB_EFFORT || step_height(s) == 0 || pull(s) < VX_MIN_PULL ||
        s->velocity[hull->axis] * (float)hull->sign >= speed)
        return false;
    vx_hull_sweep(hull, hull->axis,
                  hull->sign * (int32_t)(speed * VX_STEP_SECONDS * VX_UNITS_PER_BLOCK));
    s->velocity = without_axis(s->velocity, hull->axis);
    s->grounded = true;
    return true;
}

/* Keeps a walker on the ground if that is at most `drop` below. */
static inline void settle(step *s, int32_t drop) {
    vx_hull *hull = &s->hull;
    if (vx_hull_stands(hull))
        return;
    s->unhindered = false;
    int32_t fall = vx_space_sweep(&hull->space, &hull->box, hull->axis, -hull->sign * (drop + 1));
    s->grounded = abs(fall) <= drop;
    if (s->grounded)
        vx_box_shift(&hull->box, hull->axis, fall);
}

/* Returns whether the body now clings to a wall, and needs no floor. */
static bool collide(step *s, vx_i4 delta) {
    vx_hull *hull = &s->hull;
    vx_box start = hull->box;
    unsigned blocked = vx_hull_slide(hull, delta);
    /* The lower lift gets onto a slab under a low lintel. */
    bool stepped = s->grounded && blocked &&
                   (step_up(hull, &start, delta, step_height(s), &blocked) ||
                    step_up(hull, &start, delta, step_height(s) / 2, &blocked));
    if (blocked >> hull->axis & 1)
        s->grounded = delta[hull->axis] * hull->sign < 0 && pull(s) >= VX_MIN_PULL;
    bool clings = !stepped && climb(s, blocked);
    for (int axis = 0; axis < 3; axis++)
        if (blocked >> axis & 1)
            s->velocity = without_axis(s->velocity, axis);
    return clings;
}

static inline void travel(step *s) {
    vx_hull *hull = &s->hull;
    const vx_i4 delta = vx_units_of_lanes(s->velocity * VX_STEP_SECONDS);
    bool needs_floor = s->grounded;
    s->unhindered = vx_space_clear(&hull->space, vx_box_stretched(hull->box, delta));
    if (s->unhindered) {
        hull->box = vx_box_moved(hull->box, delta);
    } else if (vx_space_clear(&hull->space, hull->box)) {
        needs_floor &= !collide(s, delta);
    } else {
        vx_hull_escape(hull);
        s->velocity = (vx_f4){0};
        needs_floor = s->grounded = false;
    }
    if (needs_floor)
        settle(s, vx_i4_any(delta, -1) ? step_height(s) : 0);
}

__attribute__((always_inline)) static inline void begin(step *s, const vx_world *world,
                                                        const vx_physique *physique,
                                                        const vx_intent *intent,
                                                        const vx_motion *motion) {
    vx_hull_init(&s->hull, world, physique, motion);
    s->physique = physique;
    s->field = (vx_f4){0};
    s->move = limit(vx_f4_of(intent->move), 1);
    s->velocity = limit(vx_f4_of(motion->velocity), VX_MAX_SPEED);
    s->grounded = motion->grounded;
}

/* All that comes after the field is known. */
static bool finish(step *s, bool jump, vx_motion *motion) {
    follow_field(s);
    accelerate(s, jump);
    travel(s);
    if (s->hull.space.incomplete)
        return false;
    vx_hull_store(&s->hull, motion);
    motion->velocity = vx_f4_to_v3(s->velocity);
    motion->grounded = s->grounded;
    return true;
}

bool vx_physics_step(vx_world *world, const vx_physique *physique, vx_intent intent,
                     vx_motion *motion) {
    step s;
    begin(&s, world, physique, &intent, motion);
    if (!physique->floats) {
        vx_vec3 field;
        if (!vx_field_at(world, vx_hull_point(&s.hull, 0), &field))
            return false;
        s.field = vx_f4_of(field) * physique->field_strength;
    }
    return finish(&s, intent.jump, motion);
}

static inline bool find_field(step *s, vx_surroundings *near, vx_i4 block) {
    if (!vx_surroundings_have_field(near, block)) {
        near->leeway.width = 0;
        near->field_block = vx_i4_to_i3(block);
        near->has_field =
            vx_field_patch_at(s->hull.space.world, vx_hull_point(&s->hull, 0), &near->field);
        if (!near->has_field)
            return false;
    }
    s->field =
        vx_field_patch_sample(&near->field, vx_hull_centre(&s->hull)) * s->physique->field_strength;
    return true;
}

/* Not inlined, so that the steps that do without it need no room for its variables. */
__attribute__((noinline)) static vx_step_outcome
take_whole_step(const vx_world *world, vx_surroundings *near, const vx_physique *physique,
                const vx_intent *intent, vx_motion *motion) {
    step s;
    begin(&s, world, physique, intent, motion);
    const vx_i4 block = vx_i4_of(motion->position.chunk) * VX_CHUNK_SIDE +
                        (vx_hull_centre(&s.hull) >> VX_UNIT_BITS);
    vx_surroundings_follow(near, world, block, s.velocity);
    vx_space_use(&s.hull.space, near);
    const vx_i4 low = s.hull.box.min, velocity = (vx_i4)vx_f4_of(motion->velocity);
    const uint8_t up = motion->up;
    const bool grounded = motion->grounded;
    if ((!physique->floats && !find_field(&s, near, block)) || !finish(&s, intent->jump, motion))
        return VX_STEP_WAITS;
    if (s.grounded && !grounded)
        near->landing_speed =
            VX_MAX(near->landing_speed, vx_falling_speed(vx_f4_to_v3((vx_f4)velocity), motion->up));
    if (s.unhindered && !s.hull.space.read_chunks && (s.grounded || physique->floats))
        vx_leeway_find(near, &s.hull, physique, motion);
    const bool moved = vx_i4_any((s.hull.box.min ^ low) | ((vx_i4)s.velocity ^ velocity), -1) ||
                       motion->up != up || motion->grounded != grounded;
    return moved ? VX_STEP_MOVED : VX_STEP_STILL;
}

/* Whether a grounded body in its leeway neither turns nor leaves the ground. */
static inline bool stays_on_its_feet(const vx_surroundings *near, float field_strength,
                                     vx_i4 offset, vx_f4 velocity) {
    const int axis = near->leeway.up / 2, sign = near->leeway.up % 2 ? -1 : 1;
    const int32_t rise = sign * vx_even_units(near->leeway.height) / 2;
    const vx_f4 field =
        vx_field_patch_sample(&near->field, offset + (vx_i4_axis(axis) & rise)) * field_strength;
    const float toward_feet = field[axis] * (float)-sign;
    return toward_feet >= VX_MIN_PULL && !vx_field_favours_another_side(field, toward_feet) &&
           velocity[axis] * (float)sign <= 0;
}

vx_step_outcome vx_physics_step_among(vx_world *world, vx_surroundings *near,
                                      const vx_physique *physique, const vx_intent *intent,
                                      vx_motion *motion) {
    if (!vx_leeway_holds(near, physique, motion) || motion->grounded == physique->floats ||
        intent->jump)
        return take_whole_step(world, near, physique, intent, motion);
    /* Within the leeway, all that is left of a step is the change of velocity. */
    const vx_i4 offset = vx_i4_of(motion->position.offset);
    const vx_f4 before = vx_f4_of(motion->velocity);
    vx_f4 move = limit(vx_f4_of(intent->move), 1), velocity = limit(before, VX_MAX_SPEED);
    if (!physique->floats) {
        if (!stays_on_its_feet(near, physique->field_strength, offset, velocity))
            return take_whole_step(world, near, physique, intent, motion);
        move = without_axis(move, motion->up / 2);
        velocity = without_axis(velocity, motion->up / 2);
    }
    velocity = limit(approach(velocity, move, physique->walk_speed), VX_MAX_SPEED);
    const vx_i4 delta = vx_units_of_lanes(velocity * VX_STEP_SECONDS);
    if (!vx_leeway_has(&near->leeway, offset + delta))
        return take_whole_step(world, near, physique, intent, motion);
    motion->position.offset = vx_i4_to_i3(offset + delta);
    motion->velocity = vx_f4_to_v3(velocity);
    return vx_i4_any(delta | ((vx_i4)velocity ^ (vx_i4)before), -1) ? VX_STEP_MOVED : VX_STEP_STILL;
}
