#include "proto/enet_door.h"

#include <pthread.h>
#include <sodium.h>

#include "core/map.h"
#include "proto/enet_guard.h"

enum { MAX_FOREIGN_BYTES = 256 * 1024 };

struct vx_enet_door {
    vx_enet_server_def def;
    pthread_mutex_t lock; /* for the limits in `def`, and the rest */
    vx_connect_limiter limiter;
    uint32_t entered;
    vx_map by_network; /* of a uint32_t each: how many of those who have entered come from it */
    vx_writer foreign;
};

vx_enet_door *vx_enet_door_create(const vx_enet_server_def *def) {
    VX_ASSERT(sodium_init() >= 0);
    vx_enet_door *door = VX_NEW(vx_enet_door);
    door->def = *def;
    door->def.limits = (vx_enet_limits){0};
    pthread_mutex_init(&door->lock, NULL);
    randombytes_buf(&door->limiter.salt, sizeof door->limiter.salt);
    return door;
}

void vx_enet_door_destroy(vx_enet_door *door) {
    if (!door)
        return;
    VX_ASSERT(door->entered == 0);
    pthread_mutex_destroy(&door->lock);
    vx_map_free(&door->by_network);
    vx_writer_free(&door->foreign);
    free(door);
}

void vx_enet_door_set_limits(vx_enet_door *door, vx_enet_limits limits) {
    pthread_mutex_lock(&door->lock);
    door->def.limits = limits;
    door->limiter.per_second = limits.connects_per_second;
    pthread_mutex_unlock(&door->lock);
}

static bool is_limited(const vx_enet_door *door, vx_address address) {
    return door->def.limit_loopback || !vx_address_is_loopback(address);
}

bool vx_enet_door_allow_connect(vx_enet_door *door, vx_address from, uint64_t now_ms) {
    if (!is_limited(door, from))
        return true;
    pthread_mutex_lock(&door->lock);
    const bool allowed = vx_connect_limiter_allow(&door->limiter, vx_address_network(from), now_ms);
    pthread_mutex_unlock(&door->lock);
    return allowed;
}

static vx_key key_of(const vx_enet_door *door, vx_address address) {
    return vx_key_number(vx_address_network(address) ^ door->limiter.salt);
}

uint32_t vx_enet_door_enter(vx_enet_door *door, vx_address from) {
    uint32_t refusal = 0;
    pthread_mutex_lock(&door->lock);
    uint32_t *neighbours = vx_map_get(&door->by_network, key_of(door, from));
    if (neighbours && is_limited(door, from) &&
        *neighbours >= door->def.limits.max_peers_per_address)
        refusal = VX_CLOSE_CROWDED;
    else if (door->entered >= door->def.limits.max_peers)
        refusal = VX_CLOSE_FULL;
    else if (neighbours)
        ++*neighbours;
    else
        vx_map_put(&door->by_network, key_of(door, from),
                   vx_copy(&(uint32_t){1}, sizeof(uint32_t)));
    door->entered += !refusal;
    pthread_mutex_unlock(&door->lock);
    return refusal;
}

void vx_enet_door_leave(vx_enet_door *door, vx_address from) {
    pthread_mutex_lock(&door->lock);
    uint32_t *neighbours = vx_map_get(&door->by_network, key_of(door, from));
    if (--*neighbours == 0)
        free(vx_map_remove(&door->by_network, key_of(door, from)));
    door->entered--;
    pthread_mutex_unlock(&door->lock);
}

uint32_t vx_enet_door_room(vx_enet_door *door) {
    pthread_mutex_lock(&door->lock);
    const uint32_t most = door->def.limits.max_peers, room = most - VX_MIN(door->entered, most);
    pthread_mutex_unlock(&door->lock);
    return room;
}

bool vx_enet_door_keep_foreign(vx_enet_door *door, const vx_route *route, vx_bytes datagram) {
    if (!door->def.is_foreign || !route->remote.port || !door->def.is_foreign(datagram))
        return false;
    pthread_mutex_lock(&door->lock);
    const size_t waiting = door->foreign.size;
    if (waiting < MAX_FOREIGN_BYTES) {
        vx_write_raw(&door->foreign, route, sizeof *route);
        vx_write_blob(&door->foreign, datagram);
    }
    pthread_mutex_unlock(&door->lock);
    if (waiting == 0)
        door->def.note_foreign(door->def.user);
    return waiting < MAX_FOREIGN_BYTES;
}

void vx_enet_door_take_foreign(vx_enet_door *door, vx_writer *taken) {
    pthread_mutex_lock(&door->lock);
    const vx_writer waiting = door->foreign;
    door->foreign = *taken;
    *taken = waiting;
    pthread_mutex_unlock(&door->lock);
}
