#include "server/replication/sightings.h"

#include "server/replication/interest.h"
#include "server/replication/models.h"
#include "server/state.h"
#include "world/animation/animator.h"

enum {
    SNAPSHOTS_PER_SURVEY = 4,
    MAX_ENTRY_BYTES = 33 + VX_MAX_PLAYBACK_BYTES,
    ROOM_FOR_OTHER_PACKETS = 96, /* the snapshot's own fields, and `self` */
    /* A client that acknowledges nothing hears a resting pose this often, then once a second. */
    BLIND_REPEATS = 3,
    BLIND_REFRESH = 32,
};

void vx_pose_cache_free(vx_pose_cache *cache) {
    vx_array_free(&cache->by_slot);
    vx_array_free(&cache->newcomers);
}

vx_cached_pose *vx_pose_cache_entry(vx_pose_cache *cache, const vx_actor *actor) {
    while (cache->by_slot.count <= actor->slot)
        vx_array_push(&cache->by_slot, (vx_cached_pose){0});
    return &cache->by_slot.items[actor->slot];
}

static const vx_pose *whole_pose(vx_server *server, const vx_actor *actor) {
    vx_cached_pose *cached = vx_pose_cache_entry(&server->replication.poses, actor);
    if (cached->id == actor->id && cached->tick == vx_server_tick(server))
        return &cached->pose;
    cached->id = actor->id;
    cached->tick = vx_server_tick(server);
    const int dropped_bits = __builtin_ctz(VX_UNITS_PER_BLOCK / VX_POSE_UNITS_PER_METRE);
    for (int axis = 0; axis < 3; axis++)
        cached->pose.position[axis] =
            (vx_pos_units(actor->motion.position, axis) + (1 << (dropped_bits - 1))) >>
            dropped_bits;
    cached->pose.look = vx_direction_of(actor->look);
    cached->pose.stance = actor->motion.up | (actor->motion.grounded ? VX_STANCE_GROUNDED : 0);
    const vx_animator *animator = vx_animator_of(vx_server_level(server), actor);
    cached->pose.animation = animator ? animator->runner.playback : (vx_playback){0};
    return &cached->pose;
}

vx_pose vx_pose_for(vx_server *server, const vx_connection *client, const vx_actor *actor) {
    vx_pose pose = *whole_pose(server, actor);
    if (!(client->features & VX_FEATURE_ANIMATION))
        pose.animation = (vx_playback){0};
    return pose;
}

void vx_sightings_free(vx_sightings *sightings) {
    vx_array_free(&sightings->by_handle);
    free(sightings->log);
}

typedef struct draft {
    vx_server *server;
    vx_connection *client;
    vx_writer *entries;
    size_t limit;
    uint8_t last_age;
} draft;

static bool has_news(const draft *snapshot, vx_sighting *sighting, const vx_pose *pose) {
    uint32_t number = snapshot->client->sightings.number;
    if (!vx_pose_equal(pose, &sighting->sent)) {
        sighting->sent = *pose;
        sighting->changed_in = number;
    }
    if (!sighting->changed_in || snapshot->client->features & VX_FEATURE_DELTAS)
        return sighting->changed_in;
    return number - sighting->changed_in < BLIND_REPEATS ||
           number - sighting->sent_in >= BLIND_REFRESH;
}

/* False if the snapshot is full. */
static bool add_entry(draft *snapshot, uint32_t handle) {
    vx_sightings *sightings = &snapshot->client->sightings;
    vx_sighting *sighting = &sightings->by_handle.items[handle];
    if (snapshot->entries->size + MAX_ENTRY_BYTES > snapshot->limit)
        return false;
    const vx_actor *actor = vx_actor_deref(sighting->actor);
    if (!actor || sighting->sent_in == sightings->number)
        return true;
    vx_pose pose = vx_pose_for(snapshot->server, snapshot->client, actor);
    if (!has_news(snapshot, sighting, &pose))
        return true;

    uint32_t age = sightings->number - sighting->baseline_in;
    if (!sighting->baseline_in || age > VX_MAX_BASELINE_AGE)
        age = 0;
    vx_write_snapshot_entry(snapshot->entries, handle, &pose, age ? &sighting->baseline : NULL,
                            (uint8_t)age, &snapshot->last_age);
    sighting->sent_in = sightings->number;
    if (snapshot->client->features & VX_FEATURE_DELTAS) {
        if (!sightings->log)
            sightings->log = vx_alloc(VX_SENT_POSES, sizeof *sightings->log);
        sightings->log[sightings->logged++ % VX_SENT_POSES] = (vx_sent_pose){handle, pose};
    }
    return true;
}

