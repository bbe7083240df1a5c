#include "server/replication/replicas.h"

#include "server/replication/interest.h"
#include "server/replication/models.h"
#include "server/replication/shared.h"

_Static_assert(VX_MAX_BASELINE_AGE == 31 && VX_MAX_HANDLES <= UINT16_MAX, "sizes of the members");

enum {
    SNAPSHOTS_PER_SCAN = 4,
    /* For all but the nearest. Clients show them 100 ms late, so that is still smooth. */
    SNAPSHOTS_PER_ROUND = 2,
    /* Rounds grow to this, 480 ms, before a snapshot grows past its usual size. */
    MAX_SNAPSHOTS_PER_ROUND = 15,
    USUAL_BYTES = 450,
    /* In a crowd, for an animation that keeps changing: it is half of an entry's bytes. */
    ROUNDS_PER_ANIMATION = 4,
    MAX_ENTRY_BYTES = 33 + VX_MAX_PLAYBACK_BYTES,
    ROOM_FOR_OTHER_PACKETS = 96, /* the snapshot's own fields, and `self` */
    /* A client that acknowledges nothing hears a resting pose this often, then once a second. */
    BLIND_REPEATS = 3,
    BLIND_REFRESH = 32,
    /* Beyond the view: more than the margin within which a scan keeps an actor. */
    SPARE_METRES = 16,
};

void vx_replicas_free(vx_replicas *replicas) {
    vx_array_free(&replicas->by_handle);
}

typedef struct draft {
    const vx_poses *poses;
    vx_replicas *replicas;
    uint64_t tick;
    int64_t centre[3], range; /* of the view, in the units of a pose */
    bool deltas, animation;   /* the client's features */
    bool sparing;             /* the entries are of a crowd, beyond its nearest */
    vx_writer *entries;
    size_t limit;
    uint8_t last_age;
} draft;

static bool has_news(const draft *snapshot, const vx_replica *replica,
                     const vx_watched_actor *actor) {
    const uint32_t steps =
        snapshot->animation ? VX_MIN(actor->moved, actor->animated) : actor->moved;
    if (steps == VX_LONG_AGO || steps >= (uint32_t)snapshot->tick - replica->known_at)
        return false;
    const uint32_t unsent = snapshot->replicas->number - replica->sent_in;
    return snapshot->deltas || unsent >= BLIND_REFRESH ||
           steps / VX_STEPS_PER_SNAPSHOT < VX_MAX(unsent, BLIND_REPEATS);
}

/* A teleported actor stays known until the next scan, but its new position must not be revealed. */
static bool has_left_view(const draft *snapshot, const vx_pose *pose) {
    bool left = false;
    for (int axis = 0; axis < 3; axis++)
        left |= llabs(pose->position[axis] - snapshot->centre[axis]) > snapshot->range;
    return left;
}

static bool animation_may_wait(const draft *snapshot, uint32_t handle,
                               const vx_watched_actor *actor) {
    const uint32_t round = snapshot->replicas->number / MAX_SNAPSHOTS_PER_ROUND;
    return snapshot->sparing && (round + handle) % ROUNDS_PER_ANIMATION != 0 &&
           actor->animated < MAX_SNAPSHOTS_PER_ROUND * VX_STEPS_PER_SNAPSHOT;
}

/* Returns whether it leaves the client with an outdated animation. */
static bool write_entry(draft *snapshot, uint32_t handle, uint32_t slot, unsigned age,
                        uint32_t sent, uint32_t stale) {
    const vx_watched_actor *actor = &snapshot->poses->now[slot];
    const unsigned steps = age * VX_STEPS_PER_SNAPSHOT;
    vx_pose baseline;
    if (steps > actor->unbroken)
        age = 0;
    if (age)
        vx_poses_recall(snapshot->poses, slot, snapshot->tick, steps, &baseline);
    const bool differs = snapshot->animation && (age ? stale >> age & 1 || actor->animated < steps
                                                     : actor->pose.animation.model != 0);
    /* An entry without one would take the client back from a newer animation to the baseline's. */
    const bool overtaken = sent & ~stale & ((1u << age) - 1);
    const bool waits = differs && age && !overtaken && animation_may_wait(snapshot, handle, actor);
    vx_write_snapshot_entry(snapshot->entries, handle, &actor->pose, age ? &baseline : NULL,
                            differs && !waits, (uint8_t)age, &snapshot->last_age);
    return waits;
}

/* False if the snapshot is full. */
static bool add_entry(draft *snapshot, uint32_t handle) {
    const vx_replicas *replicas = snapshot->replicas;
    vx_replica *replica = &replicas->by_handle.items[handle];
    if (snapshot->entries->size + MAX_ENTRY_BYTES > snapshot->limit)
        return false;
    const vx_watched_actor *actor = &snapshot->poses->now[replica->slot];
    const uint32_t unsent = replicas->number - replica->sent_in;
    if (!replica->life || actor->life != replica->life || unsent == 0)
        return true;
    const uint32_t sent = unsent <= VX_MAX_BASELINE_AGE ? replica->sent_mask << unsent : 0;
    const uint32_t baselines = sent & replicas->acknowledged;
    const unsigned age = baselines ? (unsigned)__builtin_ctz(baselines) : 0;
    const uint32_t stale = sent ? replica->stale_mask << unsent : 0;
    if (age && !(stale & ((2u << age) - 1))) /* none from the baseline on */
        replica->known_at = (uint32_t)snapshot->tick - age * VX_STEPS_PER_SNAPSHOT;
    if (!has_news(snapshot, replica, actor) || has_left_view(snapshot, &actor->pose))
        return true;
    const bool outdated = write_entry(snapshot, handle, replica->slot, age, sent, stale);
    if (outdated)
        replica->known_at = (uint32_t)snapshot->tick - VX_LONG_AGO;
    replica->stale_mask = stale | outdated;
    replica->sent_in = replicas->number;
    replica->sent_mask = snapshot->deltas ? sent | 1 : 0;
    return true;
}

