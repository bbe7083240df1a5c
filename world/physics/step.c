/* One step of one body. docs/clients/physics.md states these rules for those who write their own
 * client, down to the order of the arithmetic: change both together. */
#include "world/field/field.h"
#include "world/physics/hull.h"

/* Another side becomes up once the field favours it by this factor. */
#define TURN_MARGIN 1.25f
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
    const vx_physique *physique;
    vx_vec3 field, move, velocity;
    bool grounded;
} step;

/* What is not finite, or too long to measure, becomes zero. */
static inline vx_vec3 limit(vx_vec3 vector, float max) {
    float squared = vx_v3_dot(vector, vector);
    if (squared <= max * max)
        return vector;
    return isfinite(squared) ? vx_v3_scale(vector, max / sqrtf(squared)) : vx_v3(0, 0, 0);
}

static inline vx_vec3 without_axis(vx_vec3 vector, int axis) {
    return vx_v3(axis == 0 ? 0 : vector.x, axis == 1 ? 0 : vector.y, axis == 2 ? 0 : vector.z);
}

/* m/s² toward the body's feet. */
static inline float pull(const step *s) {
    return s->field.v[s->hull.axis] * (float)-s->hull.sign;
}

static void follow_field(step *s) {
    float strongest = VX_MAX(VX_MAX(fabsf(s->field.x), fabsf(s->field.y)), fabsf(s->field.z));
    if (strongest < VX_MIN_PULL || strongest <= pull(s) * TURN_MARGIN)
        return;
    if (vx_space_clear(&s->hull.space, &s->hull.box) &&
        vx_hull_turn(&s->hull, vx_side_against(s->field)))
        s->grounded = false;
}

static inline void approach(step *s, vx_vec3 move) {
    float speed = s->physique->walk_speed;
    vx_vec3 change = vx_v3_sub(vx_v3_scale(move, speed), s->velocity);
    /* A body that cannot walk still comes to rest. */
    s->velocity = vx_v3_add(s->velocity, limit(change, VX_MAX(speed, 1.0f) * GRIP));
}

static void steer(step *s) {
    if (vx_v3_dot(s->move, s->move) == 0)
        return;
    float strength = vx_v3_length(s->field);
    bool weak = strength < WEAK_FIELD;
    float speed = s->physique->walk_speed * (weak ? CRUISE : 1);
    vx_vec3 change = vx_v3_sub(vx_v3_scale(s->move, speed), s->velocity);
    if (!weak) {
        vx_vec3 down = vx_v3_scale(s->field, 1 / strength);
        change = vx_v3_sub(change, vx_v3_scale(down, vx_v3_dot(change, down)));
    }
    s->velocity = vx_v3_add(s->velocity, limit(change, s->physique->steering * VX_STEP_SECONDS));
}

static void accelerate(step *s, bool jump) {
    int axis = s->hull.axis;
    bool thrown_up = s->velocity.v[axis] * (float)s->hull.sign > 0;
    s->grounded = s->grounded && !thrown_up && pull(s) >= VX_MIN_PULL;
    if (s->physique->floats) {
        approach(s, s->move);
    } else if (!s->grounded) {
        steer(s);
    } else {
        s->velocity = without_axis(s->velocity, axis);
        approach(s, without_axis(s->move, axis));
        if (jump && s->physique->jump_speed > 0) {
            vx_vec3 leap = vx_v3_scale(vx_v3_unit(s->field), s->physique->jump_speed);
            s->velocity = vx_v3_sub(s->velocity, leap);
            s->grounded = false;
        }
    }
    if (!s->grounded)
        s->velocity = vx_v3_add(s->velocity, vx_v3_scale(s->field, VX_STEP_SECONDS));
    s->velocity = limit(s->velocity, VX_MAX_SPEED);
}

static int32_t step_height(const step *s) {
    return (int32_t)(s->physique->step_height * VX_UNITS_PER_BLOCK);
}

/* How far the body has come from `start`, across its up side. */
static int32_t progress(const vx_hull *hull, const vx_box *start) {
    vx_ivec3 moved = vx_i3_sub(hull->box.min, start->min);
    moved.v[hull->axis] = 0;
    return abs(moved.x) + abs(moved.y) + abs(moved.z);
}

