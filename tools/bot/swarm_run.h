/* What `voxel-bot --count` does. */
#pragma once

#include "bot/swarm.h"

typedef struct vx_swarm_options {
    uint32_t count;
    const vx_scenario *scenario;
    uint64_t play_ms;   /* counted from when all have arrived */
    uint32_t join_rate; /* connections a second */
    uint32_t rejoin_ms; /* as in vx_swarm */
    bool json;
} vx_swarm_options;

/* Prints a report. Fails unless every bot joined, stayed, moved and was sent the world. */
vx_err vx_swarm_run(const vx_bot_options *options, const vx_swarm_options *swarm_options);
