/* The client library's state for digging.h. */
#pragma once

#include "client/digging.h"
#include "core/array.h"
#include "proto/packets.h"

enum { VX_CLIENT_MAX_DIGS = 256 };

typedef struct vx_seen_dig {
    uint64_t actor;
    vx_ivec3 at;
    uint64_t began_ms;
    uint32_t duration_ms;
} vx_seen_dig;

/* All zeroes at the start. */
typedef struct vx_client_digs {
    VX_ARRAY(vx_seen_dig) seen;
    uint32_t request; /* the player's latest `remove` */
    vx_ivec3 at;
} vx_client_digs;

vx_err vx_client_on_digging(vx_client *client, const vx_packet *packet);
/* Ends the digs of a block that has changed. */
void vx_client_end_digs(vx_client *client, vx_ivec3 at);
/* Notes the `remove` that has just been sent. */
void vx_client_note_removal(vx_client *client, vx_ivec3 at);
