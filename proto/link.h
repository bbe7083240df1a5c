/* One secure connection on a transport's peer, for either role.
 *
 *   CONNECT event     vx_link_create
 *   MESSAGE event     vx_link_receive, then vx_link_next until it returns false
 *   when it suits     if vx_link_handshake_due: vx_link_handshake, then vx_link_next as above
 *   once ready        write packets to vx_link_outbox
 *   after each step   vx_link_flush, and after all links vx_transport_flush
 *
 * Any failure is final: disconnect the peer with vx_link_close_reason, and destroy the link. */
#pragma once

#include "core/array.h"
#include "core/buffer.h"
#include "proto/keys.h"
#include "proto/noise.h"
#include "proto/transport.h"

/* Plaintext on its way in and out. All zeroes is empty. */
typedef struct vx_link_buffers {
    struct vx_outbox {
        vx_writer packets;
        VX_ARRAY(size_t) cuts; /* where each message but the first begins */
        size_t packet_start;   /* of the latest packet */
    } outboxes[VX_CHANNEL_COUNT];
    vx_writer inbox; /* opened messages, each as channel and blob */
    size_t inbox_read;
} vx_link_buffers;

/* Its members are link.c's own. */
typedef struct vx_link {
    vx_transport *transport;
    vx_link_buffers *buffers;
    struct vx_handshake *handshake; /* until it is ready, and its last message has been sent */
    vx_peer peer;
    uint16_t max_unreliable; /* of plaintext */
    uint8_t close_reason;
    bool is_client : 1, ready : 1;
    vx_cipher_key send_key, receive_key;
    uint64_t sent[VX_CHANNEL_COUNT];     /* the next counter to send */
    uint64_t received[VX_CHANNEL_COUNT]; /* one more than the highest counter received */
    uint64_t seen; /* bit n: on the state channel, the counter `received` - 1 - n has arrived */
    vx_public_key remote_key;
} vx_link;

typedef enum vx_link_role { VX_LINK_CLIENT, VX_LINK_SERVER } vx_link_role;

/* `keys` is copied. A client sends its first handshake message here; a server computes nothing. */
vx_link *vx_link_create(vx_transport *transport, vx_peer peer, vx_link_role role,
                        const vx_keypair *keys);
/* Leaves the peer alone and sends nothing, so flush first. Accepts NULL. */
void vx_link_destroy(vx_link *link);

/* The same two for a server's many links, which share their buffers so that those stay in the
 * cache. Read a link's messages, and flush it, before using the next. */
void vx_link_init(vx_link *link, vx_transport *transport, vx_peer peer, vx_link_role role,
                  const vx_keypair *keys, vx_link_buffers *buffers);
void vx_link_free(vx_link *link);
void vx_link_buffers_free(vx_link_buffers *buffers);

/* Takes a message from the transport, and is always cheap: a handshake message, and the few that
 * may follow the last one, only wait for vx_link_handshake. Repeats and stragglers on the state
 * channel are dropped, and are no failure. */
vx_err vx_link_receive(vx_link *link, vx_channel channel, vx_bytes message);
/* The next opened message. It is good until the next receive or destroy. */
bool vx_link_next(vx_link *link, vx_channel *channel, vx_bytes *plaintext);

bool vx_link_handshake_due(const vx_link *link);
/* Whether the peer's next handshake message, or the one that waits, is its last. */
bool vx_link_handshake_is_ending(const vx_link *link);
/* Processes the waiting handshake message, which takes up to 0.2 ms of X25519.
 * A server needs two calls and a client one. The server's answer is queued on the transport at
 * once. The client's, which reveals its key, waits for the next flush: check the server's key
 * before that. */
vx_err vx_link_handshake(vx_link *link);
bool vx_link_ready(const vx_link *link);
/* For a replay, whose messages go nowhere: makes it ready, with keys of zeroes. */
void vx_link_skip_handshake(vx_link *link);
/* NULL until the link is ready. */
const vx_public_key *vx_link_remote_key(const vx_link *link);

/* Where to append packets. Ask again for each packet: when a channel gathers more than one message
 * holds, it is cut at those points. Nothing leaves before the link is ready. */
vx_writer *vx_link_outbox(vx_link *link, vx_channel channel);
/* Any number of whole packets at once. */
void vx_link_append(vx_link *link, vx_channel channel, vx_bytes packets);
/* The most plaintext in one message, and so the largest packet. For the state channel it depends
 * on the peer, and is at least 524 bytes. */
size_t vx_link_max_plaintext(const vx_link *link, vx_channel channel);
/* Bytes in the outboxes and in the transport's queue. Hold bulk data back above VX_SEND_WINDOW. */
size_t vx_link_queued(const vx_link *link);
/* Seals the outboxes onto the transport. It fails if one packet is too large for a message. */
vx_err vx_link_flush(vx_link *link);

/* After a failure, what to tell the peer. */
vx_close_reason vx_link_close_reason(const vx_link *link);
