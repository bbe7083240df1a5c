#include "world/ai/path/moves.h"

#include "world/field/field.h"
#include "world/physics/reckon.h"

#define ARRIVED 0.02f     /* m */
#define CLEARANCE 0.05f   /* m by which a body must be narrower than a gap */
#define GROUND_GAIN 12.0f /* m/s of speed for each metre that is left */
#define AIR_GAIN 4.0f
#define SAFE_LANDING 13.0f /* m/s: a drop of 4 m at 20 m/s² */
#define LOST_SPEED 17.0f   /* m/s at which a fall is taken to have no safe end */
#define MAX_JUMP_HEIGHT 8.0f

enum {
    MAX_TRIED_STEPS = 256,
    MAX_JUMP_LENGTH = 3, /* m, which clears a gap of 2 */
};

static vx_vec3 normal(unsigned side) {
    return vx_i3_to_v3(vx_side_normal((vx_side)side));
}

/* Where the lattice lies within a block. A body that needs two blocks walks on their border. */
static vx_vec3 lattice_offset(const vx_physique *physique, const vx_motion *motion) {
    const float across = (int)ceilf(physique->width + CLEARANCE) % 2 ? 0.5f : 0;
    vx_vec3 offset = vx_v3(across, across, across);
    offset.v[motion->up / 2] = 0;
    return offset;
}

vx_ivec3 vx_place_of(const vx_physique *physique, const vx_motion *motion) {
    const vx_vec3 rounding = vx_v3_sub(vx_v3(0.5f, 0.5f, 0.5f), lattice_offset(physique, motion));
    return vx_pos_block(vx_pos_move(motion->position, rounding));
}

static vx_pos lattice_point(const vx_physique *physique, const vx_motion *motion) {
    return vx_pos_move(vx_pos_of_block(vx_place_of(physique, motion)),
                       lattice_offset(physique, motion));
}

vx_vec3 vx_move_steerable(const vx_physique *physique, const vx_motion *motion, vx_vec3 offset) {
    if (!physique->floats)
        offset.v[motion->up / 2] = 0;
    return offset;
}

vx_intent vx_move_toward(const vx_physique *physique, const vx_motion *motion, float speed,
                         vx_vec3 offset) {
    offset = vx_move_steerable(physique, motion, offset);
    const float gain = motion->grounded || physique->floats ? GROUND_GAIN : AIR_GAIN;
    const float wanted = VX_MIN(speed, vx_v3_length(offset) * gain);
    return (vx_intent){.move = vx_v3_scale(vx_v3_unit(offset), wanted / physique->walk_speed)};
}

/* Changes `motion` only if it gets there. */
static vx_stride go_straight(vx_mover *mover, vx_pos aim, float lift, vx_motion *motion) {
    const vx_vec3 way = vx_pos_delta(motion->position, aim);
    mover->work--;
    if (!mover->physique.floats)
        return vx_physics_stride(mover->world, &mover->physique, way, lift, motion);
    vx_motion moved = *motion;
    vx_physics_shove(mover->world, NULL, &mover->physique, way, &moved);
    if (!vx_pos_equal(moved.position, aim))
        return VX_STRIDE_WALL;
    *motion = moved;
    return VX_STRIDE_MADE;
}

void vx_move_onto_lattice(vx_mover *mover, vx_motion *motion) {
    motion->velocity = vx_v3(0, 0, 0);
    go_straight(mover, lattice_point(&mover->physique, motion), 0, motion);
}

bool vx_move_by(vx_mover *mover, const vx_motion *from, vx_vec3 metres, vx_move *move) {
    *move = (vx_move){*from, .kind = VX_MOVE_STRAIGHT};
    return go_straight(mover, vx_pos_move(from->position, metres), 0, &move->end) == VX_STRIDE_MADE;
}

static bool take_step(vx_mover *mover, vx_intent intent, vx_motion *motion) {
    mover->work--;
    return vx_physics_step_among(mover->world, &mover->near, &mover->physique, &intent, motion) !=
               VX_STEP_WAITS ||
           vx_physics_step(mover->world, &mover->physique, intent, motion);
}

