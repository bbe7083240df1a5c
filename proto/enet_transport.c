/* One socket in front of one or more ENet hosts. */
#include "proto/enet_transport.h"

#include <sodium.h>
#include <unistd.h>

#include "core/random.h"
#include "proto/enet_share.h"

enum {
    GATHERED_DATAGRAMS = 1024,
    GATHERED_BYTES = 256 * 1024,
    GATHERINGS_PER_DROP_COUNT = 16,
};

typedef struct enet_transport {
    vx_transport base;
    vx_enet_socket udp;
    vx_enet_door *door; /* only a server has one */
    vx_enet_share *shares[VX_MAX_SHARES];
    uint64_t salt; /* so that nobody can choose a share */
    uint32_t most_peers, gatherings, socket_drops;
    /* How far vx_transport_poll() has come. */
    struct {
        uint32_t gatherings, shares_left;
        bool more;
    } pass;
    vx_writer foreign;
    vx_route foreign_route; /* of the one that is being taken */
} enet_transport;

static enet_transport *of(vx_transport *base) {
    return VX_CONTAINER_OF(base, enet_transport, base);
}

static vx_enet_share *share_of(const vx_transport *base, vx_peer peer) {
    return VX_CONTAINER_OF(base, const enet_transport, base)->shares[peer % base->shares];
}

/* Receiving */

static vx_enet_share *share_for(const enet_transport *self, const vx_address *sender) {
    uint64_t host[2];
    memcpy(host, sender->host, sizeof host);
    const uint64_t hash = vx_mix64(vx_mix64(self->salt ^ host[0] ^ sender->port) ^ host[1]);
    return self->shares[(hash >> 32) * self->base.shares >> 32];
}

static void sort_datagram(enet_transport *self, const vx_datagram *datagram) {
    const vx_bytes bytes = {datagram->bytes, datagram->size};
    if (bytes.size == 0)
        self->base.counts.discarded++;
    else if (!self->door || !vx_enet_door_keep_foreign(self->door, &datagram->route, bytes))
        vx_enet_share_deliver(share_for(self, &datagram->route.remote), datagram);
}

static void count_drops(enet_transport *self) {
    const uint32_t drops = vx_enet_socket_drops(&self->udp);
    self->base.counts.socket_errors += drops - self->socket_drops;
    self->socket_drops = drops;
}

static bool gather(vx_transport *base) {
    enet_transport *self = of(base);
    if (!vx_enet_share_owns_platform(self->shares[0]))
        return false;
    for (uint32_t share = 0; share < base->shares; share++)
        if (vx_enet_share_is_behind(self->shares[share]))
            return true;
    if (self->gatherings++ % GATHERINGS_PER_DROP_COUNT == 0)
        count_drops(self);
    vx_datagram datagrams[VX_DATAGRAMS_AT_ONCE];
    for (size_t read = 0, bytes = 0; read < GATHERED_DATAGRAMS && bytes < GATHERED_BYTES;) {
        const int count = vx_enet_socket_receive(&self->udp, datagrams);
        if (count < 0)
            base->counts.socket_errors++;
        for (int i = 0; i < count; i++, read++) {
            sort_datagram(self, &datagrams[i]);
            bytes += datagrams[i].size;
        }
        if (count < VX_DATAGRAMS_AT_ONCE)
            return count < 0;
    }
    return true;
}

static bool poll_share(vx_transport *base, uint32_t share, uint64_t now_ms,
                       vx_transport_event *event) {
    if (!vx_enet_share_poll(of(base)->shares[share], now_ms, event))
        return false;
    event->peer = event->peer * base->shares + share;
    return true;
}

static bool poll_all(vx_transport *base, uint64_t now_ms, vx_transport_event *event) {
    __auto_type pass = &of(base)->pass;
    do {
        if (pass->shares_left == 0) {
            pass->more = gather(base) && ++pass->gatherings < VX_MAX_GATHERINGS;
            pass->shares_left = base->shares;
        }
        for (; pass->shares_left > 0; pass->shares_left--)
            if (poll_share(base, pass->shares_left - 1, now_ms, event))
                return true;
    } while (pass->more);
    pass->gatherings = 0;
    return false;
}

