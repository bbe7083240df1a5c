#include "fuzz/wire.h"

#include <sodium.h>

#include "fuzz/fuzz.h"
#include "proto/memory_transport.h"

vx_keypair fuzz_keys(uint8_t number) {
    static vx_keypair made[4];
    VX_ASSERT(number < VX_COUNT(made));
    vx_keypair *keys = &made[number];
    if (!keys->secret[0]) {
        memset(keys->secret, 1 + number, sizeof keys->secret);
        VX_ASSERT(sodium_init() >= 0 &&
                  !crypto_scalarmult_base(keys->public_key.bytes, keys->secret));
    }
    return *keys;
}

static void drop_link(fuzz_wire *wire) {
    vx_link_destroy(wire->link);
    wire->link = NULL;
}

void fuzz_wire_close(fuzz_wire *wire) {
    drop_link(wire);
    vx_transport_destroy(wire->transport);
    wire->transport = NULL;
}

void fuzz_wire_dial(fuzz_wire *wire, vx_transport *server, uint64_t now_ms) {
    fuzz_wire_close(wire);
    wire->transport = vx_memory_client_create(server, (vx_network_conditions){0});
    FUZZ_OK(vx_transport_connect(wire->transport, (vx_address){0}, now_ms, &wire->peer));
}

static void read_message(fuzz_wire *wire, vx_channel channel, vx_bytes message) {
    const vx_sender sender = wire->role == VX_LINK_CLIENT ? VX_FROM_SERVER : VX_FROM_CLIENT;
    for (vx_reader reader = vx_reader_of(message); vx_reader_left(&reader);) {
        vx_packet packet;
        const vx_err err = vx_read_packet(&reader, sender, channel, &packet);
        if (err && sender == VX_FROM_CLIENT && channel == VX_CHANNEL_STATE)
            return; /* its inputs count on from whatever tick it was told, even the last */
        FUZZ_OK(err);
        if (wire->hear)
            wire->hear(wire, &packet,
                       (vx_bytes){message.data + reader.at - packet.size, packet.size});
    }
}

static void receive(fuzz_wire *wire, const vx_transport_event *event) {
    /* An unsealed message of this end's own may have put the handshake out of step. */
    if (vx_link_receive(wire->link, event->channel, event->message) ||
        (vx_link_handshake_due(wire->link) && vx_link_handshake(wire->link))) {
        drop_link(wire);
        return;
    }
    vx_channel channel;
    for (vx_bytes message; vx_link_next(wire->link, &channel, &message);)
        read_message(wire, channel, message);
}

void fuzz_wire_update(fuzz_wire *wire, uint64_t now_ms) {
    if (!wire->transport)
        return;
    for (vx_transport_event event; vx_transport_poll(wire->transport, now_ms, &event);) {
        if (event.kind != VX_TRANSPORT_MESSAGE)
            drop_link(wire);
        if (event.kind == VX_TRANSPORT_CONNECT) {
            wire->peer = event.peer;
            wire->link = vx_link_create(wire->transport, wire->peer, wire->role, &wire->keys);
        } else if (wire->link) {
            receive(wire, &event);
        }
    }
    if (wire->link)
        FUZZ_ACCEPTS(vx_link_flush(wire->link));
    vx_transport_flush(wire->transport, now_ms);
}

void fuzz_wire_play(fuzz_wire *wire, uint8_t move, vx_bytes rest) {
#define CHANNEL_ROW(NAME, name, number, sender, channel, help) [number] = VX_CHANNEL_##channel,
    static const vx_channel channels[VX_PACKET_KINDS] = {VX_PACKETS(CHANNEL_ROW)};
    if (!wire->link)
        return;
    if (move < VX_PACKET_KINDS) {
        vx_writer *out = vx_link_outbox(wire->link, channels[move]);
        vx_write_varint(out, move);
        vx_write_blob(out, rest);
        return;
    }
    const vx_channel channel = fuzz_take_byte(&rest) % VX_CHANNEL_COUNT;
    if (move == FUZZ_PLAINTEXT)
        vx_write_raw(vx_link_outbox(wire->link, channel), rest.data, rest.size);
    else if (move == FUZZ_UNSEALED)
        FUZZ_ACCEPTS(vx_transport_send(wire->transport, wire->peer, channel, rest));
}

void fuzz_write_move(vx_writer *seed, uint8_t move, vx_bytes rest) {
    vx_write_u8(seed, move);
    vx_write_raw(seed, rest.data, rest.size);
    fuzz_end_piece(seed);
}

void fuzz_write_packet(vx_writer *seed, vx_bytes whole) {
    vx_reader reader = vx_reader_of(whole);
    const uint8_t kind = vx_read_u8(&reader);
    fuzz_write_move(seed, kind, vx_read_blob(&reader, whole.size));
}
