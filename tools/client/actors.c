#include "client/actors.h"

#include "core/text.h"
#include "world/blocks/position.h"

/* Further than this between two samples is a teleport, and is not smoothed. */
enum { SMOOTH_METRES = 64 };
enum { ENTRIES_AT_ONCE = 64 };

static vx_seen_actor *find(const vx_actors *actors, uint32_t handle) {
    return handle < actors->by_handle.count ? actors->by_handle.items[handle] : NULL;
}

const vx_seen_actor *vx_actors_find(const vx_actors *actors, uint32_t handle) {
    return find(actors, handle);
}

static vx_err apply_entry(const vx_snapshot_entry *entry, const vx_pose *baseline, vx_pose *pose) {
    if (!vx_snapshot_entry_apply(entry, baseline, pose) ||
        (pose->stance & VX_STANCE_UP) >= VX_SIDE_COUNT)
        return vx_fail(VX_ERR_INVALID, "actor %u has an impossible pose", entry->handle);
    return VX_OK;
}

vx_err vx_actors_enter(vx_actors *actors, const vx_actor_enter_packet *enter) {
    if (find(actors, enter->handle))
        return vx_fail(VX_ERR_INVALID, "handle %u is in use", enter->handle);
    vx_reader reader = vx_reader_of(enter->state);
    vx_snapshot_entry entry = {0};
    vx_read_snapshot_entry(&reader, &entry);
    VX_TRY(vx_reader_check(&reader));
    vx_pose pose;
    VX_TRY(apply_entry(&entry, NULL, &pose));

    vx_seen_actor *actor = VX_NEW(vx_seen_actor);
    actor->handle = enter->handle;
    actor->id = enter->id;
    actor->entered_tick = enter->tick;
    actor->width = enter->width;
    actor->height = enter->height;
    vx_text_copy(actor->class_id, sizeof actor->class_id, enter->class_id);
    vx_text_copy(actor->name, sizeof actor->name, enter->name);
    while (actors->by_handle.count <= enter->handle) {
        vx_array_push(&actors->by_handle, NULL);
        vx_array_push(&actors->newest, (vx_actor_sample){0});
    }
    actors->by_handle.items[enter->handle] = actor;
    actors->newest.items[enter->handle] =
        (vx_actor_sample){.pose = pose, .tick = (uint32_t)enter->tick, .in_use = true};
    actors->count++;
    return VX_OK;
}

void vx_actors_leave(vx_actors *actors, uint32_t handle) {
    vx_seen_actor *actor = find(actors, handle);
    if (!actor)
        return;
    free(actor);
    actors->by_handle.items[handle] = NULL;
    actors->newest.items[handle].in_use = false;
    actors->count--;
}

/* Believes an early arrival at once and a late one slowly, since delay only ever adds. */
static void track_clock(vx_actors *actors, uint64_t tick, uint64_t now_ms) {
    double due_ms =
        actors->latest_due_ms + ((double)tick - (double)actors->latest_tick) * VX_STEP_MS;
    double late_ms = (double)now_ms - due_ms;
    actors->latest_due_ms = actors->latest && late_ms > 0 ? due_ms + late_ms / 32 : (double)now_ms;
    actors->latest_tick = tick;
}

/* NULL if there was none, or it was replaced too long ago to be a baseline. */
static const vx_actor_sample *sample_before(const vx_actors *actors,
                                            const vx_actor_sample *sample) {
    if (sample->snapshot == 0 || actors->latest - sample->snapshot >= VX_COUNT(actors->replaced))
        return NULL;
    return &actors->replaced[sample->snapshot % VX_COUNT(actors->replaced)].items[sample->previous];
}

/* Copies the samples that the entries will replace, and returns the place of the first. In a loop
 * of its own the processor waits for all of them at once. */
static uint32_t keep_replaced(vx_actors *actors, const vx_snapshot_entry *entries, size_t count) {
    vx_actor_samples *replaced = &actors->replaced[actors->latest % VX_COUNT(actors->replaced)];
    const size_t first = replaced->count;
    vx_array_reserve(replaced, first + count);
    for (size_t i = 0; i < count; i++)
        if (entries[i].handle < actors->newest.count)
            replaced->items[first + i] = actors->newest.items[entries[i].handle];
    replaced->count += count;
    return (uint32_t)first;
}

/* VX_ERR_NOT_FOUND, with no message, if the actor or the baseline is not known. */
static vx_err record(vx_actors *actors, const vx_snapshot_packet *snapshot,
                     const vx_snapshot_entry *entry, uint32_t replaced_at) {
    if (entry->handle >= actors->newest.count)
        return VX_ERR_NOT_FOUND;
    vx_actor_sample *newest = &actors->newest.items[entry->handle];
    if (!newest->in_use ||
        (!newest->snapshot && snapshot->tick <= find(actors, entry->handle)->entered_tick))
        return VX_ERR_NOT_FOUND;
    const vx_actor_sample *baseline = NULL;
    if (entry->age) {
        const uint32_t number = snapshot->number - entry->age;
        for (baseline = newest; baseline && baseline->snapshot > number;)
            baseline = sample_before(actors, baseline);
        if (number == 0 || !baseline || baseline->snapshot != number)
            return VX_ERR_NOT_FOUND;
    }
    const uint32_t animation = vx_animation_key(&newest->pose.animation);
    VX_TRY(apply_entry(entry, baseline ? &baseline->pose : NULL, &newest->pose));
    actors->states_changed |= animation != vx_animation_key(&newest->pose.animation);
    if (newest->snapshot != snapshot->number)
        newest->previous = replaced_at;
    newest->snapshot = snapshot->number;
    newest->tick = (uint32_t)snapshot->tick;
    return VX_OK;
}