void vx_enet_take_foreign(vx_transport *transport,
                          bool (*take)(void *user, vx_address from, vx_bytes datagram),
                          void *user) {
    enet_transport *self = of(transport);
    vx_enet_door_take_foreign(self->door, &self->foreign);
    for (vx_reader all = vx_reader_of(vx_writer_bytes(&self->foreign)); vx_reader_left(&all);) {
        const vx_bytes route = vx_read_raw(&all, sizeof self->foreign_route);
        VX_ASSERT(route.size == sizeof self->foreign_route);
        memcpy(&self->foreign_route, route.data, route.size);
        if (!take(user, self->foreign_route.remote, vx_read_blob(&all, SIZE_MAX)))
            transport->counts.discarded++;
    }
    self->foreign.size = 0;
}

/* Sending */

static vx_err send_message(vx_transport *base, vx_peer peer, vx_channel channel, vx_bytes message) {
    return vx_enet_share_send(share_of(base, peer), peer / base->shares, channel, message);
}

static vx_peer_status peer_status(const vx_transport *base, vx_peer peer) {
    return vx_enet_share_status(share_of(base, peer), peer / base->shares);
}

static void piggyback(vx_transport *base, vx_peer peer) {
    vx_enet_share_piggyback(share_of(base, peer), peer / base->shares);
}

static void close_peer(vx_transport *base, vx_peer peer, uint32_t reason, bool gracefully) {
    vx_enet_share_close(share_of(base, peer), peer / base->shares, reason, gracefully);
}

static void flush_share(vx_transport *base, uint32_t share, uint64_t now_ms) {
    vx_enet_share_flush(of(base)->shares[share], now_ms);
}

static void flush_all(vx_transport *base, uint64_t now_ms) {
    for (uint32_t share = 0; share < base->shares; share++)
        flush_share(base, share, now_ms);
}

void vx_enet_send_foreign(vx_transport *transport, vx_address to, vx_bytes datagram) {
    const enet_transport *self = of(transport);
    vx_route route = self->foreign_route;
    route.remote = to;
    const ENetBuffer buffer = {.data = (void *)datagram.data, .dataLength = datagram.size};
    if (vx_enet_socket_send(&self->udp, &route, &buffer, 1) <= 0)
        return;
    transport->counts.bytes_sent += datagram.size;
    transport->counts.datagrams_sent++;
}

/* Lifetime */

/* A client has one share. */
static vx_err connect_to(vx_transport *base, vx_address server, uint64_t now_ms, vx_peer *peer) {
    return vx_enet_share_connect(of(base)->shares[0], server, now_ms, peer);
}

static void also_try(vx_transport *base, vx_peer peer, vx_address server) {
    if (base->both_families)
        vx_enet_share_also_try(of(base)->shares[0], peer, server);
}

static void destroy(vx_transport *base) {
    enet_transport *self = of(base);
    for (uint32_t share = 0; share < base->shares; share++)
        vx_enet_share_destroy(self->shares[share]);
    if (self->udp.fd >= 0)
        close(self->udp.fd);
    vx_enet_door_destroy(self->door);
    vx_writer_free(&self->foreign);
    free(self);
}

static enet_transport *create(uint32_t shares, uint32_t slots) {
    static const vx_transport_calls calls = {.connect = connect_to,
                                             .also_try = also_try,
                                             .piggyback = piggyback,
                                             .poll = poll_all,
                                             .send = send_message,
                                             .flush = flush_all,
                                             .status = peer_status,
                                             .close = close_peer,
                                             .destroy = destroy,
                                             .gather = gather,
                                             .poll_share = poll_share,
                                             .flush_share = flush_share};
    VX_ASSERT(shares >= 1 && shares <= VX_MAX_SHARES);
    enet_transport *self = VX_NEW(enet_transport);
    self->base = (vx_transport){.calls = &calls, .peer_slots = shares * slots, .shares = shares};
    self->udp.fd = -1;
    return self;
}

