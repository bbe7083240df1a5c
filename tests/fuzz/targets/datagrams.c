/* What comes before packets: the status query, ENet's datagrams, and the handshake and its seals.
 */
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "fuzz/host.h"
#include "proto/enet_guard.h"
#include "proto/enet_transport.h"
#include "proto/link.h"
#include "proto/memory_transport.h"
#include "server/admin/query.h"
#include "server/parts.h"

#define SEED(text) fuzz_seed((vx_bytes){(const uint8_t *)(text), sizeof(text) - 1})

/* ---- The status query ---- */

static vx_writer answer;

static void keep_answer(vx_transport *transport, vx_address to, vx_bytes datagram) {
    (void)transport, (void)to;
    vx_write_raw(&answer, datagram.data, datagram.size);
}

/* A query changes nothing in it, so one serves all inputs. */
static fuzz_host queried;

static void stop_queried(void) {
    fuzz_host_stop(&queried);
}

static void run_query(vx_bytes input) {
    if (!queried.server) {
        queried.setting = "query.enabled=true";
        FUZZ_OK(fuzz_host_start(&queried));
        VX_ASSERT(fuzz_host_join(&queried, 0) && atexit(stop_queried) == 0);
    }
    enum { HEAD_SIZE = 5, TOKEN_SIZE = 4 };
    const vx_address from = vx_address_ipv4(1, 1);
    vx_query_responder responder;
    vx_query_responder_init(&responder, keep_answer);
    answer.size = 0;
    const bool taken = vx_query_take(&responder, queried.server->worlds->main,
                                     queried.server->sessions, from, input);
    /* An address that has proved nothing gets a challenge, and no more bytes than it sent. */
    VX_ASSERT(answer.size == (taken ? HEAD_SIZE + TOKEN_SIZE : 0) && answer.size <= input.size);
    if (taken) {
        uint8_t *proven = vx_copy(input.data, input.size);
        memcpy(proven + input.size - TOKEN_SIZE, answer.data + HEAD_SIZE, TOKEN_SIZE);
        vx_query_take(&responder, queried.server->worlds->main, queried.server->sessions, from,
                      (vx_bytes){proven, input.size});
        free(proven);
    }
    vx_query_responder_free(&responder);
}

static void sow_query(void) {
    SEED("\xff\xff\xff\xffTSource Engine Query\0....");
    SEED("\xff\xff\xff\xffU....");
    SEED("\xff\xff\xff\xffW....");
}

/* ---- ENet ---- */

/* Big-endian, as in enet/protocol.h. The header is for slot 0 in its first session. */
#define HEADER "\x80\0\0\1"
#define CONNECT                                                                                  \
    "\x8f\xff\0\1\x82\xff\0\1\0\0\x03\x03\0\0\5\x78\0\1\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\x13\x88" \
    "\0\0\0\2\0\0\0\2....\0\0\0\1"
#define ACKNOWLEDGE "\1\xff\0\1\0\1\x03\xe8"
#define RELIABLE "\x86\0\0\1\0\3abc"
#define UNRELIABLE "\7\1\0\0\0\1\0\3abc"
#define UNSEQUENCED "\x49\1\0\0\0\1\0\3abc"
#define FRAGMENT "\x88\2\0\1\0\1\0\3\0\0\0\1\0\0\0\0\0\0\0\3\0\0\0\0abc"
#define PING "\x85\xff\0\2"
#define DISCONNECT "\x84\xff\0\3\0\0\0\1"

static void run_guard(vx_bytes input) {
    ENetChannel channels[VX_CHANNEL_COUNT];
    for (size_t i = 0; i < VX_COUNT(channels); i++) {
        enet_list_clear(&channels[i].incomingReliableCommands);
        enet_list_clear(&channels[i].incomingUnreliableCommands);
    }
    ENetPeer peer = {.state = ENET_PEER_STATE_CONNECTED,
                     .address.port = 1,
                     .channels = channels,
                     .channelCount = VX_COUNT(channels)};
    static ENetHost host = {.peerCount = 1, .receivedAddress.port = 1};
    host.peers = &peer;
    host.receivedData = (enet_uint8 *)input.data;
    host.receivedDataLength = input.size;
    const vx_verdict as_server = vx_enet_classify(&host, true),
                     as_client = vx_enet_classify(&host, false);
    VX_ASSERT(as_client.kind != VX_DATAGRAM_CONNECT);
    if (as_server.kind == VX_DATAGRAM_GOOD)
        VX_ASSERT(as_client.kind == VX_DATAGRAM_GOOD && as_client.peer == 0);
    host.peers = NULL;
}

static void sow_guard(void) {
    SEED(CONNECT);
    SEED(HEADER ACKNOWLEDGE RELIABLE UNRELIABLE UNSEQUENCED FRAGMENT PING DISCONNECT);
}

