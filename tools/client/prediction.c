#include "client/prediction.h"

#define EXCHANGE(a, b)              \
    do {                            \
        __typeof__(a) former = (a); \
        (a) = (b);                  \
        (b) = former;               \
    } while (0)

void vx_prediction_start(vx_prediction *prediction, vx_world *world) {
    prediction->world = world;
    prediction->physique = vx_player_physique();
    world->lists_touched = true;
}

static bool overlaps(const vx_surroundings *near, const vx_block_span *span) {
    for (int axis = 0; axis < 3; axis++)
        if (span->max.v[axis] < near->origin.v[axis] ||
            span->min.v[axis] >= near->origin.v[axis] + VX_SURROUNDINGS_SIDE)
            return false;
    return true;
}

static void forget_touched(vx_prediction *prediction) {
    vx_world *world = prediction->world;
    prediction->near.known &= world->touched.count < VX_MAX_TOUCHED;
    VX_EACH (span, &world->touched)
        prediction->near.known &= !overlaps(&prediction->near, span);
    world->touched.count = 0;
}

bool vx_prediction_field_at(const vx_prediction *prediction, vx_pos pos, vx_vec3 *acceleration) {
    const vx_surroundings *near = prediction->world->touched.count ? NULL : &prediction->near;
    return vx_physics_field_at(prediction->world, near, pos, acceleration);
}

static vx_ivec3 chunk_of(const vx_timed_change *change) {
    return change->kind == VX_CHANGE_BLOCK ? vx_chunk_of_block(change->at) : change->at;
}

static void swap(vx_prediction *prediction, vx_timed_change *change) {
    vx_chunk *chunk = vx_world_chunk(prediction->world, chunk_of(change));
    if (!chunk)
        return;
    if (change->kind == VX_CHANGE_FIELD) {
        EXCHANGE(chunk->field, change->field);
        vx_world_touch_chunk(prediction->world, change->at);
    } else if (change->kind == VX_CHANGE_VOXELS) {
        vx_voxels former = vx_voxels_copy(&chunk->voxels);
        vx_world_put_chunk(prediction->world, change->at, change->voxels);
        change->voxels = former;
    } else {
        vx_block former = vx_voxels_get(&chunk->voxels, vx_block_index(change->at));
        /* The block was checked when it arrived, and the chunk is held. */
        (void)vx_world_set_block(prediction->world, change->at, change->block, VX_AUTHOR_SERVER);
        prediction->world->changes.count = 0;
        change->block = former;
    }
}

static void release(vx_timed_change *change) {
    if (change->kind == VX_CHANGE_VOXELS)
        vx_voxels_free(&change->voxels);
    if (change->kind == VX_CHANGE_FIELD)
        free(change->field);
}

static void forget_changes(vx_prediction *prediction, size_t count) {
    if (count == 0)
        return;
    vx_timed_change *changes = prediction->changes.items;
    for (size_t i = 0; i < count; i++)
        release(&changes[i]);
    prediction->changes.count -= count;
    memmove(changes, changes + count, prediction->changes.count * sizeof *changes);
}

const vx_predicted_step *vx_prediction_record(const vx_prediction *prediction, uint64_t step) {
    return &prediction->steps[step % VX_PREDICTED_STEPS];
}

const vx_motion *vx_prediction_motion(const vx_prediction *prediction) {
    return &vx_prediction_record(prediction, prediction->step)->after;
}

bool vx_prediction_sighted(const vx_prediction *prediction) {
    return prediction->placed && !vx_prediction_record(prediction, prediction->step)->blind;
}

const vx_physique *vx_prediction_physique(const vx_prediction *prediction, uint64_t step) {
    const vx_physique *physique = &prediction->physique;
    VX_EACH (planned, &prediction->physiques)
        if (planned->after_step < step)
            physique = &planned->physique;
    return physique;
}

/* The step for which it is last needed as a plan. */
static uint64_t last_use(const vx_timed_physique *plan) {
    return plan->after_step + (vx_v3_dot(plan->knock_back, plan->knock_back) > 0);
}

/* Adopts the physiques that hold for every unconfirmed step, and the oldest of too many. */
static void settle_physiques(vx_prediction *prediction) {
    vx_timed_physique *first = prediction->physiques.items;
    size_t *count = &prediction->physiques.count;
    while (*count &&
           (last_use(first) <= prediction->confirmed_step || *count > VX_MAX_TIMED_CHANGES)) {
        prediction->physique = first->physique;
        memmove(first, first + 1, --*count * sizeof *first);
    }
}

