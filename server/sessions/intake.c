#include "server/sessions/intake.h"

#include "server/sessions/dispatch.h"
#include "server/sessions/session.h"

enum { HANDSHAKES_PER_STEP = 16 }; /* under 2 ms */

/* The numbers are stored. */
typedef enum arrival_kind {
    CONNECTED,    /* `number` is an IPv4 address and the port; `bytes` an IPv6 address, if any */
    HEARD,        /* `number` is the channel; `bytes` is empty unless a message was opened */
    SECURED,      /* `bytes` is the key */
    OPENED_LATER, /* like HEARD, for a message that waited for the handshake */
    BROKEN,       /* `number` is the reason, and `bytes` its text */
    DISCONNECTED, /* `number` is the reason */
    ARRIVAL_KINDS
} arrival_kind;

typedef struct arrival {
    arrival_kind kind;
    vx_peer peer;
    uint64_t number;
    vx_bytes bytes;
} arrival;

static void take_message(vx_sessions *sessions, vx_session *session, const arrival *news) {
    if (news->kind == HEARD) {
        session->heard_at_ms = vx_game_ms(sessions->game);
        if (!vx_allowance_take(&session->messages, session->heard_at_ms,
                               1000000 / VX_MESSAGES_PER_SECOND, VX_MESSAGES_PER_SECOND))
            vx_session_end(sessions, session, VX_CLOSE_FLOOD, "flood",
                           "more than %d messages a second", VX_MESSAGES_PER_SECOND);
    }
    vx_dispatch(sessions, session, (vx_channel)news->number, news->bytes);
}

static arrival connected_from(const vx_transport_event *event) {
    arrival news = {CONNECTED, event->peer, .number = event->address.port};
    if (vx_address_is_ipv4(event->address))
        news.number |= (uint64_t)vx_address_ipv4_host(event->address) << 16;
    else
        news.bytes = (vx_bytes){event->address.host, VX_HOST_SIZE};
    return news;
}

static vx_address address_in(const arrival *news) {
    vx_address address = vx_address_ipv4((uint32_t)(news->number >> 16), (uint16_t)news->number);
    if (news->bytes.size == VX_HOST_SIZE)
        memcpy(address.host, news->bytes.data, VX_HOST_SIZE);
    return address;
}

static void apply(vx_sessions *sessions, const arrival *news) {
    vx_session *session = sessions->by_peer[news->peer];
    char reason[VX_CLOSE_TEXT_SIZE];
    switch (news->kind) {
    case CONNECTED:
        vx_session_accept(sessions, news->peer, address_in(news));
        break;
    case SECURED:
        memcpy(&session->identity.key, news->bytes.data, sizeof session->identity.key);
        session->identity.has_key = true;
        session->state = VX_SESSION_SECURE;
        break;
    case BROKEN:
        vx_session_end(sessions, session, (vx_close_reason)news->number, "protocol", "%.*s",
                       (int)news->bytes.size, (const char *)news->bytes.data);
        break;
    case DISCONNECTED:
        vx_session_forget(sessions, session, vx_close_text((uint32_t)news->number, reason));
        break;
    default:
        take_message(sessions, session, news);
    }
}

/* ---- From the network ---- */

static void arrive(vx_sessions *sessions, arrival news) {
    if (vx_tape_records(sessions->game->tape)) {
        vx_writer *fields = vx_tape_draft(sessions->game->tape);
        vx_write_varint(fields, news.kind);
        vx_write_varint(fields, news.peer);
        vx_write_varint(fields, news.number);
        vx_write_blob(fields, news.bytes);
        vx_tape_note(sessions->game->tape, VX_FACT_ARRIVAL);
    }
    apply(sessions, &news);
}

static void break_off(vx_sessions *sessions, const vx_session *session) {
    const char *cause = vx_error_message();
    arrive(sessions, (arrival){BROKEN, session->peer, vx_link_close_reason(session->link),
                               vx_text_bytes(cause)});
}

static void open_message(vx_sessions *sessions, vx_session *session,
                         const vx_transport_event *event) {
    if (vx_link_receive(session->link, event->channel, event->message)) {
        break_off(sessions, session);
        return;
    }
    vx_channel channel = event->channel;
    vx_bytes plain = {0};
    vx_link_next(session->link, &channel, &plain);
    arrive(sessions, (arrival){HEARD, session->peer, channel, plain});
}

static void poll_transport(vx_sessions *sessions) {
    vx_transport_event event;
    while (vx_transport_poll(sessions->transport, vx_game_ms(sessions->game), &event)) {
        vx_session *session = sessions->by_peer[event.peer];
        if (event.kind == VX_TRANSPORT_CONNECT)
            arrive(sessions, connected_from(&event));
        else if (session && event.kind == VX_TRANSPORT_MESSAGE)
            open_message(sessions, session, &event);
        else if (session)
            arrive(sessions, (arrival){DISCONNECTED, event.peer, .number = event.reason});
    }
}

