/* Hands each of the server's packets to its handler. */
#include "client/state.h"

static vx_err on_goodbye(vx_client *client, const vx_packet *packet) {
    vx_client_close(client, VX_CLOSE_LEFT, packet->goodbye.cause, packet->goodbye.reason);
    return VX_OK;
}

static vx_err on_join(vx_client *client, const vx_packet *packet) {
    const vx_join_packet *join = &packet->join;
    if (client->phase != VX_CLIENT_LOGGING_IN)
        return vx_fail(VX_ERR_INVALID, "the player has joined already");
    client->phase = VX_CLIENT_ARRIVING;
    client->actor = join->actor;
    client->transfer.joined_ms = client->now_ms;
    vx_properties_watch(&client->properties, join->actor);
    client->cache.in_force = client->cache.folder && (join->features & VX_FEATURE_CACHE);
    client->content.listed |= !(join->features & VX_FEATURE_CONTENT); /* then no list comes */
    client->reach = join->reach;
    client->uses_blocks = join->features & VX_FEATURE_BLOCKS;
    client->revision = join->revision;
    client->first_look = vx_v3_unit(vx_direction_vector(join->look));
    client->prediction.enabled = client->def.predict && (join->features & VX_FEATURE_PREDICTION);
    client->prediction.step = client->prediction.confirmed_step = join->tick;
    client->batches = join->features & VX_FEATURE_BATCHES;
    if (client->batches)
        vx_transport_piggyback(client->hub->transport, client->peer);
    client->pace = vx_pace_start(
        client->now_ms, vx_transport_status(client->hub->transport, client->peer).round_trip_ms,
        client->batches);
    vx_client_event event = {
        .kind = VX_EVENT_JOINED, .name = join->name, .text = join->motd, .actor = join->actor};
    vx_client_emit(client, event);
    return VX_OK;
}

static vx_err on_chat(vx_client *client, const vx_packet *packet) {
    const vx_chat_packet *chat = &packet->chat;
    vx_client_event event = {.kind = VX_EVENT_CHAT, .name = chat->sender, .text = chat->text};
    vx_client_emit(client, event);
    return VX_OK;
}

static vx_err on_waiting(vx_client *client, const vx_packet *packet) {
    vx_client_event event = {.kind = VX_EVENT_CHAT, .name = "", .text = packet->waiting.reason};
    vx_client_emit(client, event);
    return VX_OK;
}

static vx_err on_look(vx_client *client, const vx_packet *packet) {
    const vx_vec3 look = vx_v3_unit(packet->look.direction);
    if (!vx_v3_finite(look) || vx_v3_length(look) == 0)
        return vx_fail(VX_ERR_INVALID, "it has no direction");
    client->first_look = look;
    memcpy(client->controls.look, look.v, sizeof client->controls.look);
    vx_client_emit(client,
                   (vx_client_event){.kind = VX_EVENT_LOOK, .look = {look.x, look.y, look.z}});
    return VX_OK;
}

static void announce_actor(vx_client *client, vx_client_event_kind kind, uint32_t handle) {
    const vx_seen_actor *actor = vx_actors_find(&client->actors, handle);
    if (!actor)
        return;
    vx_client_event event = {
        .kind = kind, .actor = actor->id, .name = actor->name, .text = actor->class_id};
    vx_client_emit(client, event);
}

static vx_err on_actor_enter(vx_client *client, const vx_packet *packet) {
    VX_TRY(vx_actors_enter(&client->actors, &packet->actor_enter));
    vx_properties_watch(&client->properties, packet->actor_enter.id);
    announce_actor(client, VX_EVENT_ACTOR_ENTER, packet->actor_enter.handle);
    vx_client_announce_animation(client,
                                 client->actors.by_handle.items[packet->actor_enter.handle]);
    return VX_OK;
}

static vx_err on_actor_leave(vx_client *client, const vx_packet *packet) {
    announce_actor(client, VX_EVENT_ACTOR_LEAVE, packet->actor_leave.handle);
    const vx_seen_actor *actor = vx_actors_find(&client->actors, packet->actor_leave.handle);
    if (actor)
        vx_properties_forget(&client->properties, actor->id);
    vx_actors_leave(&client->actors, packet->actor_leave.handle);
    return VX_OK;
}

static vx_err on_snapshot(vx_client *client, const vx_packet *packet) {
    const vx_snapshot_packet *snapshot = &packet->snapshot;
    client->snapshot_stale = snapshot->number <= client->actors.latest;
    if (client->snapshot_stale)
        return VX_OK;
    if (client->actors.latest && snapshot->number > client->actors.latest + 1)
        vx_pace_note_loss(&client->pace, client->now_ms);
    VX_TRY(vx_actors_apply(&client->actors, snapshot, client->now_ms,
                           &client->stats.snapshot_entries));
    if (client->actors.states_changed)
        vx_client_announce_animations(client);
    client->stats.snapshots++;
    client->stats.snapshots_incomplete += client->actors.understood != snapshot->number;
    return VX_OK;
}