static vx_err add_shares(enet_transport *self) {
    const vx_enet_share_def def = {&self->base, &self->udp, self->door,
                                   self->base.peer_slots / self->base.shares};
    for (uint32_t share = 0; share < self->base.shares; share++)
        VX_TRY(vx_enet_share_create(&def, &self->shares[share]));
    self->base.fd = self->udp.fd;
    randombytes_buf(&self->salt, sizeof self->salt);
    return VX_OK;
}

static vx_err hand_over(enet_transport *self, vx_err err, vx_transport **transport) {
    if (err)
        destroy(&self->base);
    else
        *transport = &self->base;
    return err;
}

static vx_err check_peer_count(uint32_t max_peers, uint32_t most) {
    if (max_peers < 1 || max_peers > most)
        return vx_fail(VX_ERR_LIMIT, "%u connections were asked for; use 1 to %u", max_peers, most);
    return VX_OK;
}

vx_enet_server_def vx_enet_server_def_default(void) {
    return (vx_enet_server_def){
        .address = vx_address_ipv4(INADDR_LOOPBACK, 0),
        .socket = -1,
        .limits = {.max_peers = 128, .max_peers_per_address = 32, .connects_per_second = 10},
        .shares = 1};
}

vx_err vx_enet_set_limits(vx_transport *transport, vx_enet_limits limits) {
    enet_transport *self = of(transport);
    VX_TRY(check_peer_count(limits.max_peers, VX_ENET_MAX_PEERS));
    if (limits.connects_per_second == 0 || limits.max_peers_per_address == 0)
        return vx_fail(VX_ERR_INVALID, "the limits on one address must be at least 1");
    if (limits.max_peers > self->most_peers)
        vx_enet_socket_enlarge(&self->udp, limits.max_peers);
    self->most_peers = limits.max_peers;
    vx_enet_door_set_limits(self->door, limits);
    return VX_OK;
}

static vx_err open_server(enet_transport *self, const vx_enet_server_def *def) {
    vx_enet_socket *udp = &self->udp;
    vx_address *bound = &self->base.address;
    self->door = vx_enet_door_create(def);
    VX_TRY(add_shares(self));
    if (!vx_enet_share_owns_platform(self->shares[0]))
        return vx_fail(VX_ERR_IO, "ENet does not call this program's socket functions");
    VX_TRY(def->socket >= 0 ? vx_enet_socket_adopt(udp, def->socket, bound)
                            : vx_enet_socket_listen(udp, def->address, bound));
    self->base.both_families = udp->both_families;
    if (udp->both_families && def->known_by_ipv4)
        *bound = vx_address_ipv4(INADDR_ANY, bound->port);
    return vx_enet_set_limits(&self->base, def->limits);
}

vx_err vx_enet_server_create(const vx_enet_server_def *def, vx_transport **transport) {
    enet_transport *self = create(def->shares, VX_ENET_SHARE_SLOTS);
    return hand_over(self, open_server(self, def), transport);
}

static vx_err open_client(enet_transport *self) {
    VX_TRY(add_shares(self));
    VX_TRY(vx_enet_socket_open(&self->udp, vx_enet_share_owns_platform(self->shares[0])));
    self->base.both_families = self->udp.both_families;
    vx_enet_socket_enlarge(&self->udp, self->base.peer_slots);
    return VX_OK;
}

vx_err vx_enet_client_create(uint32_t max_peers, vx_transport **transport) {
    VX_TRY(check_peer_count(max_peers, VX_ENET_PEERS_PER_SOCKET));
    enet_transport *self = create(1, max_peers);
    return hand_over(self, open_client(self), transport);
}