vx_err vx_actors_apply(vx_actors *actors, const vx_snapshot_packet *snapshot, uint64_t now_ms,
                       uint64_t *entries) {
    track_clock(actors, snapshot->tick, now_ms);
    actors->latest = snapshot->number;
    actors->replaced[snapshot->number % VX_COUNT(actors->replaced)].count = 0;
    vx_reader reader = vx_reader_of(snapshot->entries);
    vx_snapshot_entry batch[ENTRIES_AT_ONCE];
    vx_snapshot_entry latest = {0};
    bool whole = true;
    while (vx_reader_left(&reader)) {
        uint32_t count = 0;
        for (; count < VX_COUNT(batch) && vx_reader_left(&reader) && !reader.failure; count++) {
            vx_read_snapshot_entry(&reader, &latest);
            batch[count] = latest;
        }
        VX_TRY(vx_reader_check(&reader));
        const uint32_t replaced_at = keep_replaced(actors, batch, count);
        for (uint32_t i = 0; i < count; i++) {
            vx_err err = record(actors, snapshot, &batch[i], replaced_at + i);
            if (err && err != VX_ERR_NOT_FOUND)
                return err;
            whole &= !err;
            *entries += !err;
        }
    }
    if (whole)
        actors->understood = snapshot->number;
    return VX_OK;
}

/* Ticks after the latest snapshot's, so zero or less for every sample but a fresh first one. */
static double time_of(const vx_actors *actors, const vx_actor_sample *sample) {
    return (int32_t)(sample->tick - (uint32_t)actors->latest_tick);
}

/* Finds the samples on both sides of `time`, and how far it lies from the one to the other. */
static double bracket(const vx_actors *actors, const vx_actor_sample *newest, double time,
                      const vx_actor_sample **before, const vx_actor_sample **after) {
    *before = *after = newest;
    while (time_of(actors, *before) > time && sample_before(actors, *before)) {
        *after = *before;
        *before = sample_before(actors, *after);
    }
    for (int axis = 0; axis < 3; axis++)
        if (llabs((*after)->pose.position[axis] - (*before)->pose.position[axis]) >
            (long long)SMOOTH_METRES * VX_POSE_UNITS_PER_METRE)
            return 1;
    double span = time_of(actors, *after) - time_of(actors, *before);
    return span > 0 ? VX_CLAMP((time - time_of(actors, *before)) / span, 0, 1) : 1;
}

static double shown_time(const vx_actors *actors, uint64_t now_ms) {
    return ((double)now_ms - actors->latest_due_ms - VX_CLIENT_INTERPOLATION_MS) / VX_STEP_MS;
}

uint64_t vx_actors_shown_tick(const vx_actors *actors, uint64_t now_ms) {
    double tick = (double)actors->latest_tick + VX_MIN(shown_time(actors, now_ms), 0) + 0.5;
    return (uint64_t)VX_CLAMP(tick, 0, 0x1p62);
}

vx_client_actor vx_actors_describe(const vx_actors *actors, const vx_seen_actor *actor,
                                   uint64_t now_ms) {
    double time = shown_time(actors, now_ms);
    const vx_actor_sample *newest = &actors->newest.items[actor->handle], *before, *after;
    double share = bracket(actors, newest, time, &before, &after);
    uint8_t stance = (share < 0.5 ? before : after)->pose.stance;
    vx_vec3 look = vx_v3_unit(
        vx_v3_add(vx_v3_scale(vx_direction_vector(before->pose.look), (float)(1 - share)),
                  vx_v3_scale(vx_direction_vector(after->pose.look), (float)share)));
    vx_client_actor shown = {.id = actor->id,
                             .class_id = actor->class_id,
                             .name = actor->name,
                             .width = actor->width,
                             .height = actor->height,
                             .news_age = (uint32_t)VX_MAX(-time_of(actors, newest), 0),
                             .grounded = stance & VX_STANCE_GROUNDED,
                             .playback = &before->pose.animation,
                             .tick = (double)actors->latest_tick + time};
    for (int axis = 0; axis < 3; axis++) {
        double from = (double)before->pose.position[axis];
        double to = (double)after->pose.position[axis];
        shown.feet[axis] = (from + (to - from) * share) / VX_POSE_UNITS_PER_METRE;
        shown.newest[axis] = (double)newest->pose.position[axis] / VX_POSE_UNITS_PER_METRE;
        shown.look[axis] = look.v[axis];
        shown.up[axis] = vx_side_normal(stance & VX_STANCE_UP).v[axis];
    }
    return shown;
}

void vx_actors_free(vx_actors *actors) {
    VX_EACH (actor, &actors->by_handle)
        free(*actor);
    vx_array_free(&actors->by_handle);
    vx_array_free(&actors->newest);
    for (size_t i = 0; i < VX_COUNT(actors->replaced); i++)
        vx_array_free(&actors->replaced[i]);
}