/* Heads for `aim` until it stands there, or until it has turned and come to rest. */
static bool try_out(vx_mover *mover, vx_pos aim, bool jump, vx_motion *motion) {
    const vx_physique *physique = &mover->physique;
    const uint8_t up = motion->up;
    bool turned = false;
    for (int step = 0; step < MAX_TRIED_STEPS; step++) {
        const vx_motion before = *motion;
        vx_intent intent = {0};
        if (!turned)
            intent =
                vx_move_toward(physique, motion, mover->speed, vx_pos_delta(motion->position, aim));
        intent.jump = jump && step == 0;
        if (!take_step(mover, intent, motion) || vx_v3_length(motion->velocity) > LOST_SPEED)
            return false;
        turned |= motion->up != up;
        if (!motion->grounded)
            continue;
        if (vx_falling_speed(before.velocity, motion->up) > SAFE_LANDING)
            return false;
        const vx_vec3 left =
            vx_move_steerable(physique, motion, vx_pos_delta(motion->position, aim));
        if (!turned && vx_v3_length(left) < ARRIVED)
            return true;
        if (vx_v3_length(vx_pos_delta(before.position, motion->position)) < ARRIVED / 16)
            return turned && motion->up != up;
    }
    return false;
}

typedef struct listing {
    vx_mover *mover;
    const vx_motion *from;
    vx_pos point; /* of the lattice */
    vx_move *moves;
    size_t count;
} listing;

static void add(listing *list, vx_motion end, vx_pos aim, vx_move_kind kind) {
    end.velocity = vx_v3(0, 0, 0);
    list->moves[list->count++] = (vx_move){end, vx_pos_delta(end.position, aim), kind};
}

static bool add_tried(listing *list, vx_pos aim, vx_move_kind kind) {
    vx_motion end = *list->from;
    const bool made = try_out(list->mover, aim, kind == VX_MOVE_JUMP, &end);
    if (made)
        add(list, end, aim, kind);
    return made;
}

static float jump_height(const listing *list) {
    const float speed = list->mover->physique.jump_speed;
    vx_vec3 field;
    if (speed == 0 || !vx_field_at(list->mover->world, list->from->position, &field))
        return 0;
    return VX_MIN(speed * speed / (2 * VX_MAX(vx_v3_length(field), 1)), MAX_JUMP_HEIGHT);
}

/* A stride from the top of the jump spares most tries. */
static bool add_jump(listing *list, vx_pos aim) {
    const float height = jump_height(list);
    vx_motion end = *list->from;
    return height > 0 && go_straight(list->mover, aim, height, &end) == VX_STRIDE_MADE &&
           add_tried(list, aim, VX_MOVE_JUMP);
}

/* At most two. True for a level stride, which is then the only one. */
static bool add_along(listing *list, unsigned side) {
    const vx_physique *physique = &list->mover->physique;
    const vx_pos aim = vx_pos_move(list->point, normal(side));
    vx_motion end = *list->from;
    const vx_stride stride = go_straight(list->mover, aim, physique->step_height, &end);
    if (stride == VX_STRIDE_MADE) {
        add(list, end, end.position, VX_MOVE_STRAIGHT);
        return physique->floats ||
               vx_pos_delta(list->from->position, end.position).v[end.up / 2] == 0;
    }
    if (physique->floats)
        return false;
    if (!add_tried(list, aim, VX_MOVE_TRIED) && stride == VX_STRIDE_WALL)
        add_jump(list, aim);
    for (int length = 2; stride == VX_STRIDE_NO_FLOOR && length <= MAX_JUMP_LENGTH; length++)
        if (add_jump(list, vx_pos_move(list->point, vx_v3_scale(normal(side), (float)length))))
            break;
    return false;
}

static void add_diagonal(listing *list, unsigned first, unsigned second) {
    const vx_pos aim = vx_pos_move(list->point, vx_v3_add(normal(first), normal(second)));
    vx_motion end = *list->from;
    if (go_straight(list->mover, aim, 0, &end) == VX_STRIDE_MADE)
        add(list, end, end.position, VX_MOVE_STRAIGHT);
}

size_t vx_moves_from(vx_mover *mover, const vx_motion *from, vx_move moves[VX_MOVES_FROM_A_PLACE]) {
    listing list = {mover, from, lattice_point(&mover->physique, from), .moves = moves};
    bool level[VX_SIDE_COUNT];
    for (unsigned side = 0; side < VX_SIDE_COUNT; side++)
        level[side] =
            (mover->physique.floats || side / 2 != from->up / 2u) && add_along(&list, side);
    for (unsigned first = 0; first < VX_SIDE_COUNT; first++)
        for (unsigned second = (first | 1) + 1; second < VX_SIDE_COUNT; second++)
            if (level[first] && level[second])
                add_diagonal(&list, first, second);
    return list.count;
}
