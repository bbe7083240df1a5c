/* The status query, in Valve's A2S format. An address that has not returned its challenge gets only
 * that challenge, which is no longer than any request. */
#pragma once

#include "core/allowance.h"
#include "core/buffer.h"
#include "proto/transport.h"

typedef struct vx_sessions vx_sessions;
typedef struct vx_game vx_game;

typedef struct vx_query_responder {
    void (*send)(vx_transport *transport, vx_address to, vx_bytes datagram);
    uint8_t secret[16];
    vx_allowance challenges, datagrams;
    vx_allowance by_address[1024]; /* those that hash alike share one */
    uint32_t split_answers;
    vx_writer answer, part;
} vx_query_responder;

void vx_query_responder_init(vx_query_responder *responder,
                             void (*send)(vx_transport *transport, vx_address to,
                                          vx_bytes datagram));
void vx_query_responder_free(vx_query_responder *responder);
/* For any thread. */
bool vx_query_is_request(vx_bytes datagram);
/* Handles a datagram. Returns whether it was a query, answered or not. */
bool vx_query_take(vx_query_responder *responder, vx_game *game, vx_sessions *sessions,
                   vx_address from, vx_bytes datagram);
