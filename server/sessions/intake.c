#include "server/sessions/intake.h"

#include "server/sessions/dispatch.h"
#include "server/state.h"

enum { HANDSHAKES_PER_STEP = 16 }; /* under 2 ms */

/* The numbers are stored. */
typedef enum arrival_kind {
    CONNECTED,    /* `number` is the address */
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

static void take_message(vx_server *server, vx_connection *client, const arrival *news) {
    if (news->kind == HEARD) {
        client->heard_at_ms = vx_server_ms(server);
        if (!vx_allowance_take(&client->messages, client->heard_at_ms,
                               1000000 / VX_MESSAGES_PER_SECOND, VX_MESSAGES_PER_SECOND))
            vx_connection_end(server, client, VX_CLOSE_FLOOD, "flood",
                              "more than %d messages a second", VX_MESSAGES_PER_SECOND);
    }
    vx_dispatch(server, client, (vx_channel)news->number, news->bytes);
}

static void apply(vx_server *server, const arrival *news) {
    vx_connection *client = server->clients.by_peer[news->peer];
    char reason[VX_CLOSE_TEXT_SIZE];
    switch (news->kind) {
    case CONNECTED:
        vx_connection_accept(server, news->peer,
                             (vx_address){(uint32_t)(news->number >> 16), (uint16_t)news->number});
        break;
    case SECURED:
        memcpy(&client->key, news->bytes.data, sizeof client->key);
        client->state = VX_CONNECTION_SECURE;
        break;
    case BROKEN:
        vx_connection_end(server, client, (vx_close_reason)news->number, "protocol", "%.*s",
                          (int)news->bytes.size, (const char *)news->bytes.data);
        break;
    case DISCONNECTED:
        vx_connection_forget(server, client, vx_close_text((uint32_t)news->number, reason));
        break;
    default:
        take_message(server, client, news);
    }
}

/* ---- From the network ---- */

static void arrive(vx_server *server, arrival news) {
    if (server->def.tape) {
        vx_writer *fields = vx_tape_draft(server->def.tape);
        vx_write_varint(fields, news.kind);
        vx_write_varint(fields, news.peer);
        vx_write_varint(fields, news.number);
        vx_write_blob(fields, news.bytes);
        vx_tape_note(server->def.tape, VX_FACT_ARRIVAL);
    }
    apply(server, &news);
}

static void break_off(vx_server *server, const vx_connection *client) {
    const char *cause = vx_error_message();
    arrive(server, (arrival){BROKEN, client->peer, vx_link_close_reason(client->link),
                             vx_text_bytes(cause)});
}

static void open_message(vx_server *server, vx_connection *client,
                         const vx_transport_event *event) {
    if (vx_link_receive(client->link, event->channel, event->message)) {
        break_off(server, client);
        return;
    }
    vx_channel channel = event->channel;
    vx_bytes plain = {0};
    vx_link_next(client->link, &channel, &plain);
    arrive(server, (arrival){HEARD, client->peer, channel, plain});
}

static void poll_transport(vx_server *server) {
    vx_transport_event event;
    while (vx_transport_poll(server->def.transport, vx_server_ms(server), &event)) {
        vx_connection *client = server->clients.by_peer[event.peer];
        const uint64_t address = (uint64_t)event.address.host << 16 | event.address.port;
        if (event.kind == VX_TRANSPORT_CONNECT)
            arrive(server, (arrival){CONNECTED, event.peer, .number = address});
        else if (client && event.kind == VX_TRANSPORT_MESSAGE)
            open_message(server, client, &event);
        else if (client)
            arrive(server, (arrival){DISCONNECTED, event.peer, .number = event.reason});
    }
}

static bool is_due(const vx_connection *client) {
    return client->state == VX_CONNECTION_HANDSHAKE && vx_link_handshake_due(client->link);
}

static void shake_hands(vx_server *server, vx_connection *client) {
    if (vx_link_handshake(client->link)) {
        break_off(server, client);
        return;
    }
    const vx_public_key *key = vx_link_remote_key(client->link);
    if (key)
        arrive(server,
               (arrival){SECURED, client->peer, .bytes = {(const uint8_t *)key, sizeof *key}});
    vx_channel channel;
    vx_bytes plain;
    while (client->state != VX_CONNECTION_GONE && vx_link_next(client->link, &channel, &plain))
        arrive(server, (arrival){OPENED_LATER, client->peer, channel, plain});
}

/* ---- From a recording ---- */

static bool is_possible(const vx_connection *client, const arrival *news) {
    if (!client || news->kind == CONNECTED)
        return !client && news->kind == CONNECTED;
    const bool secure = client->state != VX_CONNECTION_HANDSHAKE;
    if (news->kind == SECURED)
        return !secure && news->bytes.size == sizeof client->key;
    if (news->kind == HEARD || news->kind == OPENED_LATER)
        return news->number < VX_CHANNEL_COUNT && (secure || !news->bytes.size);
    return true;
}

static vx_err replay_arrival(vx_server *server, vx_reader *fields) {
    arrival news = {.kind = (arrival_kind)vx_read_varint(fields, ARRIVAL_KINDS - 1)};
    news.peer = (vx_peer)vx_read_varint(fields, UINT32_MAX);
    news.number = vx_read_varint(fields, UINT64_MAX);
    news.bytes = vx_read_blob(fields, VX_MAX_CLIENT_PLAINTEXT);
    VX_TRY(vx_reader_check(fields));
    if (news.peer >= server->def.transport->peer_slots ||
        !is_possible(server->clients.by_peer[news.peer], &news))
        return vx_fail(VX_ERR_INVALID, "connection %u is not as it was in the recorded run",
                       news.peer);
    if (news.kind == SECURED)
        vx_link_skip_handshake(server->clients.by_peer[news.peer]->link);
    apply(server, &news);
    return VX_OK;
}

/* False unless this is a replay. */
static bool replay_arrivals(vx_server *server) {
    vx_tape *tape = server->def.tape;
    if (!vx_tape_replays(tape))
        return false;
    for (vx_reader fields; vx_tape_take(tape, VX_FACT_ARRIVAL, &fields);)
        vx_tape_insist(tape, replay_arrival(server, &fields));
    return true;
}

/* ---- Either ---- */

void vx_intake_receive(vx_server *server) {
    if (!replay_arrivals(server))
        poll_transport(server);
}

void vx_intake_shake_hands(vx_server *server) {
    const vx_clients *clients = &server->clients;
    if (replay_arrivals(server) || clients->all.count == clients->players)
        return;
    int left = HANDSHAKES_PER_STEP;
    VX_EACH (client, &clients->all)
        if (is_due(*client) && vx_link_handshake_is_ending((*client)->link) && left-- > 0)
            shake_hands(server, *client);
    /* Newest first: in a flood the oldest are about to make way, and would never finish. */
    for (size_t i = clients->all.count; i-- > 0 && left > 0;)
        if (is_due(clients->all.items[i]) && left-- > 0)
            shake_hands(server, clients->all.items[i]);
}

void vx_intake_expect(void *host, vx_peer peer) {
    vx_server *server = host;
    vx_clients *clients = &server->clients;
    const vx_connection *newest = clients->by_peer[peer];
    const vx_connection *earlier = clients->by_peer[clients->expected[0]];
    const vx_connection *earliest = clients->by_peer[clients->expected[1]];
    if (newest) {
        vx_connection_prefetch(newest);
        vx_inputs_prefetch(&newest->inputs, vx_server_tick(server) + 1, 4);
    }
    if (earlier)
        vx_link_prefetch(earlier->link);
    if (earliest)
        vx_link_prefetch_inbox(earliest->link);
    clients->expected[1] = clients->expected[0];
    clients->expected[0] = peer;
}