/* Goes the same way from `start` again, but lifted, and keeps that if it gets further. */
static bool step_up(vx_hull *hull, const vx_box *start, vx_ivec3 delta, int32_t lift,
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
        float pressure = s->move.v[axis] > 0 ? s->field.v[axis] : -s->field.v[axis];
        if (axis != hull->axis && blocked >> axis & 1 && pressure >= pull(s) * VX_CLIMB_SLANT)
            effort = VX_MAX(effort, fabsf(s->move.v[axis]));
    }
    float speed = effort * s->physique->walk_speed;
    if (effort < CLIMB_EFFORT || step_height(s) == 0 || pull(s) < VX_MIN_PULL ||
        s->velocity.v[hull->axis] * (float)hull->sign >= speed)
        return false;
    vx_hull_sweep(hull, hull->axis,
                  hull->sign * (int32_t)(speed * VX_STEP_SECONDS * VX_UNITS_PER_BLOCK));
    s->velocity.v[hull->axis] = 0;
    s->grounded = true;
    return true;
}

/* Keeps a walker on the ground if that is at most `drop` below. */
static void settle(step *s, int32_t drop) {
    vx_hull *hull = &s->hull;
    if (vx_hull_stands(hull))
        return;
    int32_t fall = vx_space_sweep(&hull->space, &hull->box, hull->axis, -hull->sign * (drop + 1));
    s->grounded = abs(fall) <= drop;
    if (s->grounded)
        vx_box_shift(&hull->box, hull->axis, fall);
}

/* Returns whether the body now clings to a wall, and needs no floor. */
static bool collide(step *s, vx_ivec3 delta) {
    vx_hull *hull = &s->hull;
    vx_box start = hull->box;
    unsigned blocked = vx_hull_slide(hull, delta);
    /* The lower lift gets onto a slab under a low lintel. */
    bool stepped = s->grounded && blocked &&
                   (step_up(hull, &start, delta, step_height(s), &blocked) ||
                    step_up(hull, &start, delta, step_height(s) / 2, &blocked));
    if (blocked >> hull->axis & 1)
        s->grounded = delta.v[hull->axis] * hull->sign < 0 && pull(s) >= VX_MIN_PULL;
    bool clings = !stepped && climb(s, blocked);
    for (int axis = 0; axis < 3; axis++)
        if (blocked >> axis & 1)
            s->velocity.v[axis] = 0;
    return clings;
}

static void travel(step *s) {
    vx_hull *hull = &s->hull;
    vx_ivec3 delta = vx_units_of_metres(vx_v3_scale(s->velocity, VX_STEP_SECONDS));
    vx_box swept;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        swept.min.v[axis] = hull->box.min.v[axis] + VX_MIN(delta.v[axis], 0);
        swept.max.v[axis] = hull->box.max.v[axis] + VX_MAX(delta.v[axis], 0);
    }
    bool needs_floor = s->grounded;
    if (vx_space_clear(&hull->space, &swept)) {
        hull->box = vx_box_moved(hull->box, delta);
    } else if (vx_space_clear(&hull->space, &hull->box)) {
        needs_floor &= !collide(s, delta);
    } else {
        vx_hull_escape(hull);
        s->velocity = vx_v3(0, 0, 0);
        needs_floor = s->grounded = false;
    }
    if (needs_floor)
        settle(s, vx_i3_equal(delta, vx_i3(0, 0, 0)) ? 0 : step_height(s));
}

bool vx_physics_step(vx_world *world, const vx_physique *physique, vx_intent intent,
                     vx_motion *motion) {
    /* Member by member: copying whole structs here would stall the processor's loads. */
    step s;
    vx_hull_init(&s.hull, world, physique, motion);
    s.physique = physique;
    s.field = vx_v3(0, 0, 0);
    s.move = limit(intent.move, 1);
    s.velocity = limit(motion->velocity, VX_MAX_SPEED);
    s.grounded = motion->grounded;
    if (!physique->floats) {
        if (!vx_field_at(world, vx_hull_point(&s.hull, 0), &s.field))
            return false;
        follow_field(&s);
    }
    accelerate(&s, intent.jump);
    travel(&s);
    if (s.hull.space.incomplete)
        return false;
    vx_hull_store(&s.hull, motion);
    motion->velocity = s.velocity;
    motion->grounded = s.grounded;
    return true;
}
