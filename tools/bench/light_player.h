/* A player that sends what a building bot does, at a small part of the cost. It speaks the protocol
 * over a memory transport, but keeps no terrain and no actors, and predicts nothing: it steers by
 * `self` and by the server's own blocks and fields. */
#pragma once

#include "bot/scenarios.h"
#include "proto/link.h"
#include "proto/packets.h"
#include "world/blocks/world.h"

enum { VX_LIGHT_INPUTS = 8 }; /* more than are ever unconfirmed */

/* What the players share. The counts are totals over all of them. */
typedef struct vx_light_crowd {
    vx_transport *server;
    vx_world *world;
    vx_block building_block;
    bool roaming; /* until then they stand still, and send next to nothing */

    uint64_t joined, in_view, snapshots, edits_accepted, terrain_bytes;
    double metres_moved;
} vx_light_crowd;

typedef struct vx_light_player {
    vx_light_crowd *crowd;
    uint32_t number;
    vx_transport *transport;
    vx_link *link;
    bool logged_in, placed;
    float reach;
    uint32_t snapshot;
    uint64_t snapshot_tick;
    vx_self_packet self;
    vx_swarm_member member; /* without a client */
    uint64_t first_input, last_input;
    vx_input_packet inputs[VX_LIGHT_INPUTS]; /* by step */
} vx_light_player;

/* Its name, key and choices follow from `number`. Close it after a failure too. */
vx_err vx_light_player_connect(vx_light_player *player, vx_light_crowd *crowd, uint32_t number,
                               uint64_t now_ms);
/* Call it after each of the server's steps. Fails if the player is out of the game. */
vx_err vx_light_player_step(vx_light_player *player, uint64_t tick, uint64_t now_ms);
void vx_light_player_close(vx_light_player *player);