static bool is_due(const vx_session *session) {
    return session->state == VX_SESSION_HANDSHAKE && vx_link_handshake_due(session->link);
}

static void shake_hands(vx_sessions *sessions, vx_session *session) {
    if (vx_link_handshake(session->link)) {
        break_off(sessions, session);
        return;
    }
    const vx_public_key *key = vx_link_remote_key(session->link);
    if (key)
        arrive(sessions,
               (arrival){SECURED, session->peer, .bytes = {(const uint8_t *)key, sizeof *key}});
    vx_channel channel;
    vx_bytes plain;
    while (session->state != VX_SESSION_GONE && vx_link_next(session->link, &channel, &plain))
        arrive(sessions, (arrival){OPENED_LATER, session->peer, channel, plain});
}

/* ---- From a recording ---- */

static bool is_possible(const vx_session *session, const arrival *news) {
    if (!session || news->kind == CONNECTED)
        return !session && news->kind == CONNECTED;
    const bool secure = session->state != VX_SESSION_HANDSHAKE;
    if (news->kind == SECURED)
        return !secure && news->bytes.size == sizeof session->identity.key;
    if (news->kind == HEARD || news->kind == OPENED_LATER)
        return news->number < VX_CHANNEL_COUNT && (secure || !news->bytes.size);
    return true;
}

static vx_err replay_arrival(vx_sessions *sessions, vx_reader *fields) {
    arrival news = {.kind = (arrival_kind)vx_read_varint(fields, ARRIVAL_KINDS - 1)};
    news.peer = (vx_peer)vx_read_varint(fields, UINT32_MAX);
    news.number = vx_read_varint(fields, UINT64_MAX);
    news.bytes = vx_read_blob(fields, VX_MAX_CLIENT_PLAINTEXT);
    VX_TRY(vx_reader_check(fields));
    if (news.peer >= sessions->transport->peer_slots ||
        !is_possible(sessions->by_peer[news.peer], &news))
        return vx_fail(VX_ERR_INVALID, "connection %u is not as it was in the recorded run",
                       news.peer);
    if (news.kind == SECURED)
        vx_link_skip_handshake(sessions->by_peer[news.peer]->link);
    apply(sessions, &news);
    return VX_OK;
}

/* False unless this is a replay. */
static bool replay_arrivals(vx_sessions *sessions) {
    vx_tape *tape = sessions->game->tape;
    if (!vx_tape_replays(tape))
        return false;
    for (vx_reader fields; vx_tape_take(tape, VX_FACT_ARRIVAL, &fields);)
        vx_tape_require(tape, replay_arrival(sessions, &fields));
    return true;
}

/* ---- Either ---- */

void vx_intake_receive(vx_sessions *sessions) {
    if (!replay_arrivals(sessions))
        poll_transport(sessions);
}

void vx_intake_run_handshakes(vx_sessions *sessions) {

    if (replay_arrivals(sessions) || sessions->all.count == sessions->game->avatars.present)
        return;
    int left = HANDSHAKES_PER_STEP;
    VX_EACH (session, &sessions->all)
        if (is_due(*session) && vx_link_handshake_is_ending((*session)->link) && left-- > 0)
            shake_hands(sessions, *session);
    /* Newest first: in a flood the oldest are about to make way, and would never finish. */
    for (size_t i = sessions->all.count; i-- > 0 && left > 0;)
        if (is_due(sessions->all.items[i]) && left-- > 0)
            shake_hands(sessions, sessions->all.items[i]);
}

/* Each stage follows the pointers that the one before has fetched. */
void vx_intake_expect(void *host, vx_peer peer) {
    vx_sessions *sessions = host;
    const vx_session *newest = sessions->by_peer[peer];
    const vx_session *earlier = sessions->by_peer[sessions->expected[0]];
    const vx_session *earliest = sessions->by_peer[sessions->expected[1]];
    if (newest)
        vx_prefetch_range(newest, offsetof(vx_session, request_log));
    if (earlier)
        vx_link_prefetch(earlier->link);
    if (earlier && earlier->state == VX_SESSION_PLAYING) {
        const vx_avatar *avatar = sessions->game->avatars.by_slot.items[earlier->avatar.slot];
        vx_avatar_prefetch(avatar);
        vx_inputs_prefetch(&avatar->inputs, vx_game_tick(sessions->game) + 1, 4);
        vx_prefetch_range(sessions->replication->viewers.items[earlier->avatar.slot],
                          offsetof(vx_viewer, view));
    }
    if (earliest)
        vx_link_prefetch_inbox(earliest->link);
    sessions->expected[1] = sessions->expected[0];
    sessions->expected[0] = peer;
}
