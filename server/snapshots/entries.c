#include "server/snapshots/entries.h"

#include "core/prefetch.h"
#include "server/snapshots/interest.h"

_Static_assert(VX_MAX_BASELINE_AGE == 31 && VX_MAX_HANDLES <= UINT16_MAX, "sizes of the members");

enum {
    SNAPSHOTS_PER_SCAN = 4,
    /* For all but the nearest. Clients show them 100 ms late, so that is still smooth. */
    SNAPSHOTS_PER_ROUND = 2,
    /* Rounds grow to this, 480 ms, before a snapshot grows past its usual size. */
    MAX_SNAPSHOTS_PER_ROUND = 15,
    USUAL_BYTES = 450,
    USUAL_CROWD_BYTES = 350, /* with coarse entries */
    STEPS_PER_ROUND = MAX_SNAPSHOTS_PER_ROUND * VX_STEPS_PER_SNAPSHOT,
    /* In a crowd, animations would be half of the bytes, so a distant one that keeps changing
     * waits. */
    ROUNDS_PER_ANIMATION = 4,
    /* For a client that takes coarse entries it waits longer, */
    ROUNDS_PER_STATE = 6,
    ROUNDS_PER_SPEED = 18,         /* longer still while it stays in one state, */
    SNAPSHOTS_PER_NEAR_SPEED = 16, /* and then even that of one of the nearest does. */
    MAX_BYTES = 1400,
    ROOM_FOR_OTHER_PACKETS = 96, /* the snapshot's own fields, and `self` */
    /* A client that acknowledges nothing hears a resting pose this often, then once a second. */
    BLIND_REPEATS = 3,
    BLIND_REFRESH = 32,
    /* Beyond the view: more than the margin within which a scan keeps an actor. */
    SPARE_METRES = 16,
};

typedef struct draft {
    const vx_actor_table *table;
    vx_replica *replicas;
    vx_age_counts *ages;
    uint32_t tick, number, acknowledged;
    int64_t low[3]; /* of the view's box, in the units of a pose */
    uint64_t width;
    bool deltas, animation, takes_coarse; /* the client's features */
    bool crowded;
    bool distant; /* the entries are those beyond the nearest */
    bool coarse;  /* and are written so */
    uint8_t last_age;
    uint32_t last_handle; /* of a coarse entry */
} draft;

static bool has_news(const draft *snapshot, const vx_replica *replica, const vx_actor_row *actor) {
    const uint32_t steps =
        snapshot->animation ? VX_MIN(actor->moved, actor->animated) : actor->moved;
    if (steps == VX_LONG_AGO || steps >= snapshot->tick - replica->known_at)
        return false;
    const uint32_t unsent = snapshot->number - replica->sent_in;
    return snapshot->deltas || unsent >= BLIND_REFRESH ||
           steps / VX_STEPS_PER_SNAPSHOT < VX_MAX(unsent, BLIND_REPEATS);
}

/* A teleported actor stays known until the next scan, but its new position must not be revealed. */
static bool has_left_view(const draft *snapshot, const vx_actor_row *actor) {
    return ((uint64_t)(actor->position[0] - snapshot->low[0]) > snapshot->width) |
           ((uint64_t)(actor->position[1] - snapshot->low[1]) > snapshot->width) |
           ((uint64_t)(actor->position[2] - snapshot->low[2]) > snapshot->width);
}

static bool animation_may_wait(const draft *snapshot, uint32_t handle, const vx_actor_row *actor,
                               const vx_frame *now) {
    const vx_replica *replica = &snapshot->replicas[handle];
    if (!snapshot->crowded)
        return false;
    const bool same_state = now->state == replica->state;
    if (!snapshot->distant)
        return snapshot->takes_coarse && same_state && now->entries == replica->starts &&
               (snapshot->number + handle) % SNAPSHOTS_PER_NEAR_SPEED != 0;
    const uint32_t rounds = !snapshot->takes_coarse ? ROUNDS_PER_ANIMATION
                            : same_state            ? ROUNDS_PER_SPEED
                                                    : ROUNDS_PER_STATE;
    return (snapshot->number / MAX_SNAPSHOTS_PER_ROUND + handle) % rounds != 0 &&
           actor->animated < VX_MAX(rounds / ROUNDS_PER_STATE, 1) * STEPS_PER_ROUND;
}

static uint8_t *put_change(const vx_actor_table *table, uint8_t *out, uint32_t slot, unsigned age) {
    _Static_assert(VX_SHARED_AGES == 2, "it is the one or the other");
    const vx_actor_row *actor = &table->actors[slot];
    const size_t which = age == table->shared_ages[1];
    if (age && age == table->shared_ages[which]) {
        memcpy(out, actor->changes[which], sizeof actor->changes[which]);
        return out + actor->change_sizes[which];
    }
    const vx_past_pose *now = vx_actor_table_recall(table, slot, 0);
    return age ? vx_put_change_since(
                     out, now, vx_actor_table_recall(table, slot, age * VX_STEPS_PER_SNAPSHOT))
               : vx_put_change(out, actor->position, now->attitude, (vx_attitude){0});
}

