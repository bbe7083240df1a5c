#include "server/sessions/intake.h"

#include "server/sessions/dispatch.h"

static void apply(vx_sessions *sessions, const vx_arrival *news) {
    vx_session *session = sessions->by_peer[news->peer];
    char reason[VX_CLOSE_TEXT_SIZE];
    switch (news->kind) {
    case VX_ARRIVAL_CONNECTED:
        vx_session_accept(sessions, news->peer, vx_arrival_address(news));
        break;
    case VX_ARRIVAL_SECURED:
        memcpy(&session->identity.key, news->bytes.data, sizeof session->identity.key);
        session->identity.has_key = true;
        session->state = VX_SESSION_SECURE;
        break;
    case VX_ARRIVAL_BROKEN:
        vx_session_end(sessions, session, (vx_close_reason)news->number,
                       news->number == VX_CLOSE_FLOOD ? "flood" : "protocol", "%.*s",
                       (int)news->bytes.size, (const char *)news->bytes.data);
        break;
    case VX_ARRIVAL_DISCONNECTED:
        vx_session_forget(sessions, session, vx_close_text((uint32_t)news->number, reason));
        break;
    default:
        session->heard_at_ms = vx_game_ms(sessions->game);
        vx_dispatch(sessions, session, (vx_channel)news->number, news->bytes);
    }
}

static void take_from_network(void *user, const vx_arrival *news) {
    vx_sessions *sessions = user;
    /* The network hears of a session's end only with the next orders. */
    if (news->kind != VX_ARRIVAL_CONNECTED && !sessions->by_peer[news->peer])
        return;
    if (vx_tape_records(sessions->game->tape)) {
        vx_write_arrival(vx_tape_draft(sessions->game->tape), news);
        vx_tape_note(sessions->game->tape, VX_FACT_ARRIVAL);
    }
    apply(sessions, news);
}

static bool is_possible(const vx_session *session, const vx_arrival *news) {
    if (!session || news->kind == VX_ARRIVAL_CONNECTED)
        return !session && news->kind == VX_ARRIVAL_CONNECTED;
    const bool secure = session->state != VX_SESSION_HANDSHAKE;
    if (news->kind == VX_ARRIVAL_SECURED)
        return !secure && news->bytes.size == sizeof session->identity.key;
    return news->kind != VX_ARRIVAL_HEARD || (news->number < VX_CHANNEL_COUNT && secure);
}

static vx_err take_from_tape(vx_sessions *sessions, vx_reader *fields) {
    const vx_arrival news = vx_read_arrival(fields);
    VX_TRY(vx_reader_check(fields));
    if (news.peer >= vx_network_transport(sessions->network)->peer_slots ||
        !is_possible(sessions->by_peer[news.peer], &news))
        return vx_fail(VX_ERR_INVALID, "connection %u is not as it was in the recorded run",
                       news.peer);
    apply(sessions, &news);
    return VX_OK;
}

void vx_intake_receive(vx_sessions *sessions) {
    vx_tape *tape = sessions->game->tape;
    if (!vx_tape_replays(tape)) {
        vx_network_receive(sessions->network, vx_game_ms(sessions->game), take_from_network,
                           sessions);
        return;
    }
    for (vx_reader fields; vx_tape_take(tape, VX_FACT_ARRIVAL, &fields);)
        vx_tape_require(tape, take_from_tape(sessions, &fields));
}
