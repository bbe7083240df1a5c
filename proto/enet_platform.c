#include "proto/enet_platform.h"

#include <dlfcn.h>
#include <pthread.h>

#include "proto/enet_guard.h"

#define REPLACEMENT __attribute__((visibility("default"), used))

/* Any other handle is a slot's number plus one. */
enum { NO_SLOT = 0 };

static _Thread_local vx_enet_platform *current;

static struct {
    __typeof__(enet_socket_send) *send;
    __typeof__(enet_socket_receive) *receive;
    __typeof__(enet_time_get) *time_get;
} plain;

static void find_plain(void) {
    *(void **)&plain.send = dlsym(RTLD_NEXT, "enet_socket_send");
    *(void **)&plain.receive = dlsym(RTLD_NEXT, "enet_socket_receive");
    *(void **)&plain.time_get = dlsym(RTLD_NEXT, "enet_time_get");
    VX_ASSERT(plain.send && plain.receive && plain.time_get);
}

static void need_plain(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_plain);
}

void vx_enet_platform_init(vx_enet_platform *platform, const vx_enet_socket *udp, ENetHost *host,
                           uint32_t slots) {
    *platform = (vx_enet_platform){.udp = udp,
                                   .slots = slots,
                                   .routes = vx_alloc(slots, sizeof(vx_route)),
                                   .piggybacks = vx_alloc(slots, sizeof(vx_piggyback))};
    /* It reads the clock, which shows whose clock that is. */
    current = platform;
    enet_host_flush(host);
    current = NULL;
}

void vx_enet_platform_free(vx_enet_platform *platform) {
    free(platform->routes);
    free(platform->piggybacks);
    free(platform->alternatives);
    vx_writer_free(&platform->inbox);
}

void vx_enet_platform_deliver(vx_enet_platform *platform, const vx_datagram *datagram) {
    vx_write_raw(&platform->inbox, datagram, offsetof(vx_datagram, bytes) + datagram->size);
}

void vx_enet_platform_enter(vx_enet_platform *platform, uint64_t now_ms) {
    platform->now_ms = (uint32_t)now_ms;
    if (!platform->in_force)
        enet_time_set(platform->now_ms);
    current = platform;
}

void vx_enet_platform_leave(void) {
    current = NULL;
}

ENetAddress vx_enet_platform_assign(vx_enet_platform *platform, vx_peer peer, vx_route route) {
    platform->routes[peer] = route;
    platform->piggybacks[peer].peer = NULL;
    if (platform->alternatives)
        platform->alternatives[peer].open = false;
    return (ENetAddress){platform->in_force ? peer + 1 : htonl(vx_address_ipv4_host(route.remote)),
                         route.remote.port};
}

void vx_enet_platform_add_alternative(vx_enet_platform *platform, vx_peer peer, vx_address remote) {
    if (!platform->alternatives)
        platform->alternatives = vx_alloc(platform->slots, sizeof *platform->alternatives);
    platform->alternatives[peer] = (vx_alternative){.route.remote = remote, .open = true};
}

static vx_alternative *open_alternative(const vx_enet_platform *platform, size_t peer) {
    return platform->alternatives && platform->alternatives[peer].open
               ? &platform->alternatives[peer]
               : NULL;
}

/* The handle of the slot that the latest datagram claims, if it came by that slot's route. */
static uint32_t identify(vx_enet_platform *platform, vx_bytes datagram) {
    const size_t peer = vx_enet_claimed_slot(datagram);
    if (peer >= platform->slots)
        return NO_SLOT;
    const vx_address *sender = &platform->latest.remote;
    vx_alternative *other = open_alternative(platform, peer);
    if (other && vx_address_equal(sender, &other->route.remote))
        platform->routes[peer] = other->route;
    if (!vx_address_equal(sender, &platform->routes[peer].remote))
        return NO_SLOT;
    if (other)
        other->open = false;
    return (uint32_t)peer + 1;
}

/* The parameters have other names in enet.h, or none. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

REPLACEMENT enet_uint32 enet_time_get(void) {
    if (!current) {
        need_plain();
        return plain.time_get();
    }
    current->in_force = true;
    return current->now_ms;
}

/* It reports no failure, at which ENet would leave the remaining peers unserved. */
REPLACEMENT int enet_socket_send(ENetSocket fd, const ENetAddress *to, const ENetBuffer *parts,
                                 size_t count) {
    vx_enet_platform *platform = current;
    if (!platform) {
        need_plain();
        return plain.send(fd, to, parts, count);
    }
    const vx_peer peer = to->host - 1;
    VX_ASSERT(peer < platform->slots);
    ENetBuffer filtered[ENET_BUFFER_MAXIMUM + 1];
    if (platform->piggybacks[peer].peer) {
        count = vx_piggyback_filter(&platform->piggybacks[peer], parts, count, filtered);
        parts = filtered;
    }
    if (count == 0)
        return 0;
    int sent = vx_enet_socket_send(platform->udp, &platform->routes[peer], parts, count);
    vx_alternative *other = open_alternative(platform, peer);
    if (other) {
        if (sent < 0 || other->first_tried)
            sent = vx_enet_socket_send(platform->udp, &other->route, parts, count);
        other->first_tried = true;
    }
    platform->failed_sends += sent < 0;
    return VX_MAX(sent, 0);
}

REPLACEMENT int enet_socket_receive(ENetSocket fd, ENetAddress *from, ENetBuffer *buffers,
                                    size_t count) {
    vx_enet_platform *platform = current;
    if (!platform) {
        need_plain();
        return plain.receive(fd, from, buffers, count);
    }
    if (platform->inbox.size == 0)
        return 0;
    const uint8_t *next = platform->inbox.data + platform->inbox_read;
    uint32_t size;
    memcpy(&platform->latest, next + offsetof(vx_datagram, route), sizeof platform->latest);
    memcpy(&size, next + offsetof(vx_datagram, size), sizeof size);
    VX_ASSERT(size <= buffers[0].dataLength);
    memcpy(buffers[0].data, next + offsetof(vx_datagram, bytes), size);
    platform->inbox_read += offsetof(vx_datagram, bytes) + size;
    if (platform->inbox_read == platform->inbox.size)
        platform->inbox_read = platform->inbox.size = 0;
    *from = (ENetAddress){identify(platform, (vx_bytes){buffers[0].data, size}),
                          platform->latest.remote.port};
    return (int)size;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
