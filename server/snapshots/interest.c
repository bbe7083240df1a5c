#include "server/snapshots/interest.h"

enum {
    LEAVE_MARGIN_METRES = 8,
    MAX_ENTRIES_PER_SCAN = 96,
    /* Snapshots for which a freed handle stays unused, so that a snapshot in flight is not applied
     * to its next actor. */
    HANDLE_REUSE_DELAY = 2 * VX_MAX_BASELINE_AGE,
};

/* Distances are in the units of a pose. */
typedef struct interest_scan {
    vx_snapshot_job job;
    uint32_t number; /* of the snapshot before this one */
    int64_t centre[3];
    float nearest_squared[VX_NEAREST_ACTORS];
    uint32_t furthest; /* a handle */
    float furthest_squared;
} interest_scan;

static float distance_squared(const interest_scan *scan, const vx_actor_row *actor) {
    const vx_vec3 delta = vx_v3((float)(actor->position[0] - scan->centre[0]),
                                (float)(actor->position[1] - scan->centre[1]),
                                (float)(actor->position[2] - scan->centre[2]));
    return vx_v3_dot(delta, delta);
}

static void rank(interest_scan *scan, uint32_t handle, float squared) {
    vx_replicas *replicas = scan->job.replicas;
    replicas->known++;
    size_t place = replicas->nearest_count;
    if (place < VX_NEAREST_ACTORS)
        replicas->nearest_count++;
    else if (squared >= scan->nearest_squared[--place])
        return;
    for (; place > 0 && scan->nearest_squared[place - 1] > squared; place--) {
        scan->nearest_squared[place] = scan->nearest_squared[place - 1];
        replicas->nearest[place] = replicas->nearest[place - 1];
    }
    scan->nearest_squared[place] = squared;
    replicas->nearest[place] = (uint16_t)handle;
}

static void leave(const interest_scan *scan, uint32_t handle) {
    scan->job.replicas->by_handle.items[handle] = (vx_replica){.sent_in = scan->number};
    vx_write_actor_leave(vx_link_outbox(scan->job.link, VX_CHANNEL_MAIN),
                         &(vx_actor_leave_packet){handle});
}

static void review_known(interest_scan *scan, float radius) {
    const vx_actor_table *table = scan->job.table;
    const vx_replicas *replicas = scan->job.replicas;
    for (uint32_t handle = 0; handle < replicas->by_handle.count; handle++) {
        vx_replica *replica = &replicas->by_handle.items[handle];
        if (!replica->life)
            continue;
        const vx_actor_row *actor = &table->actors[replica->slot];
        const float squared = distance_squared(scan, actor);
        if (actor->life != replica->life || squared > radius * radius) {
            leave(scan, handle);
            continue;
        }
        if (replica->revision != actor->revision)
            vx_description_send(&table->descriptions[replica->slot], scan->job.link,
                                &replica->revision);
        rank(scan, handle, squared);
        if (squared >= scan->furthest_squared) {
            scan->furthest = handle;
            scan->furthest_squared = squared;
        }
    }
}

/* Searches from `*handle` on. False if all are in use or resting. */
static bool find_handle(const interest_scan *scan, uint32_t *handle) {
    vx_replicas *replicas = scan->job.replicas;
    for (; *handle < replicas->by_handle.count; ++*handle) {
        const vx_replica *replica = &replicas->by_handle.items[*handle];
        if (!replica->life && scan->number - replica->sent_in > HANDLE_REUSE_DELAY)
            return true;
    }
    if (*handle == VX_MAX_HANDLES)
        return false;
    vx_array_push(&replicas->by_handle, (vx_replica){0});
    return true;
}

static void enter(const interest_scan *scan, uint32_t handle, uint32_t slot) {
    const vx_snapshot_job *job = &scan->job;
    const vx_actor_table *table = job->table;
    vx_replica *replica = &job->replicas->by_handle.items[handle];
    *replica = (vx_replica){.slot = slot,
                            .life = table->actors[slot].life,
                            .known_at = (uint32_t)table->tick,
                            .sent_in = scan->number};
    const vx_attitude attitude = vx_actor_table_recall(table, slot, 0)->attitude;
    vx_pose pose = {.look = attitude.look,
                    .stance = attitude.stance,
                    .animation = table->animations[slot].playback};
    memcpy(pose.position, table->actors[slot].position, sizeof pose.position);
    const bool animated = job->outlook->features & VX_FEATURE_ANIMATION && pose.animation.model;
    vx_writer *state = &job->scratch->state;
    state->size = 0;
    vx_write_snapshot_entry(state, handle, &pose, NULL, animated, 0, &(uint8_t){0});

    vx_actor_enter_packet packet = table->descriptions[slot].enter;
    packet.handle = handle;
    packet.tick = table->tick;
    packet.state = vx_writer_bytes(state);
    vx_write_actor_enter(vx_link_outbox(job->link, VX_CHANNEL_MAIN), &packet);
    vx_description_send(&table->descriptions[slot], job->link, &replica->revision);
}

