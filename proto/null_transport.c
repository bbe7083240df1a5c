#include "proto/null_transport.h"

enum { MAX_UNRELIABLE = 1360 }; /* about what ENet offers by default */

static bool poll_nothing(vx_transport *transport, uint64_t now_ms, vx_transport_event *event) {
    (void)transport, (void)now_ms, (void)event;
    return false;
}

static vx_err discard(vx_transport *transport, vx_peer peer, vx_channel channel, vx_bytes message) {
    (void)peer, (void)channel;
    transport->counts.bytes_sent += message.size;
    return VX_OK;
}

static void flush_nothing(vx_transport *transport, uint64_t now_ms) {
    (void)transport, (void)now_ms;
}

static vx_peer_status idle_status(const vx_transport *transport, vx_peer peer) {
    (void)transport, (void)peer;
    return (vx_peer_status){.max_unreliable = MAX_UNRELIABLE};
}

static void close_nothing(vx_transport *transport, vx_peer peer, uint32_t reason, bool gracefully) {
    (void)transport, (void)peer, (void)reason, (void)gracefully;
}

static void destroy(vx_transport *transport) {
    free(transport);
}

vx_transport *vx_null_transport_create(uint32_t peer_slots, uint32_t shares) {
    static const vx_transport_calls calls = {.poll = poll_nothing,
                                             .send = discard,
                                             .flush = flush_nothing,
                                             .status = idle_status,
                                             .close = close_nothing,
                                             .destroy = destroy};
    vx_transport *transport = VX_NEW(vx_transport);
    *transport =
        (vx_transport){.calls = &calls, .peer_slots = peer_slots, .shares = shares, .fd = -1};
    return transport;
}
