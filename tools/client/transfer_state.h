/* The client library's state for transfers.h. The other server is tried by a second client, the
 * candidate, which has no callbacks. When that joins, the two exchange their contents. */
#pragma once

#include "client/transfers.h"
#include "proto/keys.h"
#include "proto/packets.h"

typedef struct vx_client_transfer {
    char server_name[VX_MAX_SERVER_NAME + 1];
    vx_public_key server_key; /* a candidate's is the one to expect */
    bool on_loopback;
    uint64_t joined_ms;
    unsigned bounces; /* transfers in a row that came right after joining */

    vx_client *origin;    /* of a candidate */
    char *notice;         /* what a candidate was told while it waits, not yet passed on */
    vx_client *candidate; /* the rest goes with it */
    uint32_t number;
    uint64_t answer_by_ms;
    char *end_cause, *end_reason; /* once the present server has ended the visit */
    char *failure;                /* of the transfer, while the client goes back */
} vx_client_transfer;

vx_err vx_client_on_member(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_transfer(vx_client *client, const vx_packet *packet);
/* Whether the end of the present connection is put off until the candidate's outcome. */
bool vx_transfer_defers_close(vx_client *client, const char *cause, const char *reason);
/* Call it with each message, for any client. Returns the one that is to handle it. */
vx_client *vx_transfer_take_over(vx_client *candidate, unsigned channel, vx_bytes message);
void vx_transfer_advance(vx_client *client);
/* Drops the candidate, if any. */
void vx_transfer_end(vx_client *client);
