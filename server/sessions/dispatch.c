#include "server/sessions/dispatch.h"

#include "server/sessions/handlers.h"
#include "server/sessions/moves.h"
#include "server/sessions/requests.h"

#define ROW_OF_CLIENT(NAME, name) [VX_PACKET_##NAME] = vx_on_##name,
#define ROW_OF_SERVER(NAME, name)
#define ROW(NAME, name, number, sender, ...) ROW_OF_##sender(NAME, name)
static vx_packet_handler *const handlers[VX_PACKET_KINDS] = {VX_PACKETS(ROW)};

static vx_session_state state_for(vx_packet_kind kind) {
    const bool logs_in =
        kind == VX_PACKET_LOGIN || kind == VX_PACKET_HELD_TYPES || kind == VX_PACKET_INVITE;
    return logs_in ? VX_SESSION_SECURE : VX_SESSION_PLAYING;
}

static vx_err handle(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const uint32_t *outdated = vx_outdated_request(sessions, session, packet);
    if (!outdated)
        return handlers[packet->kind](sessions, session, packet);
    VX_TRY(vx_request_begin(session, *outdated));
    vx_request_answer(sessions, session, "travel",
                      vx_fail(VX_ERR_REFUSED, "you have just moved to another world"));
    return VX_OK;
}

static vx_err handle_next(vx_sessions *sessions, vx_session *session, vx_channel channel,
                          vx_reader *message) {
    vx_packet packet;
    VX_TRY(vx_read_packet(message, VX_FROM_CLIENT, channel, &packet));
    const char *name = vx_packet_name(packet.kind);
    if (state_for(packet.kind) != session->state)
        return vx_fail(VX_ERR_INVALID, "packet %s: it is out of turn", name);
    const vx_err err = handle(sessions, session, &packet);
    /* Some are judged by what the client has been sent, which a replay does not repeat exactly. */
    const bool refused =
        vx_tape_observe(sessions->common->tape, VX_VALUE_PACKET_REFUSED, err != VX_OK);
    return vx_context(refused ? VX_ERR_INVALID : VX_OK, "packet %s", name);
}

void vx_dispatch(vx_sessions *sessions, vx_session *session, vx_channel channel, vx_bytes message) {
    const vx_avatar *avatar = vx_session_avatar(sessions, session);
    const bool reliable = vx_channel_is_reliable(channel);
    vx_reader reader = vx_reader_of(message);
    for (int count = 0; vx_reader_left(&reader) && session->state != VX_SESSION_GONE; count++) {
        if (avatar && avatar->kick_reason)
            return;
        if (!reliable && count == VX_MAX_PACKETS_PER_MESSAGE)
            vx_session_end(sessions, session, VX_CLOSE_OVERSIZED, "protocol",
                           "more than %d packets in a message", VX_MAX_PACKETS_PER_MESSAGE);
        else if (reliable && !vx_allowance_take(&session->requests, vx_common_ms(sessions->common),
                                                1000000 / VX_REQUESTS_PER_SECOND, VX_REQUEST_BURST))
            vx_session_end(sessions, session, VX_CLOSE_FLOOD, "flood",
                           "more than %d requests a second", VX_REQUESTS_PER_SECOND);
        else if (handle_next(sessions, session, channel, &reader))
            vx_session_end(sessions, session, VX_CLOSE_MALFORMED, "protocol", "%s",
                           vx_error_message());
    }
}
