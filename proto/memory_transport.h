/* The transport within one process, for standalone play and simulation. The same seed, calls and
 * times give the same events. A server and its clients share one thread and one clock, and may be
 * destroyed in any order. */
#pragma once

#include "proto/transport.h"

/* Each way. All zeroes is a perfect network, on which a message arrives at the next poll. */
typedef struct vx_network_conditions {
    uint32_t delay_ms;
    uint32_t jitter_ms;        /* up to this much more, which reorders the state channel */
    float loss;                /* 0 to 1; a lost reliable message comes a round trip later */
    float duplicates;          /* 0 to 1, on the state channel */
    uint32_t bytes_per_second; /* 0 for no limit */
} vx_network_conditions;

vx_transport *vx_memory_server_create(uint32_t max_peers, uint64_t seed);
/* Has one peer. vx_transport_connect reaches `server`, whatever the address. */
vx_transport *vx_memory_client_create(vx_transport *server, vx_network_conditions conditions);
/* Holds for messages sent from now on, both ways. */
void vx_memory_client_set_conditions(vx_transport *client, vx_network_conditions conditions);