/* For an entry that is coarse, or whose baseline was. Returns where its mask is. */
static uint8_t *put_rounded_change(draft *snapshot, uint8_t **out, uint32_t handle, unsigned age) {
    const uint32_t slot = snapshot->replicas[handle].slot;
    const int64_t *position = snapshot->table->actors[slot].position;
    const vx_past_pose *now = vx_actor_table_recall(snapshot->table, slot, 0);
    const vx_past_pose *then =
        vx_actor_table_recall(snapshot->table, slot, age * VX_STEPS_PER_SNAPSHOT);
    vx_attitude baseline = age ? then->attitude : (vx_attitude){0};
    int64_t moved[3];
    for (int axis = 0; axis < 3; axis++) {
        const int16_t way = (int16_t)(uint16_t)(now->position[axis] - then->position[axis]);
        const int64_t from = age ? vx_coarse_coordinate(position[axis] - way) : 0;
        moved[axis] = snapshot->coarse ? vx_coarse_coordinate(position[axis]) - from
                                       : position[axis] - from * VX_COARSE_UNITS;
    }
    if (snapshot->coarse) {
        const bool first = snapshot->last_handle == VX_MAX_HANDLES;
        uint8_t *mask = first ? vx_put_varint(*out, VX_MAX_HANDLES) : *out;
        *out = vx_put_coarse_change(mask, handle, &snapshot->last_handle, moved, now->attitude,
                                    baseline);
        return mask;
    }
    baseline.look.v[0] = INT8_MIN; /* no look is, so it is sent */
    uint8_t *mask = vx_put_varint(*out, handle);
    *out = vx_put_change(mask, moved, now->attitude, baseline);
    return mask;
}

/* Writes an entry if there is news, and returns the end. */
static inline uint8_t *put_entry(draft *snapshot, uint8_t *out, uint32_t handle) {
    const vx_actor_table *table = snapshot->table;
    vx_replica *replica = &snapshot->replicas[handle];
    const vx_actor_row *actor = &table->actors[replica->slot];
    const uint32_t unsent = snapshot->number - replica->sent_in;
    if (!replica->life || actor->life != replica->life || unsent == 0)
        return out;
    const uint32_t sent = unsent <= VX_MAX_BASELINE_AGE ? replica->sent_mask << unsent : 0;
    const uint32_t baselines = sent & snapshot->acknowledged;
    const uint32_t stale = sent ? replica->stale_mask << unsent : 0;
    unsigned age = baselines ? (unsigned)__builtin_ctz(baselines) : 0;
    const unsigned steps = age * VX_STEPS_PER_SNAPSHOT;
    const uint32_t coarse = sent ? replica->coarse_mask << unsent : 0;
    const uint32_t since_baseline = (2u << age) - 1;
    if (age && !(stale & since_baseline))
        replica->known_at = snapshot->tick - steps;
    if (replica->rough && age && !(coarse & since_baseline))
        replica->rough = false;
    const bool rough = replica->rough && !snapshot->coarse;
    if (!(rough || has_news(snapshot, replica, actor)) || has_left_view(snapshot, actor))
        return out;

    age = steps > actor->unbroken ? 0 : age;
    uint8_t *mask;
    if (snapshot->coarse || coarse >> age & 1) {
        mask = put_rounded_change(snapshot, &out, handle, age);
    } else {
        snapshot->ages->of[age]++;
        mask = vx_put_varint(out, handle);
        out = put_change(table, mask, replica->slot, age);
    }
    out = vx_put_age(out, mask, (uint8_t)age, &snapshot->last_age);

    const vx_actor_animation *animation = &table->animations[replica->slot];
    bool outdated = false;
    if (snapshot->animation &&
        (age ? stale >> age & 1 || actor->animated < steps : animation->playback.model != 0)) {
        /* An entry without one would take the client back from a newer one to the baseline's. */
        const bool overtaken = sent & ~stale & ((1u << age) - 1);
        outdated = age && !overtaken &&
                   animation_may_wait(snapshot, handle, actor, &animation->playback.now);
        if (outdated) {
            replica->known_at = snapshot->tick - VX_LONG_AGO;
        } else {
            replica->state = animation->playback.now.state;
            replica->starts = animation->playback.now.entries;
            *mask |= VX_PART_ANIMATION;
            memcpy(out, animation->bytes, sizeof animation->bytes);
            out += 1 + animation->bytes[0];
        }
    }
    replica->stale_mask = stale | outdated;
    replica->rough |= snapshot->coarse;
    replica->coarse_mask = coarse | snapshot->coarse;
    replica->sent_in = snapshot->number;
    replica->sent_mask = snapshot->deltas ? sent | 1 : 0;
    return out;
}