/* The baseline is taken to be as old as the newest that the client has acknowledged. */
static void prefetch_entry(const draft *snapshot, uint32_t handle) {
    const vx_replicas *replicas = snapshot->replicas;
    const vx_replica *replica = &replicas->by_handle.items[handle];
    const uint32_t unsent = (replicas->number - replica->sent_in) & VX_MAX_BASELINE_AGE;
    const unsigned age =
        (unsigned)__builtin_ctz((replica->sent_mask << unsent & replicas->acknowledged) | 1u << 31);
    const uint64_t tick = snapshot->tick - (uint64_t)age * VX_STEPS_PER_SNAPSHOT;
    vx_prefetch(&snapshot->poses->now[replica->slot]);
    if (age < VX_MAX_BASELINE_AGE)
        vx_prefetch(&snapshot->poses->past[tick % VX_POSE_FRAMES][replica->slot]);
}

static uint32_t handles_per_snapshot(uint32_t handles, uint32_t snapshots_per_round) {
    return (handles + snapshots_per_round - 1) / snapshots_per_round;
}

static void add_entries(draft *snapshot, uint32_t slowdown) {
    enum { AHEAD = 12 };
    vx_replicas *replicas = snapshot->replicas;
    const uint32_t count = (uint32_t)replicas->by_handle.count;
    const uint32_t turns = handles_per_snapshot(count, SNAPSHOTS_PER_ROUND * slowdown);
    const uint32_t owed = handles_per_snapshot(count, MAX_SNAPSHOTS_PER_ROUND * slowdown);
    for (size_t i = 0; i < replicas->nearest_count; i++)
        prefetch_entry(snapshot, replicas->nearest[i]);
    uint32_t foreseen = replicas->round_robin_next;
    for (uint32_t i = 0; i < VX_MIN(turns, AHEAD);
         i++, foreseen = foreseen + 1 < count ? foreseen + 1 : 0)
        prefetch_entry(snapshot, foreseen);

    /* The nearest leave some room, so that no budget starves the others. */
    const size_t limit = snapshot->limit;
    snapshot->limit -= limit / 4;
    for (size_t i = 0; i < replicas->nearest_count; i++)
        add_entry(snapshot, replicas->nearest[i]);
    snapshot->sparing = replicas->known > VX_CROWD_SIZE;
    for (uint32_t i = 0; i < turns; i++) {
        snapshot->limit = i < owed ? limit : VX_MIN(limit, (size_t)USUAL_BYTES);
        if (!add_entry(snapshot, replicas->round_robin_next))
            return;
        if (++replicas->round_robin_next == count)
            replicas->round_robin_next = 0;
        if (i + AHEAD < turns) {
            prefetch_entry(snapshot, foreseen);
            foreseen = foreseen + 1 < count ? foreseen + 1 : 0;
        }
    }
}

void vx_replicas_send(vx_replication *replication, vx_viewer *viewer, const vx_actor *own) {
    vx_replicas *replicas = &viewer->replicas;
    const uint32_t slowdown =
        replication->game->stats->overload.level >= VX_DEGRADED_UPDATES ? VX_DEGRADED_INTERVAL : 1;
    if (viewer->features & VX_FEATURE_ANIMATION)
        vx_models_send(replication, viewer);
    /* Those who joined together must not all scan in one step. */
    const uint32_t phase = replicas->number + viewer->phase / VX_STEPS_PER_SNAPSHOT;
    if (replicas->number == 0 || phase % (SNAPSHOTS_PER_SCAN * slowdown) == 0)
        vx_interest_update(replication, viewer, own);
    else if (replicas->known > VX_CROWD_SIZE && slowdown == 1)
        vx_interest_find_nearest(replication, viewer, own);

    size_t room = vx_link_max_plaintext(viewer->link, VX_CHANNEL_STATE) - ROOM_FOR_OTHER_PACKETS;
    draft snapshot = {.poses = &replication->poses,
                      .replicas = replicas,
                      .range = (int64_t)(viewer->view.distance * VX_CHUNK_SIDE + SPARE_METRES) *
                               VX_POSE_UNITS_PER_METRE,
                      .tick = vx_game_tick(replication->game),
                      .deltas = viewer->features & VX_FEATURE_DELTAS,
                      .animation = viewer->features & VX_FEATURE_ANIMATION,
                      .entries = vx_replication_scratch(replication),
                      .limit = VX_MIN(room, (size_t)*replication->game->settings->snapshot_bytes)};
    vx_pose_place(own->motion.position, snapshot.centre);
    replicas->number++;
    replicas->acknowledged <<= 1;
    add_entries(&snapshot, slowdown);
    vx_write_snapshot(
        vx_link_outbox(viewer->link, VX_CHANNEL_STATE),
        &(vx_snapshot_packet){replicas->number, snapshot.tick, vx_writer_bytes(snapshot.entries)});
}

vx_err vx_replicas_acknowledge(vx_replicas *replicas, uint32_t number) {
    if (number > replicas->number)
        return vx_fail(VX_ERR_INVALID, "snapshot %u has not been sent", number);
    if (replicas->number - number <= VX_MAX_BASELINE_AGE)
        replicas->acknowledged |= 1u << (replicas->number - number);
    return VX_OK;
}