/* Sets or clears the marks of the player and of those that it knows. */
static void mark_known(const vx_snapshot_job *job, bool set) {
    __auto_type marks = &job->scratch->marks;
    const uint32_t own = job->outlook->own_slot;
    while (marks->count * 64 < job->table->slots)
        vx_array_push(marks, 0);
    marks->items[own / 64] = (uint64_t)set << own % 64;
    VX_EACH (replica, &job->replicas->by_handle) {
        uint64_t *word = &marks->items[replica->slot / 64];
        *word = set ? *word | (uint64_t)(replica->life != 0) << replica->slot % 64 : 0;
    }
}

static void search_cell(const interest_scan *scan, vx_ivec3 cell, float radius) {
    const vx_actor_table *table = scan->job.table;
    vx_snapshot_scratch *scratch = scan->job.scratch;
    const vx_slot_list *slots = vx_cells_at(&table->cells, cell);
    for (size_t i = 0; slots && i < slots->count; i++) {
        const uint32_t slot = slots->items[i];
        const float squared = distance_squared(scan, &table->actors[slot]);
        const bool known = scratch->marks.items[slot / 64] >> slot % 64 & 1;
        if (!known & (squared <= radius * radius))
            vx_array_push(&scratch->newcomers,
                          (vx_ranked_actor){squared, slot, table->descriptions[slot].enter.id});
    }
}

/* From the centre to the nearest point of the cells that have this coordinate. */
static float gap_squared(const interest_scan *scan, int axis, int32_t cell) {
    const int64_t low = cell * ((int64_t)1 << VX_CELL_BITS) - scan->centre[axis];
    const float gap = (float)VX_MAX(VX_MAX(low, -low - (1 << VX_CELL_BITS)), 0);
    return gap * gap;
}

static void find_newcomers(const interest_scan *scan, float radius) {
    const int64_t *centre = scan->centre, reach = (int64_t)radius;
    const vx_ivec3 low =
        vx_cell_of((int64_t[]){centre[0] - reach, centre[1] - reach, centre[2] - reach});
    const vx_ivec3 high =
        vx_cell_of((int64_t[]){centre[0] + reach, centre[1] + reach, centre[2] + reach});
    scan->job.scratch->newcomers.count = 0;
    mark_known(&scan->job, true);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++) {
            const float left = radius * radius - gap_squared(scan, 2, z) - gap_squared(scan, 1, y);
            for (int32_t x = low.x; x <= high.x; x++)
                if (gap_squared(scan, 0, x) <= left)
                    search_cell(scan, vx_i3(x, y, z), radius);
        }
    mark_known(&scan->job, false);
}

static int by_distance(const void *left, const void *right) {
    const vx_ranked_actor *a = left, *b = right;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

static void admit_newcomers(interest_scan *scan, float radius) {
    vx_replicas *replicas = scan->job.replicas;
    __auto_type newcomers = &scan->job.scratch->newcomers;
    const bool crowded = replicas->known >= VX_MAX_REPLICAS;
    find_newcomers(scan, crowded ? sqrtf(scan->furthest_squared) / 2 : radius);
    if (newcomers->count == 0)
        return;
    qsort(newcomers->items, newcomers->count, sizeof(vx_ranked_actor), by_distance);
    if (crowded) {
        /* The furthest makes way for one that is much nearer. */
        leave(scan, scan->furthest);
        replicas->known--;
    }
    uint32_t handle = 0;
    for (size_t i = 0; i < VX_MIN(newcomers->count, MAX_ENTRIES_PER_SCAN); i++) {
        if (replicas->known >= VX_MAX_REPLICAS || !find_handle(scan, &handle))
            return;
        enter(scan, handle, newcomers->items[i].slot);
        rank(scan, handle, newcomers->items[i].distance_squared);
    }
}

static interest_scan begin_scan(const vx_snapshot_job *job) {
    interest_scan scan = {.job = *job, .number = job->outlook->number - 1};
    vx_pose_place(job->outlook->position, scan.centre);
    job->replicas->known = job->replicas->nearest_count = 0;
    return scan;
}

void vx_interest_find_nearest(const vx_snapshot_job *job) {
    interest_scan scan = begin_scan(job);
    const vx_actor_row *actors = job->table->actors;
    for (uint32_t handle = 0; handle < job->replicas->by_handle.count; handle++) {
        const vx_replica *replica = &job->replicas->by_handle.items[handle];
        if (replica->life)
            rank(&scan, handle, distance_squared(&scan, &actors[replica->slot]));
    }
}

void vx_interest_update(const vx_snapshot_job *job) {
    interest_scan scan = begin_scan(job);
    const float radius = (float)(job->outlook->distance * VX_CHUNK_SIDE * VX_POSE_UNITS_PER_METRE);
    review_known(&scan, radius + LEAVE_MARGIN_METRES * VX_POSE_UNITS_PER_METRE);
    if (vx_link_queued(job->link) < VX_SEND_WINDOW)
        admit_newcomers(&scan, radius);
}
