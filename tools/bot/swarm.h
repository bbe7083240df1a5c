/* Many bots in one thread. */
#pragma once

#include "bot/bot.h"
#include "bot/scenarios.h"

enum { VX_MAX_SWARM = 4000 };

typedef struct vx_swarm {
    const vx_bot_options *bots;
    vx_swarm_shared crowd;
    vx_swarm_member *members;
    uint32_t count, capacity;
    uint64_t now_ms;
    /* Unless it is 0, a member connects anew when it is closed, or its server is silent so long. */
    uint32_t rejoin_ms;
    vx_client_stats replaced; /* the sum of the clients that they had before */

    struct vx_chunk_memo *chunk_memo;
    vx_client_hub **hubs;
    uint64_t *served_ms; /* by hub */
    uint32_t hub_count;
    uint64_t turn, next_turn_ms;
} vx_swarm;

/* `bots` is borrowed. The swarm must not move while it is open. */
void vx_swarm_open(vx_swarm *swarm, const vx_bot_options *bots, uint32_t capacity);
/* Has all leave, and waits a little for the server to hear of it. */
void vx_swarm_close(vx_swarm *swarm);

/* Adds members, `per_second` at a time, and plays until they have arrived, failed or timed out. */
vx_err vx_swarm_join(vx_swarm *swarm, uint32_t count, const vx_scenario *scenario,
                     uint32_t per_second);
/* Waits up to 4 ms, and updates the members whose turn it is. */
void vx_swarm_turn(vx_swarm *swarm);
/* How many members have reached the phase, or gone past it. */
uint32_t vx_swarm_count_from(const vx_swarm *swarm, vx_client_phase phase);

typedef struct vx_swarm_tally {
    uint32_t joined, connected, moved, served;
    double least_moved, farthest;
    const char *first_loss;
    vx_client_stats total;
} vx_swarm_tally;

vx_swarm_tally vx_swarm_count_up(const vx_swarm *swarm);
/* Fails unless all of `count` members are in the game and have been sent the world. */
vx_err vx_swarm_check(const vx_swarm_tally *tally, uint32_t count);
