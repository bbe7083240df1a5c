/* The reference for the cost of players: ENet with no game behind it. */
#pragma once

#include "core/memory.h"

/* The CPU seconds per second of a host that takes 62.5 inputs from each peer, and sends each 31.25
 * packets of 500 bytes. It runs on the server's core, and its peers on the other. */
vx_err vx_bench_bare_enet(uint32_t count, double seconds, double *cpu_share);
