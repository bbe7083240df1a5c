/* The start of a connection between two real links, with keys that are known. */
#include <sodium.h>

#include "proto/link.h"
#include "proto/packets.h"
#include "regions.h"

/* In this program alone, secrets count upward: the first is 00 to 1f, the next 20 to 3f. */
static uint8_t next_secret_byte;

static void count_upward(void *const bytes, const size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = next_secret_byte++;
}

static const char *source_name(void) {
    return "counting";
}

static void make_secrets_predictable(void) {
    static randombytes_implementation source = {.implementation_name = source_name,
                                                .buf = count_upward};
    VX_ASSERT(sodium_init() >= 0 && randombytes_set_implementation(&source) == 0);
    next_secret_byte = 0;
}

/* A transport that keeps the last message for whoever carries it across. */
typedef struct side {
    vx_transport transport;
    vx_keypair keys;
    vx_link *link;
    vx_channel channel;
    vx_writer sent;
} side;

static vx_err keep(vx_transport *transport, vx_peer peer, vx_channel channel, vx_bytes message) {
    (void)peer;
    side *self = VX_CONTAINER_OF(transport, side, transport);
    self->channel = channel;
    self->sent.size = 0;
    vx_write_raw(&self->sent, message.data, message.size);
    return VX_OK;
}

static vx_peer_status status(const vx_transport *transport, vx_peer peer) {
    (void)transport;
    (void)peer;
    return (vx_peer_status){.max_unreliable = 1000};
}

static void print_secret(vx_writer *out, const char *label) {
    uint8_t secret[VX_KEY_SIZE];
    for (size_t i = 0; i < sizeof secret; i++)
        secret[i] = (uint8_t)(next_secret_byte + i);
    vx_doc_bytes_row(out, label, (vx_bytes){secret, sizeof secret});
}

static void carry(vx_writer *out, const char *label, side *from, side *to) {
    VX_ASSERT(!vx_link_flush(from->link));
    vx_doc_bytes_row(out, label, vx_writer_bytes(&from->sent));
    VX_ASSERT(!vx_link_receive(to->link, from->channel, vx_writer_bytes(&from->sent)));
    if (vx_link_handshake_due(to->link))
        VX_ASSERT(!vx_link_handshake(to->link));
    vx_channel channel;
    vx_bytes plain;
    if (vx_link_next(to->link, &channel, &plain))
        vx_doc_bytes_row(out, "Its plaintext", plain);
}

static void exchange_packets(vx_writer *out, side *client, side *server) {
    vx_write_login(vx_link_outbox(client->link, VX_CHANNEL_MAIN),
                   &(vx_login_packet){.name = "ada", .view_distance = 2});
    carry(out, "Client, channel 0, counter 0: `login`", client, server);
    vx_write_join(vx_link_outbox(server->link, VX_CHANNEL_MAIN),
                  &(vx_join_packet){.revision = VX_PROTOCOL_REVISION,
                                    .actor = 7,
                                    .tick = 1000,
                                    .name = "ada",
                                    .motd = "Hello",
                                    .reach = 8});
    carry(out, "Server, channel 0, counter 0: `join`", server, client);
    vx_write_say(vx_link_outbox(client->link, VX_CHANNEL_MAIN), &(vx_say_packet){"hi"});
    carry(out, "Client, channel 0, counter 1: `say`", client, server);
    static const char *const labels[] = {"Client, channel 1, counter 0: `input`",
                                         "Client, channel 1, counter 1: two of `input`"};
    for (uint64_t message = 0; message < VX_COUNT(labels); message++) {
        for (uint64_t step = 1001; step <= 1001 + message; step++)
            vx_write_input(vx_link_outbox(client->link, VX_CHANNEL_STATE),
                           &(vx_input_packet){.step = step, .move = {{127, 0, 0}}});
        carry(out, labels[message], client, server);
    }
}

static void free_side(side *self) {
    vx_link_destroy(self->link);
    vx_writer_free(&self->sent);
}

void vx_doc_session(vx_writer *out) {
    static const vx_transport_calls calls = {.send = keep, .status = status};
    side client = {.transport.calls = &calls}, server = {.transport.calls = &calls};
    make_secrets_predictable();
    vx_doc_print(out, "| What | Bytes |\n| --- | --- |\n");
    print_secret(out, "Client's static secret");
    vx_keypair_generate(&client.keys);
    print_secret(out, "Server's static secret");
    vx_keypair_generate(&server.keys);
    print_secret(out, "Client's ephemeral secret");
    client.link = vx_link_create(&client.transport, 0, VX_LINK_CLIENT, &client.keys);
    print_secret(out, "Server's ephemeral secret");
    server.link = vx_link_create(&server.transport, 0, VX_LINK_SERVER, &server.keys);
    carry(out, "Handshake 1", &client, &server);
    carry(out, "Handshake 2", &server, &client);
    carry(out, "Handshake 3", &client, &server);
    exchange_packets(out, &client, &server);
    free_side(&client);
    free_side(&server);
}
