#include "server/replication/replication.h"

#include "server/game/arrival.h"
#include "server/replication/gait.h"
#include "server/replication/look.h"
#include "server/replication/terrain.h"
#include "server/state.h"
#include "world/components/body.h"

enum {
    MIN_VIEW_DISTANCE = 2,
    ENCODINGS_PER_STEP = 192,
    /* Moving a view visits each of its chunks, so a wide one lags a little. */
    LAGGING_VIEW_DISTANCE = 6,
    LAG_METRES = 6,
};

void vx_replication_free(vx_replication *replication) {
    vx_sphere_free(&replication->sphere);
    vx_array_free(&replication->offers.ring);
    vx_writer_free(&replication->offers.hashes);
    vx_writer_free(&replication->offers.answer);
    vx_change_groups_free(&replication->changes);
    vx_property_cache_free(&replication->properties);
    vx_poses_free(&replication->poses);
    vx_array_free(&replication->newcomers);
    vx_soundscape_free(&replication->soundscape);
    for (size_t i = 0; i < VX_ENCODED_FIELDS; i++)
        vx_writer_free(&replication->fields[i].bytes);
}

static vx_ivec3 centre_for(const vx_view *view, vx_pos position, int distance) {
    if (view->distance != distance || distance < LAGGING_VIEW_DISTANCE)
        return position.chunk;
    const vx_vec3 from_corner = vx_pos_delta((vx_pos){.chunk = view->centre}, position);
    for (int axis = 0; axis < 3; axis++)
        if (from_corner.v[axis] < -LAG_METRES || from_corner.v[axis] > VX_CHUNK_SIDE + LAG_METRES)
            return position.chunk;
    return view->centre;
}

static void follow(vx_server *server, vx_connection *client, const vx_actor *actor, bool announce) {
    int distance = (int)*server->settings.view_distance;
    if (client->wanted_view_distance)
        distance = VX_CLAMP(client->wanted_view_distance, MIN_VIEW_DISTANCE, distance);
    if (client->respawning || client->landing)
        distance = VX_MAX(distance, VX_ARRIVAL_VIEW_DISTANCE);
    vx_ivec3 centre = centre_for(&client->view, actor->motion.position, distance);
    if (vx_view_move(server, &client->view, centre, distance) || announce)
        vx_write_view(vx_connection_outbox(client), &(vx_view_packet){centre, (uint8_t)distance});
}

void vx_replication_greet(vx_server *server, vx_connection *client) {
    vx_download_send_types(server, client);
    vx_gait_send(client, &vx_body_of(vx_server_level(server), client->actor.actor)->physique);
    follow(server, client, client->actor.actor, true);
}

void vx_replication_follow_players(vx_server *server) {
    VX_EACH (client, &server->clients.all) {
        vx_clients_prefetch_ahead(server, client);
        const vx_actor *actor = vx_actor_deref((*client)->actor);
        if (actor)
            follow(server, *client, actor, false);
    }
}

static void send_self(const vx_server *server, vx_connection *client, const vx_actor *actor,
                      const vx_body *body) {
    const vx_motion *motion = &actor->motion;
    bool frozen = server->engine->state != VX_GAME_PLAYING && !client->inputs.flying;
    bool held = !body || body->waiting || client->inputs.held || frozen;
    vx_self_packet self = {
        .step = client->inputs.step,
        .lead = client->input_lead,
        .chunk = motion->position.chunk,
        .offset = motion->position.offset,
        .velocity = motion->velocity,
        .up = motion->up,
        .flags = (motion->grounded ? VX_SELF_GROUNDED : 0) | (held ? VX_SELF_HELD : 0),
        .warps = actor->warps,
    };
    vx_write_self(vx_link_outbox(client->link, VX_CHANNEL_STATE), &self);
}

void vx_replication_send_replies(vx_connection *client) {
    vx_reader replies = vx_reader_of(vx_writer_bytes(&client->replies));
    while (vx_reader_left(&replies)) {
        size_t start = replies.at;
        vx_read_varint(&replies, UINT32_MAX);
        vx_read_blob(&replies, SIZE_MAX);
        vx_write_raw(vx_connection_outbox(client), replies.data + start, replies.at - start);
    }
    client->replies.size = 0;
}

/* The number of datagrams sets the cost, so each client is sent to on every other step. */
static bool has_turn(const vx_server *server, const vx_connection *client) {
    return (vx_server_tick(server) + client->peer) % VX_STEPS_PER_SNAPSHOT == 0;
}

/* Each stage follows the pointers that the one before has fetched. */
static void prefetch_ahead(const vx_server *server, size_t index) {
    vx_connection *const *all = server->clients.all.items;
    if (index + 6 >= server->clients.all.count)
        return;
    const vx_connection *far = all[index + 6], *middle = all[index + 4], *near = all[index + 2];
    vx_connection_prefetch(far);
    vx_prefetch_range(&far->view, offsetof(vx_view, sent));
    vx_prefetch(&far->hearing);
    vx_actor_prefetch(middle->actor.actor);
    if (has_turn(server, middle))
        vx_link_prefetch(middle->link);
    if (near->actor.actor)
        vx_prefetch_range(vx_body_of(vx_server_level(server), near->actor.actor), sizeof(vx_body));
    if (has_turn(server, near)) {
        vx_link_prefetch_outboxes(near->link);
        vx_prefetch_range(near->sightings.by_handle.items,
                          VX_MIN(near->sightings.by_handle.count, 96) * sizeof(vx_sighting));
    }
}

static void serve(vx_server *server, vx_connection *client, const vx_actor *actor) {
    const vx_body *body = vx_body_of(vx_server_level(server), actor);
    const bool its_turn = has_turn(server, client);
    vx_changes_send(server, client);
    vx_replication_send_replies(client);
    if (body)
        vx_gait_send(client, &body->physique);
    vx_look_send(client, actor);
    if (its_turn)
        vx_terrain_send_chunks(server, client);
    if (client->features & VX_FEATURE_PREDICTION &&
        (its_turn || server->replication.changes.touch_fields))
        vx_terrain_send_fields(server, client, &actor->motion);
    if (its_turn) {
        vx_properties_send(server, client, actor, &client->sent_revision);
        vx_hud_send(&client->hud, client->link);
        vx_sightings_send(server, client, actor);
        send_self(server, client, actor, body);
        vx_download_send(server, client);
    }
    vx_hearing_send(server, client, actor->motion.position, its_turn);
    if (its_turn)
        vx_connection_flush(server, client);
}

void vx_replication_send(vx_server *server) {
    vx_replication *replication = &server->replication;
    size_t count = server->clients.all.count;
    if (count == 0)
        return;
    vx_poses_take(&replication->poses, vx_server_level(server));
    vx_change_groups_build(&replication->changes, server->engine);
    vx_soundscape_build(&replication->soundscape, vx_server_level(server));
    replication->encodings_left = ENCODINGS_PER_STEP;
    size_t first = replication->first_served % count;
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % count;
        prefetch_ahead(server, index);
        vx_connection *client = server->clients.all.items[index];
        if (client->state != VX_CONNECTION_PLAYING)
            continue;
        if (replication->encodings_left > 0)
            replication->first_served = index;
        const vx_actor *actor = vx_actor_deref(client->actor);
        if (actor)
            serve(server, client, actor);
        else
            vx_connection_end(server, client, VX_CLOSE_KICKED, "removed",
                              "your actor was removed from the world");
    }
}
