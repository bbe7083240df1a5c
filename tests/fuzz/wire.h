/* One end of a secure connection, moved by the pieces of an input.
 *
 * A piece's first byte is a packet's kind, and the rest is its fields. Or it is one of the moves.
 */
#pragma once

#include "proto/link.h"
#include "proto/packets.h"

typedef enum fuzz_move {
    FUZZ_WAIT = VX_PACKET_KINDS, /* steps, less one */
    FUZZ_PLAINTEXT,              /* a channel, then bytes in place of packets */
    FUZZ_UNSEALED,               /* a channel, then bytes in place of a message */
    FUZZ_RECONNECT,
    FUZZ_OTHER, /* the target's own */
} fuzz_move;

typedef struct fuzz_wire {
    vx_transport *transport; /* owned */
    vx_link_role role;
    vx_keypair keys;
    vx_peer peer;
    vx_link *link; /* NULL unless it is connected */
    /* Optional. Whatever the other end sends must be well formed. `whole` has kind and length. */
    void (*hear)(struct fuzz_wire *wire, const vx_packet *packet, vx_bytes whole);
    void *user;
} fuzz_wire;

/* The same for a number every time. */
vx_keypair fuzz_keys(uint8_t number);

/* Connects a client's end, after hanging up if it has to. */
void fuzz_wire_dial(fuzz_wire *wire, vx_transport *server, uint64_t now_ms);
/* Receives, shakes hands and sends. */
void fuzz_wire_update(fuzz_wire *wire, uint64_t now_ms);
/* For the moves that send something. It ignores the others. */
void fuzz_wire_play(fuzz_wire *wire, uint8_t move, vx_bytes rest);
void fuzz_wire_close(fuzz_wire *wire);

/* Both append a piece to a seed. */
void fuzz_write_move(vx_writer *seed, uint8_t move, vx_bytes rest);
void fuzz_write_packet(vx_writer *seed, vx_bytes whole);
