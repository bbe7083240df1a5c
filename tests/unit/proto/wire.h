/* A server and a client transport on a clock that the test moves, with a record of their events. */
#pragma once

#include "core/array.h"
#include "proto/enet_transport.h"
#include "proto/memory_transport.h"

typedef struct wire_end {
    vx_transport *transport;
    vx_peer peer; /* of the latest CONNECT */
    int connects, disconnects;
    uint32_t reason;                       /* of the latest DISCONNECT */
    VX_ARRAY(vx_transport_event) messages; /* with copies of their bytes */
} wire_end;

typedef struct wire {
    wire_end server, client;
    uint64_t now_ms;
} wire;

/* Both leave the client connected. */
void wire_open_memory(wire *net, vx_network_conditions conditions, uint64_t seed);
void wire_open_enet(wire *net, vx_enet_server_def def);
void wire_close(wire *net);

void wire_poll(wire_end *end, uint64_t now_ms);
void wire_forget_messages(wire_end *end);
void wire_end_close(wire_end *end);
/* One millisecond passes. */
void wire_step(wire *net);
void wire_run(wire *net, int ms);

#define WIRE_UNTIL(net, condition)                      \
    for (int waited = 0; !(condition); waited++) {      \
        if (waited == 60000)                            \
            fail_msg("never happened: %s", #condition); \
        wire_step(net);                                 \
    }

/* `size` bytes, the first four of which hold `number`. Good until the next call. */
vx_bytes wire_numbered(uint32_t number, size_t size);
uint32_t wire_number_of(vx_bytes message);