/* What the host is promised in transport.h. */
static void check_event(vx_transport *server, const vx_transport_event *event, bool *live) {
    VX_ASSERT(event->peer < server->peer_slots);
    VX_ASSERT(live[event->peer] == (event->kind != VX_TRANSPORT_CONNECT));
    live[event->peer] = event->kind != VX_TRANSPORT_DISCONNECT;
    if (event->kind != VX_TRANSPORT_MESSAGE)
        return;
    VX_ASSERT(event->channel < VX_CHANNEL_COUNT && event->message.size <= VX_MAX_CLIENT_MESSAGE);
    VX_ASSERT(vx_transport_status(server, event->peer).max_unreliable > VX_SEAL_OVERHEAD);
    FUZZ_ACCEPTS(vx_transport_send(server, event->peer, event->channel, event->message));
}

/* The guard with ENet behind it, on a loopback port of its own. An empty piece lets time pass. */
static void run_transport(vx_bytes input) {
    const vx_enet_server_def def = vx_enet_server_def_default();
    vx_transport *server;
    FUZZ_OK(vx_enet_server_create(&def, &server));
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons(server->address.port),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int sender = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    VX_ASSERT(connect(sender, (const struct sockaddr *)&address, sizeof address) == 0);
    bool *live = vx_alloc(server->peer_slots, sizeof *live);
    uint64_t now_ms = 1000;
    for (vx_bytes datagram; fuzz_take_piece(&input, &datagram);) {
        now_ms += datagram.size ? 0 : 4000;
        VX_ASSERT(send(sender, datagram.data, datagram.size, 0) == (ssize_t)datagram.size);
        for (vx_transport_event event; vx_transport_poll(server, now_ms, &event);)
            check_event(server, &event, live);
        vx_transport_flush(server, now_ms);
    }
    free(live);
    vx_transport_destroy(server);
    close(sender);
}

static void sow_transport(void) {
    static const char request[] = CONNECT, rest[] = HEADER ACKNOWLEDGE,
                      talk[] = HEADER RELIABLE UNRELIABLE UNSEQUENCED FRAGMENT PING,
                      end[] = HEADER DISCONNECT;
    const vx_bytes datagrams[] = {{(const uint8_t *)request, sizeof request - 1},
                                  {(const uint8_t *)rest, sizeof rest - 1},
                                  {(const uint8_t *)talk, sizeof talk - 1},
                                  {0},
                                  {(const uint8_t *)end, sizeof end - 1}};
    vx_writer seed = {0};
    for (size_t i = 0; i < VX_COUNT(datagrams); i++) {
        vx_write_raw(&seed, datagrams[i].data, datagrams[i].size);
        fuzz_end_piece(&seed);
    }
    fuzz_seed_written(&seed);
}

/* ---- The link ---- */

/* After some honest rounds of the handshake, one end gets the input's messages. It has no keys, so
 * none may be opened, and none may complete a handshake. */
static void run_link(vx_bytes input) {
    const uint8_t choice = fuzz_take_byte(&input);
    fuzz_wire ends[] = {
        {.keys = fuzz_keys(0)},
        {.keys = fuzz_keys(1), .role = VX_LINK_SERVER, .transport = vx_memory_server_create(1, 1)}};
    fuzz_wire_dial(&ends[0], ends[1].transport, 0);
    for (int turn = 0; turn < (choice >> 1) % 8; turn++)
        fuzz_wire_update(&ends[!(turn % 2)], 0);
    vx_link *link = ends[choice & 1].link;
    const bool was_ready = link && vx_link_ready(link);
    for (vx_bytes piece; link && fuzz_take_piece(&input, &piece);) {
        const uint8_t way = fuzz_take_byte(&piece);
        if (!FUZZ_ACCEPTS(vx_link_receive(link, (way >> 1) % VX_CHANNEL_COUNT, piece)) ||
            (way & 1 && vx_link_handshake_due(link) && !FUZZ_ACCEPTS(vx_link_handshake(link))))
            break;
        VX_ASSERT(vx_link_ready(link) == was_ready);
        VX_ASSERT(!vx_link_next(link, &(vx_channel){0}, &(vx_bytes){0}));
    }
    fuzz_wire_close(&ends[0]);
    fuzz_wire_close(&ends[1]);
}

static void sow_link(void) {
    static const uint8_t message[96] = {9};
    for (uint8_t choice = 2; choice < 16; choice++) {
        vx_writer seed = {0};
        vx_write_u8(&seed, choice);
        fuzz_write_move(&seed, 1, (vx_bytes){message, choice < 6 || choice % 2 == 0 ? 96 : 64});
        fuzz_write_move(&seed, 2, (vx_bytes){message, 24});
        fuzz_seed_written(&seed);
    }
}

const fuzz_target fuzz_datagrams_target = {
    "datagrams",
    .max_size = 5000, /* over the largest message */
    .quick_mutations = 1500,
    .decoders = {{run_query, sow_query},
                 {run_guard, sow_guard},
                 {run_transport, sow_transport},
                 {run_link, sow_link}},
};
