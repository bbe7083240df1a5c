#include "server/sessions/dispatch.h"

#include "server/game/chat.h"
#include "server/game/edits.h"
#include "server/game/hits.h"
#include "server/replication/offers.h"
#include "server/scripts/messages.h"
#include "server/sessions/login.h"
#include "server/state.h"

static vx_err on_input(vx_server *server, vx_connection *client, const vx_packet *packet) {
    const vx_input_packet *input = &packet->input;
    if (input->step > client->newest_input) {
        int64_t lead = (int64_t)input->step - (int64_t)vx_server_tick(server) - 1;
        client->newest_input = input->step;
        client->input_lead = (int32_t)VX_CLAMP(lead, INT32_MIN, INT32_MAX);
    }
    if (input->step > client->inputs.step)
        vx_inputs_offer(&client->inputs,
                        &(vx_input){.step = input->step,
                                    .intent = {.move = vx_direction_vector(input->move),
                                               .jump = input->buttons & VX_BUTTON_JUMP},
                                    .look = input->step > client->look_held_until
                                                ? vx_direction_vector(input->look)
                                                : vx_v3(0, 0, 0)});
    return VX_OK;
}

static vx_err on_ack(vx_server *server, vx_connection *client, const vx_packet *packet) {
    (void)server;
    return vx_sightings_acknowledge(&client->sightings, packet->ack.snapshot);
}

/* A handler fails only when the packet breaks the protocol. It answers a mere refusal itself. */
static const struct {
    vx_connection_state state;
    vx_err (*handle)(vx_server *server, vx_connection *client, const vx_packet *packet);
} rules[VX_PACKET_KINDS] = {
    [VX_PACKET_LOGIN] = {VX_CONNECTION_SECURE, vx_on_login},
    [VX_PACKET_HELD_TYPES] = {VX_CONNECTION_SECURE, vx_on_held_types},
    [VX_PACKET_INVITE] = {VX_CONNECTION_SECURE, vx_on_invite},
    [VX_PACKET_FETCH] = {VX_CONNECTION_PLAYING, vx_on_fetch},
    [VX_PACKET_COMMAND] = {VX_CONNECTION_PLAYING, vx_on_command},
    [VX_PACKET_INPUT] = {VX_CONNECTION_PLAYING, on_input},
    [VX_PACKET_ACK] = {VX_CONNECTION_PLAYING, on_ack},
    [VX_PACKET_PLACE] = {VX_CONNECTION_PLAYING, vx_on_place},
    [VX_PACKET_REMOVE] = {VX_CONNECTION_PLAYING, vx_on_remove},
    [VX_PACKET_HIT] = {VX_CONNECTION_PLAYING, vx_on_hit},
    [VX_PACKET_USE] = {VX_CONNECTION_PLAYING, vx_on_use},
    [VX_PACKET_CLIENT_MESSAGE] = {VX_CONNECTION_PLAYING, vx_on_client_message},
    [VX_PACKET_CACHE_MISS] = {VX_CONNECTION_PLAYING, vx_on_cache_miss},
    [VX_PACKET_SAY] = {VX_CONNECTION_PLAYING, vx_on_say},
};

static vx_err handle_next(vx_server *server, vx_connection *client, vx_channel channel,
                          vx_reader *message) {
    vx_packet packet;
    VX_TRY(vx_read_packet(message, VX_FROM_CLIENT, channel, &packet));
    const char *name = vx_packet_name(packet.kind);
    if (rules[packet.kind].state != client->state)
        return vx_fail(VX_ERR_INVALID, "packet %s: it is out of turn", name);
    const vx_err err = rules[packet.kind].handle(server, client, &packet);
    /* Some are judged by what the client has been sent, which a replay does not repeat exactly. */
    const bool refused = vx_tape_observe(server->def.tape, VX_VALUE_PACKET_REFUSED, err != VX_OK);
    return vx_context(refused ? VX_ERR_INVALID : VX_OK, "packet %s", name);
}

void vx_dispatch(vx_server *server, vx_connection *client, vx_channel channel, vx_bytes message) {
    vx_reader reader = vx_reader_of(message);
    for (int count = 0; vx_reader_left(&reader) && client->state != VX_CONNECTION_GONE; count++) {
        if (client->kick_reason)
            return;
        bool reliable = vx_channel_is_reliable(channel);
        if (!reliable && count == VX_MAX_PACKETS_PER_MESSAGE)
            vx_connection_end(server, client, VX_CLOSE_OVERSIZED, "protocol",
                              "more than %d packets in a message", VX_MAX_PACKETS_PER_MESSAGE);
        else if (reliable && !vx_allowance_take(&client->requests, vx_server_ms(server),
                                                1000000 / VX_REQUESTS_PER_SECOND, VX_REQUEST_BURST))
            vx_connection_end(server, client, VX_CLOSE_FLOOD, "flood",
                              "more than %d requests a second", VX_REQUESTS_PER_SECOND);
        else if (handle_next(server, client, channel, &reader))
            vx_connection_end(server, client, VX_CLOSE_MALFORMED, "protocol", "%s",
                              vx_error_message());
    }
}