/* For what is otherwise done once in `period` snapshots. */
static bool is_rationed(const vx_server *server, const vx_connection *client, uint32_t period) {
    return server->strain.level >= VX_DEGRADED_UPDATES &&
           (client->sightings.number / period + client->peer / VX_STEPS_PER_SNAPSHOT) % VX_RATION;
}

static void add_entries(draft *snapshot) {
    vx_sightings *sightings = &snapshot->client->sightings;
    /* The nearest leave some room, so that no budget starves the others. */
    size_t limit = snapshot->limit;
    snapshot->limit -= limit / 4;
    for (size_t i = 0; i < sightings->nearest_count; i++)
        add_entry(snapshot, sightings->nearest[i]);
    if (is_rationed(snapshot->server, snapshot->client, 1))
        return;
    snapshot->limit = limit;
    uint32_t count = (uint32_t)sightings->by_handle.count;
    for (uint32_t i = 0; i < count && add_entry(snapshot, sightings->next_in_turn); i++)
        if (++sightings->next_in_turn == count)
            sightings->next_in_turn = 0;
}

void vx_sightings_send(vx_server *server, vx_connection *client, const vx_actor *viewer) {
    vx_sightings *sightings = &client->sightings;
    if (client->features & VX_FEATURE_ANIMATION)
        vx_models_send(server, client);
    if (sightings->number % SNAPSHOTS_PER_SURVEY == 0 &&
        !is_rationed(server, client, SNAPSHOTS_PER_SURVEY))
        vx_interest_survey(server, client, viewer);

    size_t room = vx_link_max_plaintext(client->link, VX_CHANNEL_STATE) - ROOM_FOR_OTHER_PACKETS;
    draft snapshot = {server, client, vx_server_scratch(server),
                      .limit = VX_MIN(room, (size_t)*server->settings.snapshot_bytes)};
    size_t span = ++sightings->number % VX_COUNT(sightings->spans);
    sightings->spans[span].first = sightings->logged;
    add_entries(&snapshot);
    sightings->spans[span].end = sightings->logged;
    vx_write_snapshot(vx_link_outbox(client->link, VX_CHANNEL_STATE),
                      &(vx_snapshot_packet){sightings->number, vx_server_tick(server),
                                            vx_writer_bytes(snapshot.entries)});
}

vx_err vx_sightings_acknowledge(vx_sightings *sightings, uint32_t number) {
    if (number > sightings->number)
        return vx_fail(VX_ERR_INVALID, "snapshot %u has not been sent", number);
    if (number <= sightings->acknowledged || sightings->number - number > VX_MAX_BASELINE_AGE)
        return VX_OK;
    sightings->acknowledged = number;
    size_t span = number % VX_COUNT(sightings->spans);
    for (uint64_t i = sightings->spans[span].first; i < sightings->spans[span].end; i++) {
        if (sightings->logged - i > VX_SENT_POSES)
            continue;
        const vx_sent_pose *sent = &sightings->log[i % VX_SENT_POSES];
        vx_sighting *sighting = &sightings->by_handle.items[sent->handle];
        if (number <= sighting->since)
            continue;
        sighting->baseline = sent->pose;
        sighting->baseline_in = number;
        if (number >= sighting->changed_in)
            sighting->changed_in = 0;
    }
    return VX_OK;
}
