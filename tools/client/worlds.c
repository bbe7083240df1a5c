#include "client/worlds.h"

#include "client/state.h"
#include "core/text.h"

/* The player waits at the entrance until the server's first `self` from there. */
static void hold_at(vx_prediction *prediction, const vx_motion *entrance) {
    prediction->confirmed = *entrance;
    prediction->held = prediction->outdated = true;
    vx_prediction_replay(prediction);
}

vx_err vx_client_on_world(vx_client *client, const vx_packet *packet) {
    const vx_world_packet *world = &packet->world;
    const vx_motion entrance = {.position = {world->chunk, world->offset}, .up = world->up};
    if (!vx_pos_valid(entrance.position))
        return vx_fail(VX_ERR_INVALID, "the position is outside the world");
    vx_client_close_view(client);
    vx_chunk_store_enter(&client->cache.store, world->name, world->temporary);
    vx_text_copy(client->world_name, sizeof client->world_name, world->name);
    client->world_is_temporary = world->temporary;
    if (world->move && client->phase != VX_CLIENT_CLOSED) {
        client->move = VX_MOVE_UNPLACED;
        client->left_snapshot = world->snapshot;
        hold_at(&client->prediction, &entrance);
        vx_write_world_ack(vx_client_outbox(client), &(vx_world_ack_packet){world->move});
    }
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_WORLD, .name = client->world_name});
    return VX_OK;
}

const char *vx_client_world_name(const vx_client *client) {
    return client->world_name;
}

bool vx_client_world_is_temporary(const vx_client *client) {
    return client->world_is_temporary;
}

bool vx_client_is_moving(const vx_client *client) {
    return client->move != VX_MOVE_OVER;
}