void vx_prediction_plan_physique(vx_prediction *prediction, vx_timed_physique plan) {
    size_t *count = &prediction->physiques.count;
    while (*count && prediction->physiques.items[*count - 1].after_step >= plan.after_step)
        --*count;
    vx_array_push(&prediction->physiques, plan);
    settle_physiques(prediction);
    prediction->outdated |= prediction->placed && plan.after_step < prediction->step;
}

static void knock_back(const vx_prediction *prediction, uint64_t step, vx_motion *motion) {
    VX_EACH (plan, &prediction->physiques)
        if (plan->after_step + 1 == step && last_use(plan) == step)
            motion->velocity = vx_v3_add(motion->velocity, plan->knock_back);
}

static void simulate(vx_prediction *prediction, uint64_t step) {
    const vx_predicted_step *previous = vx_prediction_record(prediction, step - 1);
    vx_predicted_step *record = &prediction->steps[step % VX_PREDICTED_STEPS];
    vx_intent intent = {.move = vx_direction_vector(record->input.move),
                        .jump = record->input.buttons & VX_BUTTON_JUMP};
    forget_touched(prediction);
    record->after = previous->after;
    record->blind =
        previous->blind || !prediction->enabled || !prediction->placed || prediction->held;
    if (record->blind)
        return;
    knock_back(prediction, step, &record->after);
    record->blind = vx_physics_step_among(prediction->world, &prediction->near,
                                          vx_prediction_physique(prediction, step), &intent,
                                          &record->after) == VX_STEP_WAITS;
}

void vx_prediction_step(vx_prediction *prediction, vx_input_packet input) {
    VX_ASSERT(prediction->step - prediction->confirmed_step < VX_PREDICTED_STEPS - 1);
    input.step = ++prediction->step;
    prediction->steps[input.step % VX_PREDICTED_STEPS].input = input;
    simulate(prediction, input.step);
}

/* Only a fall at great speed with a long delay goes further, and is then corrected as usual. */
static bool matters(const vx_prediction *prediction, const vx_timed_change *change) {
    enum { NEAR_CHUNKS = 4 };
    vx_ivec3 away = vx_i3_sub(chunk_of(change), prediction->confirmed.position.chunk);
    return vx_coordinates_within(away, -NEAR_CHUNKS, NEAR_CHUNKS + 1);
}

void vx_prediction_change(vx_prediction *prediction, vx_timed_change change) {
    swap(prediction, &change);
    if (!prediction->enabled || !prediction->placed || !matters(prediction, &change)) {
        vx_prediction_forget_chunk(prediction, chunk_of(&change));
        release(&change);
        return;
    }
    if (prediction->changes.count == VX_MAX_TIMED_CHANGES)
        forget_changes(prediction, 1);
    vx_array_push(&prediction->changes, change);
    prediction->outdated = true;
}

void vx_prediction_forget_chunk(vx_prediction *prediction, vx_ivec3 chunk) {
    size_t kept = 0;
    VX_EACH (change, &prediction->changes) {
        if (vx_i3_equal(chunk_of(change), chunk))
            release(change);
        else
            prediction->changes.items[kept++] = *change;
    }
    prediction->changes.count = kept;
}

void vx_prediction_confirm(vx_prediction *prediction, uint64_t step, const vx_motion *motion) {
    vx_predicted_step *record = &prediction->steps[step % VX_PREDICTED_STEPS];
    if (!vx_prediction_sighted(prediction) || !vx_motion_equal(&record->after, motion))
        prediction->outdated = true;
    prediction->placed = true;
    prediction->confirmed_step = step;
    prediction->confirmed = *motion;
    settle_physiques(prediction);

    size_t past = 0;
    while (past < prediction->changes.count && prediction->changes.items[past].after_step <= step)
        past++;
    forget_changes(prediction, past);
}

void vx_prediction_replay(vx_prediction *prediction) {
    if (!prediction->outdated)
        return;
    prediction->outdated = false;
    vx_timed_change *changes = prediction->changes.items;
    size_t count = prediction->changes.count;
    size_t made = count;
    while (made > 0)
        swap(prediction, &changes[--made]);

    vx_predicted_step *start = &prediction->steps[prediction->confirmed_step % VX_PREDICTED_STEPS];
    start->after = prediction->confirmed;
    start->blind = !prediction->placed;
    for (uint64_t step = prediction->confirmed_step + 1; step <= prediction->step; step++) {
        while (made < count && changes[made].after_step < step)
            swap(prediction, &changes[made++]);
        simulate(prediction, step);
    }
    while (made < count)
        swap(prediction, &changes[made++]);
}

void vx_prediction_free(vx_prediction *prediction) {
    forget_changes(prediction, prediction->changes.count);
    vx_array_free(&prediction->changes);
    vx_array_free(&prediction->physiques);
}
