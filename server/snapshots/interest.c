#include "server/snapshots/interest.h"

#include "core/lanes.h"

enum {
    LEAVE_MARGIN_METRES = 8,
    ROUNDING_METRES = 2,       /* the most by which a distance in whole metres is off */
    CROWD_PROPERTY_STEPS = 32, /* a coarse crowd's properties are sent as often as its poses */
    MAX_REACH_METRES = VX_MAX_VIEW_DISTANCE * VX_CHUNK_SIDE + 1 + ROUNDING_METRES,
    MAX_CELLS_ACROSS = (2 * MAX_REACH_METRES >> VX_CELL_BITS) + 2,
    MAX_CELLS = MAX_CELLS_ACROSS * MAX_CELLS_ACROSS * MAX_CELLS_ACROSS,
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

static void review_known(interest_scan *scan, float radius, bool with_properties) {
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
        if (with_properties && replica->revision != actor->revision)
            vx_description_send(&table->descriptions[replica->slot], false, scan->job.link,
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
    replica->state = pose.animation.now.state;
    replica->starts = pose.animation.now.entries;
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
    vx_description_send(&table->descriptions[slot], false, job->link, &replica->revision);
}

static void mark(uint64_t *marks, uint32_t slot, bool set) {
    marks[slot / 64] |= (uint64_t)set << slot % 64;
}

/* The player, and those that it knows. */
static void mark_known(const vx_snapshot_job *job) {
    __auto_type marks = &job->scratch->marks;
    while (marks->count * 64 < job->table->slots)
        vx_array_push(marks, 0);
    mark(marks->items, job->outlook->own_slot, true);
    VX_EACH (replica, &job->replicas->by_handle)
        mark(marks->items, replica->slot, replica->life != 0);
}

static void clear_marks(const vx_snapshot_job *job) {
    uint64_t *marks = job->scratch->marks.items;
    marks[job->outlook->own_slot / 64] = 0;
    VX_EACH (replica, &job->replicas->by_handle)
        marks[replica->slot / 64] = 0;
    VX_EACH (newcomer, &job->scratch->newcomers)
        marks[newcomer->slot / 64] = 0;
}

static void consider(const interest_scan *scan, uint32_t slot, float radius) {
    const vx_actor_table *table = scan->job.table;
    vx_snapshot_scratch *scratch = scan->job.scratch;
    const float squared = distance_squared(scan, &table->actors[slot]);
    if (squared > radius * radius || table->descriptions[slot].hidden)
        return;
    mark(scratch->marks.items, slot, true); /* another cell may have the same range */
    vx_array_push(&scratch->newcomers,
                  (vx_ranked_actor){squared, slot, table->descriptions[slot].enter.id});
}

static void search_range(const interest_scan *scan, const uint32_t range[2], float radius) {
    const vx_i4 centre = vx_i4_of(vx_pose_metres(scan->centre));
    const float reach = radius / VX_POSE_UNITS_PER_METRE + ROUNDING_METRES;
    const vx_filed_actor *sorted = scan->job.table->cells.sorted.items;
    const uint64_t *marks = scan->job.scratch->marks.items;
    for (const vx_filed_actor *filed = sorted + range[0], *end = sorted + range[1]; filed < end;
         filed++) {
        vx_i4 place; /* the slot is in the spare lane */
        memcpy(&place, filed, sizeof place);
        const vx_f4 way = vx_i4_to_f4(place - centre);
        const bool known = marks[filed->slot / 64] >> filed->slot % 64 & 1;
        if (!known & (vx_f4_dot(way, way) <= reach * reach))
            consider(scan, filed->slot, radius);
    }
}

/* In metres, from `centre` to the nearest point of the cells that have this coordinate. */
static int32_t gap_squared(int32_t centre, int32_t cell) {
    const int32_t low = cell * (1 << VX_CELL_BITS) - centre;
    const int32_t gap = VX_MAX(VX_MAX(low, -low - (1 << VX_CELL_BITS)), 0);
    return gap * gap;
}

static void find_newcomers(const interest_scan *scan, float radius) {
    const int32_t reach = (int32_t)(radius / VX_POSE_UNITS_PER_METRE) + 1 + ROUNDING_METRES;
    const vx_ivec3 centre = vx_pose_metres(scan->centre), corner = vx_i3(reach, reach, reach);
    const vx_ivec3 low = vx_i3_shift_down(vx_i3_sub(centre, corner), VX_CELL_BITS);
    const vx_ivec3 high = vx_i3_shift_down(vx_i3_add(centre, corner), VX_CELL_BITS);
    /* All the ranges are read first, so that their cache misses overlap. */
    uint32_t ranges[MAX_CELLS][2];
    size_t count = 0;
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++) {
            const int32_t left =
                reach * reach - gap_squared(centre.z, z) - gap_squared(centre.y, y);
            for (int32_t x = low.x; x <= high.x; x++) {
                memcpy(ranges[count], vx_cells_range(&scan->job.table->cells, vx_i3(x, y, z)),
                       sizeof *ranges);
                count += gap_squared(centre.x, x) <= left;
            }
        }
    scan->job.scratch->newcomers.count = 0;
    mark_known(&scan->job);
    for (size_t i = 0; i < count; i++)
        search_range(scan, ranges[i], radius);
    clear_marks(&scan->job);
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
    vx_replicas *replicas = job->replicas;
    const uint32_t tick = (uint32_t)job->table->tick;
    const bool with_properties = replicas->known <= VX_CROWD_SIZE ||
                                 !vx_takes_coarse(job->outlook) ||
                                 tick - replicas->properties_at >= CROWD_PROPERTY_STEPS;
    replicas->scanned = true;
    replicas->properties_at = with_properties ? tick : replicas->properties_at;
    interest_scan scan = begin_scan(job);
    const float radius = (float)(job->outlook->distance * VX_CHUNK_SIDE * VX_POSE_UNITS_PER_METRE);
    review_known(&scan, radius + LEAVE_MARGIN_METRES * VX_POSE_UNITS_PER_METRE, with_properties);
    if (vx_link_queued(job->link) < VX_SEND_WINDOW)
        admit_newcomers(&scan, radius);
}

void vx_interest_forget(const vx_snapshot_job *job) {
    vx_replicas *replicas = job->replicas;
    const interest_scan scan = begin_scan(job);
    for (uint32_t handle = 0; handle < replicas->by_handle.count; handle++)
        if (replicas->by_handle.items[handle].life)
            leave(&scan, handle);
    const uint64_t own = job->table->descriptions[job->outlook->own_slot].enter.id;
    if (replicas->own_revision && own)
        vx_write_property(vx_link_outbox(job->link, VX_CHANNEL_MAIN),
                          &(vx_property_packet){.actor = own});
    replicas->own_revision = 0;
    replicas->scanned = false;
    replicas->moves = job->outlook->moves;
}