static uint32_t handles_per_snapshot(uint32_t handles, uint32_t snapshots_per_round) {
    return (handles + snapshots_per_round - 1) / snapshots_per_round;
}

/* Returns their size, which is at most `limit`. */
static size_t put_entries(draft *snapshot, vx_replicas *replicas, uint8_t *entries, size_t limit) {
    const uint32_t slowdown = snapshot->table->frame->slowdown;
    const uint32_t count = (uint32_t)replicas->by_handle.count;
    const uint32_t turns = handles_per_snapshot(count, SNAPSHOTS_PER_ROUND * slowdown);
    const uint32_t owed = handles_per_snapshot(count, MAX_SNAPSHOTS_PER_ROUND * slowdown);
    uint8_t *out = entries;
    /* The nearest leave some room, so that no budget starves the others. */
    const uint8_t *last = entries + limit - limit / 4 - VX_MAX_ENTRY_BYTES;
    for (size_t i = 0; i < replicas->nearest_count && out <= last; i++)
        out = put_entry(snapshot, out, replicas->nearest[i]);

    snapshot->distant = true;
    snapshot->coarse = snapshot->crowded && snapshot->takes_coarse;
    const size_t usual = VX_MIN(limit, snapshot->coarse ? USUAL_CROWD_BYTES : USUAL_BYTES);
    uint32_t next = replicas->round_robin_next;
    for (uint32_t i = 0; i < turns; i++) {
        last = entries + (i < owed ? limit : usual) - VX_MAX_ENTRY_BYTES;
        if (out > last)
            break;
        out = put_entry(snapshot, out, next);
        next = next + 1 < count ? next + 1 : 0;
    }
    replicas->round_robin_next = (uint16_t)next;
    return (size_t)(out - entries);
}

static void review_interest(const vx_snapshot_job *job) {
    const vx_outlook *outlook = job->outlook;
    const uint32_t slowdown = job->table->frame->slowdown;
    /* Those who joined together must not all scan in one step. */
    const uint32_t phase = outlook->number + outlook->phase / VX_STEPS_PER_SNAPSHOT;
    if (!job->replicas->scanned || phase % (SNAPSHOTS_PER_SCAN * slowdown) == 0)
        vx_interest_update(job);
    else if (job->replicas->known > VX_CROWD_SIZE && slowdown == 1)
        vx_interest_find_nearest(job);
}

void vx_entries_send(const vx_snapshot_job *job) {
    const vx_actor_table *table = job->table;
    const vx_outlook *outlook = job->outlook;
    vx_replicas *replicas = job->replicas;
    if (outlook->fenced) {
        vx_write_snapshot(vx_link_outbox(job->link, VX_CHANNEL_STATE),
                          &(vx_snapshot_packet){.number = outlook->number, .tick = table->tick});
        return;
    }
    const vx_actor_row *own = &table->actors[outlook->own_slot];
    if (own->life && own->revision != replicas->own_revision)
        vx_description_send(&table->descriptions[outlook->own_slot], true, job->link,
                            &replicas->own_revision);
    for (size_t i = 0; i < VX_MIN(replicas->by_handle.count, VX_CROWD_SIZE); i++)
        vx_prefetch(&table->actors[replicas->by_handle.items[i].slot]);
    review_interest(job);

    const int64_t range =
        (int64_t)(outlook->distance * VX_CHUNK_SIDE + SPARE_METRES) * VX_POSE_UNITS_PER_METRE;
    draft snapshot = {.table = table,
                      .replicas = replicas->by_handle.items,
                      .ages = &job->scratch->ages,
                      .tick = (uint32_t)table->tick,
                      .number = outlook->number,
                      .acknowledged = outlook->acknowledged,
                      .last_handle = VX_MAX_HANDLES,
                      .crowded = replicas->known > VX_CROWD_SIZE,
                      .width = 2 * (uint64_t)range,
                      .takes_coarse = vx_takes_coarse(outlook),
                      .deltas = outlook->features & VX_FEATURE_DELTAS,
                      .animation = outlook->features & VX_FEATURE_ANIMATION};
    vx_pose_place(outlook->position, snapshot.low);
    for (int axis = 0; axis < 3; axis++)
        snapshot.low[axis] -= range;
    const size_t room = vx_link_max_plaintext(job->link, VX_CHANNEL_STATE) - ROOM_FOR_OTHER_PACKETS;
    uint8_t entries[MAX_BYTES];
    const size_t size = put_entries(&snapshot, replicas, entries,
                                    VX_MIN(VX_MIN(room, MAX_BYTES), table->frame->snapshot_bytes));
    vx_write_snapshot(vx_link_outbox(job->link, VX_CHANNEL_STATE),
                      &(vx_snapshot_packet){outlook->number, table->tick, {entries, size}});
}
