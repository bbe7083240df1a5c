#include "web/connections.h"

#include <sodium.h>
#include <sys/socket.h>
#include <time.h>

#include "core/allowance.h"
#include "core/array.h"
#include "core/thread.h"
#include "web/bounds.h"

enum { RATE_SLOTS = 16384 };

struct vx_web_connection {
    vx_web_connections *owner;
    int fd;
    vx_address peer;
    vx_web_turn turn;
    uint64_t since_ms;
    bool closing;
};

struct vx_web_connections {
    const vx_web_site *site;
    pthread_t watcher;
    pthread_mutex_t mutex; /* guards the rest, and the connections */
    pthread_cond_t wake;
    bool stopping;
    VX_ARRAY(vx_web_connection *) open;
    /* By a keyed hash of the address, so that nobody can choose whose allowance they share. */
    uint8_t rate_key[crypto_shorthash_KEYBYTES];
    vx_allowance rates[RATE_SLOTS];
};

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Its own thread then wakes, and closes it. */
static void hang_up(vx_web_connection *connection) {
    connection->closing = true;
    shutdown(connection->fd, SHUT_RDWR);
}

/* The library's time-out starts again with every byte, and counts the daemon's time too. */
static void *watch(void *argument) {
    vx_web_connections *all = argument;
    pthread_mutex_lock(&all->mutex);
    while (!all->stopping) {
        VX_EACH (each, &all->open) {
            const uint64_t allowed_s =
                (*each)->turn == VX_WEB_CLIENT_SENDS ? VX_WEB_REQUEST_S : VX_WEB_REPLY_S;
            if ((*each)->turn != VX_WEB_WORKING && now_ms() - (*each)->since_ms >= allowed_s * 1000)
                hang_up(*each);
        }
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec++;
        pthread_cond_clockwait(&all->wake, &all->mutex, CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&all->mutex);
    return NULL;
}

vx_err vx_web_connections_create(const vx_web_site *site, vx_web_connections **created) {
    if (sodium_init() < 0)
        return vx_fail(VX_ERR_IO, "cannot start libsodium");
    vx_web_connections *all = VX_NEW(vx_web_connections);
    all->site = site;
    crypto_shorthash_keygen(all->rate_key);
    pthread_mutex_init(&all->mutex, NULL);
    pthread_cond_init(&all->wake, NULL);
    const vx_err err = vx_thread_start(&all->watcher, "deadlines", watch, all);
    if (err)
        free(all);
    else
        *created = all;
    return err;
}

void vx_web_connections_destroy(vx_web_connections *all) {
    pthread_mutex_lock(&all->mutex);
    all->stopping = true;
    pthread_cond_signal(&all->wake);
    pthread_mutex_unlock(&all->mutex);
    pthread_join(all->watcher, NULL);
    pthread_cond_destroy(&all->wake);
    pthread_mutex_destroy(&all->mutex);
    vx_array_free(&all->open);
    free(all);
}

bool vx_web_connections_admit(vx_web_connections *all, vx_address peer) {
    const bool shared = vx_address_is_loopback(peer) || vx_web_site_is_proxy(all->site, peer);
    if (all->site->has_proxy && !shared)
        return false;
    size_t count = 0, neighbours = 0;
    vx_web_connection *slowest = NULL;
    pthread_mutex_lock(&all->mutex);
    VX_EACH (each, &all->open) {
        if ((*each)->closing)
            continue;
        count++;
        neighbours += vx_address_network((*each)->peer) == vx_address_network(peer);
        if ((*each)->turn != VX_WEB_WORKING && (!slowest || (*each)->since_ms < slowest->since_ms))
            slowest = *each;
    }
    const bool full = count >= VX_WEB_MAX_HTTP_CONNECTIONS;
    const bool admitted =
        (shared || neighbours < VX_WEB_MAX_CONNECTIONS_PER_ADDRESS) && (!full || slowest);
    if (admitted && full)
        hang_up(slowest);
    pthread_mutex_unlock(&all->mutex);
    return admitted;
}

vx_web_connection *vx_web_connection_open(vx_web_connections *all, int fd, vx_address peer) {
    vx_web_connection *connection = VX_NEW(vx_web_connection);
    *connection = (vx_web_connection){.owner = all, .fd = fd, .peer = peer, .since_ms = now_ms()};
    pthread_mutex_lock(&all->mutex);
    vx_array_push(&all->open, connection);
    pthread_mutex_unlock(&all->mutex);
    return connection;
}

void vx_web_connection_close(vx_web_connection *connection) {
    vx_web_connections *all = connection->owner;
    pthread_mutex_lock(&all->mutex);
    vx_array_remove_value(&all->open, connection);
    pthread_mutex_unlock(&all->mutex);
    free(connection);
}

void vx_web_connection_set_turn(vx_web_connection *connection, vx_web_turn turn) {
    pthread_mutex_lock(&connection->owner->mutex);
    connection->turn = turn;
    connection->since_ms = now_ms();
    pthread_mutex_unlock(&connection->owner->mutex);
}

int vx_web_connection_fd(const vx_web_connection *connection) {
    return connection->fd;
}

bool vx_web_connection_may_ask(vx_web_connection *connection, const char *forwarded_for) {
    vx_web_connections *all = connection->owner;
    const uint64_t network =
        vx_address_network(vx_web_site_client(all->site, connection->peer, forwarded_for));
    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)&network, sizeof network, all->rate_key);
    pthread_mutex_lock(&all->mutex);
    const bool allowed = vx_allowance_take(&all->rates[hash % RATE_SLOTS], now_ms(),
                                           1000000 / VX_WEB_REQUESTS_PER_S, VX_WEB_REQUEST_BURST);
    pthread_mutex_unlock(&all->mutex);
    return allowed;
}
