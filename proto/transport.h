/* Messages between a server and its clients, whatever carries them. A transport has no clock:
 * `now_ms` is the host's, from any origin, and never goes back. One thread uses it at a time, but
 * see "Shares" below. */
#pragma once

#include <stdatomic.h>

#include "core/memory.h"
#include "proto/address.h"

enum { VX_PROTOCOL_VERSION = 1, VX_DEFAULT_PORT = 26800 };

typedef enum vx_channel {
    VX_CHANNEL_MAIN,  /* reliable and in order */
    VX_CHANNEL_STATE, /* may be lost, repeated or reordered */
    VX_CHANNEL_BULK,  /* reliable and in order */
    VX_CHANNEL_COUNT
} vx_channel;

static inline bool vx_channel_is_reliable(vx_channel channel) {
    return channel != VX_CHANNEL_STATE;
}

/* In bytes. A message is its plaintext and at most VX_SEAL_OVERHEAD more. */
enum {
    VX_MAX_SERVER_PLAINTEXT = 65535 - 16, /* Noise's largest message, less its tag */
    VX_MAX_CLIENT_PLAINTEXT = 4 * 1024,
    VX_SEAL_OVERHEAD = 24,
    VX_MAX_SERVER_MESSAGE = 64 * 1024 + VX_SEAL_OVERHEAD, /* that a client takes */
    VX_MAX_CLIENT_MESSAGE = VX_MAX_CLIENT_PLAINTEXT + VX_SEAL_OVERHEAD,
    /* Reliable data on its way to one peer. What is queued beyond this only waits. */
    VX_SEND_WINDOW = 64 * 1024,
    /* A peer with more than this queued is disconnected as too slow. */
    VX_MAX_QUEUED = 4 * 1024 * 1024,
};

/* Why a connection ended. The numbers are sent, so rows are only ever added at the end. */
#define VX_CLOSE_REASONS(X)                                   \
    X(LOST, "the connection was lost")                        \
    X(LEFT, "the player left")                                \
    X(VERSION, "the protocol versions differ")                \
    X(FULL, "the server is full")                             \
    X(STOPPING, "the server is stopping")                     \
    X(REFUSED, "the login was refused")                       \
    X(KICKED, "the server ended the connection")              \
    X(MALFORMED, "a message was malformed or out of turn")    \
    X(OVERSIZED, "a message was too large")                   \
    X(HANDSHAKE, "the secure handshake failed")               \
    X(TIMEOUT, "an answer took too long")                     \
    X(TOO_SLOW, "the connection cannot keep up")              \
    X(FLOOD, "too many messages were sent")                   \
    X(CROWDED, "too many connections come from this address") \
    X(CHANNELS, "the client opened too few channels")         \
    X(NO_ANSWER, "the server does not answer")                \
    X(REPLACED, "the same player logged in from somewhere else")

/* The low byte of a disconnect value. For VERSION the upper bytes are the server's version. */
typedef enum vx_close_reason {
#define VX_CLOSE_CODE(code, text) VX_CLOSE_##code,
    VX_CLOSE_REASONS(VX_CLOSE_CODE)
#undef VX_CLOSE_CODE
} vx_close_reason;

enum { VX_CLOSE_TEXT_SIZE = 96 };
/* Words for any disconnect value. Returns `text`. */
const char *vx_close_text(uint32_t value, char text[VX_CLOSE_TEXT_SIZE]);

/* An index below the transport's `peer_slots`. It is live from its CONNECT event (or from
 * vx_transport_connect) until its DISCONNECT event or the host's own disconnect or drop, which
 * raise no event. Calls for a peer that is not live do nothing; later the index is used again. */
typedef uint32_t vx_peer;

typedef enum vx_transport_event_kind {
    VX_TRANSPORT_CONNECT, /* a server sees only clients of its protocol version */
    VX_TRANSPORT_MESSAGE,
    VX_TRANSPORT_DISCONNECT,
} vx_transport_event_kind;

typedef struct vx_transport_event {
    vx_transport_event_kind kind;
    vx_peer peer;
    vx_address address;
    vx_channel channel; /* MESSAGE */
    vx_bytes message;   /* MESSAGE; good until the next poll */
    uint32_t reason;    /* DISCONNECT; for vx_close_text */
} vx_transport_event;

typedef struct vx_peer_status {
    size_t queued;         /* bytes not yet sent, or reliable and not yet acknowledged */
    size_t max_unreliable; /* the largest message on the state channel */
    uint32_t round_trip_ms;
    float
        loss; /* the share of reliable messages that had to be sent again, averaged over a minute */
} vx_peer_status;

/* Totals since the start. */
typedef struct vx_transport_counts {
    _Atomic uint64_t bytes_sent, bytes_received, datagrams_sent, datagrams_received;
    _Atomic uint64_t discarded; /* datagrams that were junk or over a rate */
    _Atomic uint64_t refused;   /* connections turned away before their CONNECT event */
    _Atomic uint64_t half_open; /* connections forgotten because their connect never finished */
    _Atomic uint64_t socket_errors;
} vx_transport_counts;

typedef struct vx_transport vx_transport;