static const struct {
    vx_err (*handle)(vx_client *client, const vx_packet *packet);
    bool before_join;
} rules[VX_PACKET_KINDS] = {
    [VX_PACKET_GOODBYE] = {on_goodbye, true},
    [VX_PACKET_JOIN] = {on_join, true},
    [VX_PACKET_BLOCK_TYPE] = {vx_client_on_block_type, true},
    [VX_PACKET_TYPE_TABLE] = {vx_client_on_type_table, false},
    [VX_PACKET_CONTENT] = {vx_client_on_content, true},
    [VX_PACKET_CONTENT_LISTED] = {vx_client_on_content_listed, true},
    [VX_PACKET_PIECE] = {vx_client_on_piece, false},
    [VX_PACKET_PHYSIQUE] = {vx_client_on_physique, false},
    [VX_PACKET_INFLUENCE] = {vx_client_on_influence, false},
    [VX_PACKET_VIEW] = {vx_client_on_view, false},
    [VX_PACKET_CHUNK] = {vx_client_on_chunk, false},
    [VX_PACKET_UNIFORM_CHUNKS] = {vx_client_on_uniform_chunks, false},
    [VX_PACKET_BLOCK_CHANGE] = {vx_client_on_block_change, false},
    [VX_PACKET_BLOCK_TEXT] = {vx_client_on_block_text, false},
    [VX_PACKET_CACHE_OFFER] = {vx_client_on_cache_offer, false},
    [VX_PACKET_CACHE_KEEP] = {vx_client_on_cache_keep, false},
    [VX_PACKET_FIELD] = {vx_client_on_field, false},
    [VX_PACKET_VERDICT] = {vx_client_on_verdict, false},
    [VX_PACKET_COMMAND_REPLY] = {vx_client_on_command_reply, false},
    [VX_PACKET_SAVED] = {vx_client_on_saved, false},
    [VX_PACKET_CHAT] = {on_chat, false},
    [VX_PACKET_WAITING] = {on_waiting, true},
    [VX_PACKET_SOUND] = {vx_client_on_sound, false},
    [VX_PACKET_MINOR_SOUND] = {vx_client_on_sound, false},
    [VX_PACKET_SOUND_STOP] = {vx_client_on_sound_stop, false},
    [VX_PACKET_ACTOR_ENTER] = {on_actor_enter, false},
    [VX_PACKET_ACTOR_LEAVE] = {on_actor_leave, false},
    [VX_PACKET_PROPERTY] = {vx_client_on_property, false},
    [VX_PACKET_LOOK] = {on_look, false},
    [VX_PACKET_SKY] = {vx_client_on_sky, false},
    [VX_PACKET_WORLD] = {vx_client_on_world, false},
    [VX_PACKET_MEMBER] = {vx_client_on_member, false},
    [VX_PACKET_TRANSFER] = {vx_client_on_transfer, false},
    [VX_PACKET_DIGGING] = {vx_client_on_digging, false},
    [VX_PACKET_HUD] = {vx_client_on_hud, false},
    [VX_PACKET_SERVER_MESSAGE] = {vx_client_on_message, false},
    VX_CLIENT_ITEM_RULES,
    VX_CLIENT_UI_RULES,
    [VX_PACKET_MODEL] = {vx_client_on_model, false},
    [VX_PACKET_SELF] = {vx_client_on_self, false},
    [VX_PACKET_SNAPSHOT] = {on_snapshot, false},
};

static vx_err dispatch(vx_client *client, const vx_packet *packet) {
    if (client->phase < VX_CLIENT_ARRIVING && !rules[packet->kind].before_join)
        return vx_fail(VX_ERR_INVALID, "it came before `join`");
    return rules[packet->kind].handle ? rules[packet->kind].handle(client, packet) : VX_OK;
}

vx_err vx_client_receive(vx_client *client, vx_channel channel, vx_bytes message) {
    /* A snapshot may overtake `join`. */
    if (channel == VX_CHANNEL_STATE && client->phase < VX_CLIENT_ARRIVING)
        return VX_OK;
    vx_reader reader = vx_reader_of(message);
    while (vx_reader_left(&reader) && vx_client_is_listening(client)) {
        vx_packet packet;
        vx_err err = vx_read_packet(&reader, VX_FROM_SERVER, channel, &packet);
        if (err == VX_ERR_NOT_FOUND)
            continue;
        VX_TRY(err);
        if (packet.kind == VX_PACKET_SNAPSHOT && packet.snapshot.number <= client->left_snapshot)
            break; /* with the sounds and particles that follow it */
        VX_TRY(vx_context(dispatch(client, &packet), "packet `%s`", vx_packet_name(packet.kind)));
    }
    return VX_OK;
}
