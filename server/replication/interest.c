#include "server/replication/interest.h"

#include "core/text.h"
#include "server/state.h"
#include "world/components/body.h"

enum {
    LEAVE_MARGIN_METRES = 8,
    MAX_ENTRIES_PER_SURVEY = 96,
    /* Snapshots for which a handle rests, so that none in flight can be taken for its next user. */
    HANDLE_REST = 2 * VX_MAX_BASELINE_AGE,
};

typedef struct survey {
    vx_server *server;
    vx_connection *client;
    vx_pos centre;
    float nearest_squared[VX_NEAREST_ACTORS];
    size_t known;
    uint32_t furthest; /* a handle */
    float furthest_squared;
} survey;

static float distance_squared(const survey *scan, const vx_actor *actor) {
    vx_vec3 delta = vx_pos_delta(scan->centre, actor->motion.position);
    return vx_v3_dot(delta, delta);
}

static void rank(survey *scan, uint32_t handle, float squared) {
    vx_sightings *sightings = &scan->client->sightings;
    scan->known++;
    size_t place = sightings->nearest_count;
    if (place < VX_NEAREST_ACTORS)
        sightings->nearest_count++;
    else if (squared >= scan->nearest_squared[--place])
        return;
    for (; place > 0 && scan->nearest_squared[place - 1] > squared; place--) {
        scan->nearest_squared[place] = scan->nearest_squared[place - 1];
        sightings->nearest[place] = sightings->nearest[place - 1];
    }
    scan->nearest_squared[place] = squared;
    sightings->nearest[place] = handle;
}

static void leave(vx_connection *client, uint32_t handle) {
    client->sightings.by_handle.items[handle] = (vx_sighting){.since = client->sightings.number};
    vx_write_actor_leave(vx_connection_outbox(client), &(vx_actor_leave_packet){handle});
}

static void review_known(survey *scan, float radius) {
    vx_pose_cache *cache = &scan->server->replication.poses;
    const vx_sightings *sightings = &scan->client->sightings;
    for (uint32_t handle = 0; handle < sightings->by_handle.count; handle++) {
        vx_actor_ref ref = sightings->by_handle.items[handle].actor;
        if (!ref.actor)
            continue;
        const vx_actor *actor = vx_actor_deref(ref);
        float squared = actor ? distance_squared(scan, actor) : 0;
        if (!actor || squared > radius * radius) {
            leave(scan->client, handle);
            continue;
        }
        vx_pose_cache_entry(cache, actor)->mark = cache->mark;
        vx_properties_send(scan->server, scan->client, actor,
                           &sightings->by_handle.items[handle].revision);
        rank(scan, handle, squared);
        if (squared >= scan->furthest_squared) {
            scan->furthest = handle;
            scan->furthest_squared = squared;
        }
    }
}

/* Searches from `*handle` on. False if all are in use or resting. */
static bool find_handle(vx_sightings *sightings, uint32_t *handle) {
    for (; *handle < sightings->by_handle.count; ++*handle) {
        const vx_sighting *sighting = &sightings->by_handle.items[*handle];
        if (!sighting->actor.actor && sightings->number - sighting->since > HANDLE_REST)
            return true;
    }
    if (*handle == VX_MAX_HANDLES)
        return false;
    vx_array_push(&sightings->by_handle, (vx_sighting){0});
    return true;
}

static void enter(vx_server *server, vx_connection *client, uint32_t handle, vx_actor *actor) {
    vx_sighting *sighting = &client->sightings.by_handle.items[handle];
    *sighting = (vx_sighting){.actor = vx_actor_ref_of(actor),
                              .since = client->sightings.number,
                              .sent = vx_pose_for(server, client, actor)};
    vx_writer *state = vx_server_scratch(server);
    vx_write_snapshot_entry(state, handle, &sighting->sent, NULL, 0, &(uint8_t){0});

    const vx_body *body = vx_body_of(vx_server_level(server), actor);
    vx_actor_enter_packet packet = {.handle = handle,
                                    .id = actor->id,
                                    .width = body ? body->physique.width : 0,
                                    .height = body ? body->physique.height : 0,
                                    .tick = vx_server_tick(server),
                                    .state = vx_writer_bytes(state)};
    vx_text_copy(packet.class_id, sizeof packet.class_id, actor->type->id.text);
    vx_text_copy(packet.name, sizeof packet.name, actor->name);
    vx_write_actor_enter(vx_connection_outbox(client), &packet);
    vx_properties_send(server, client, actor, &sighting->revision);
}

static int by_distance(const void *left, const void *right) {
    const vx_ranked_actor *a = left, *b = right;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return a->actor->id < b->actor->id ? -1 : 1;
}

static void admit_newcomers(survey *scan, float radius) {
    vx_server *server = scan->server;
    vx_pose_cache *cache = &server->replication.poses;
    bool crowded = scan->known >= VX_MAX_SIGHTINGS;
    vx_level_search(vx_server_level(server), scan->centre,
                    crowded ? sqrtf(scan->furthest_squared) / 2 : radius, &server->nearby);
    cache->newcomers.count = 0;
    VX_EACH (actor, &server->nearby)
        if (vx_pose_cache_entry(cache, *actor)->mark != cache->mark)
            vx_array_push(&cache->newcomers,
                          (vx_ranked_actor){distance_squared(scan, *actor), *actor});
    if (cache->newcomers.count == 0)
        return;
    qsort(cache->newcomers.items, cache->newcomers.count, sizeof(vx_ranked_actor), by_distance);
    if (crowded) {
        /* The furthest makes way for one that is much nearer. */
        leave(scan->client, scan->furthest);
        scan->known--;
    }
    uint32_t handle = 0;
    for (size_t i = 0; i < VX_MIN(cache->newcomers.count, MAX_ENTRIES_PER_SURVEY); i++) {
        if (scan->known >= VX_MAX_SIGHTINGS || !find_handle(&scan->client->sightings, &handle))
            return;
        enter(server, scan->client, handle, cache->newcomers.items[i].actor);
        rank(scan, handle, cache->newcomers.items[i].distance_squared);
    }
}

void vx_interest_survey(vx_server *server, vx_connection *client, const vx_actor *viewer) {
    vx_pose_cache *cache = &server->replication.poses;
    vx_pose_cache_entry(cache, viewer)->mark = ++cache->mark;
    survey scan = {.server = server, .client = client, .centre = viewer->motion.position};
    float radius = (float)(client->view.distance * VX_CHUNK_SIDE);
    client->sightings.nearest_count = 0;
    review_known(&scan, radius + LEAVE_MARGIN_METRES);
    if (vx_link_queued(client->link) < VX_SEND_WINDOW)
        admit_newcomers(&scan, radius);
}