typedef struct vx_transport_calls {
    vx_err (*connect)(vx_transport *, vx_address server, uint64_t now_ms, vx_peer *peer);
    void (*also_try)(vx_transport *, vx_peer, vx_address server); /* may be NULL */
    void (*piggyback)(vx_transport *, vx_peer);                   /* may be NULL */
    bool (*poll)(vx_transport *, uint64_t now_ms, vx_transport_event *event);
    vx_err (*send)(vx_transport *, vx_peer, vx_channel, vx_bytes message);
    void (*flush)(vx_transport *, uint64_t now_ms);
    vx_peer_status (*status)(const vx_transport *, vx_peer);
    void (*close)(vx_transport *, vx_peer, uint32_t reason, bool gracefully);
    void (*destroy)(vx_transport *);
    /* All three are NULL if `poll` and `flush` do for any share. */
    bool (*gather)(vx_transport *);
    bool (*poll_share)(vx_transport *, uint32_t share, uint64_t now_ms, vx_transport_event *event);
    void (*flush_share)(vx_transport *, uint32_t share, uint64_t now_ms);
} vx_transport_calls;

/* Hosts may read the fields, on any thread. */
struct vx_transport {
    const vx_transport_calls *calls;
    uint32_t peer_slots;
    uint32_t shares;          /* peer `p` belongs to share `p % shares` */
    _Atomic uint32_t closing; /* graceful disconnects under way; poll until 0 before destroying */
    int fd;                   /* readable when a poll is worthwhile; -1 if there is none */
    vx_address address;       /* where a server listens */
    bool both_families;       /* whether its socket carries IPv4 and IPv6 */
    vx_transport_counts counts;
};

/* Clients only. A CONNECT or a DISCONNECT event follows. */
static inline vx_err vx_transport_connect(vx_transport *transport, vx_address server,
                                          uint64_t now_ms, vx_peer *peer) {
    return transport->calls->connect(transport, server, now_ms, peer);
}

/* Straight after connecting: an address of the same server and port, in case the first is silent.
 */
static inline void vx_transport_also_try(vx_transport *transport, vx_peer peer, vx_address server) {
    if (transport->calls->also_try)
        transport->calls->also_try(transport, peer, server);
}

/* A promise to send the peer a state message every few steps from now on. The transport's own
 * acknowledgements and pings then wait for those, which lengthens the peer's round trips. */
static inline void vx_transport_piggyback(vx_transport *transport, vx_peer peer) {
    if (transport->calls->piggyback)
        transport->calls->piggyback(transport, peer);
}

/* Receives, resends and times out; never blocks. Call it until it returns false, which it does
 * after bounded work however much arrives, at every step and whenever `fd` is readable. Every
 * other call but destroy may be made between two polls. */
static inline bool vx_transport_poll(vx_transport *transport, uint64_t now_ms,
                                     vx_transport_event *event) {
    return transport->calls->poll(transport, now_ms, event);
}

/* Queues a copy. It fails only for a message that is empty or too large for the channel. */
static inline vx_err vx_transport_send(vx_transport *transport, vx_peer peer, vx_channel channel,
                                       vx_bytes message) {
    return transport->calls->send(transport, peer, channel, message);
}

/* Sends what is queued, for all peers. Call it once after each step. */
static inline void vx_transport_flush(vx_transport *transport, uint64_t now_ms) {
    transport->calls->flush(transport, now_ms);
}

static inline vx_peer_status vx_transport_status(const vx_transport *transport, vx_peer peer) {
    return transport->calls->status(transport, peer);
}

/* Delivers the reliable messages that are queued, then the reason; gives up after a few seconds. */
static inline void vx_transport_disconnect(vx_transport *transport, vx_peer peer, uint32_t reason) {
    transport->calls->close(transport, peer, reason, true);
}

/* Throws away what is queued, and sends the reason once, at once, with no wait for an answer. */
static inline void vx_transport_drop(vx_transport *transport, vx_peer peer, uint32_t reason) {
    transport->calls->close(transport, peer, reason, false);
}

/* Drops the remaining peers. Accepts NULL. */
static inline void vx_transport_destroy(vx_transport *transport) {
    if (transport)
        transport->calls->destroy(transport);
}

/* ---- Shares ----
 * Calls for different shares, or for their peers, may run on different threads at once. */

enum { VX_MAX_SHARES = 64, VX_MAX_GATHERINGS = 8 };

/* In place of vx_transport_poll(): reads a bounded number of datagrams, while no other call runs.
 * Then poll each share until that returns false. If this returned true more may be waiting, so
 * begin again, up to VX_MAX_GATHERINGS times in all. */
static inline bool vx_transport_gather(vx_transport *transport) {
    return transport->calls->gather && transport->calls->gather(transport);
}

static inline bool vx_transport_poll_share(vx_transport *transport, uint32_t share, uint64_t now_ms,
                                           vx_transport_event *event) {
    return transport->calls->poll_share
               ? transport->calls->poll_share(transport, share, now_ms, event)
               : vx_transport_poll(transport, now_ms, event);
}

static inline void vx_transport_flush_share(vx_transport *transport, uint32_t share,
                                            uint64_t now_ms) {
    if (transport->calls->flush_share)
        transport->calls->flush_share(transport, share, now_ms);
    else
        vx_transport_flush(transport, now_ms);
}

/* For implementations of `send`. */
vx_err vx_transport_check_size(vx_channel channel, size_t size, size_t limit);
