#include "bare_enet.h"

#include <enet/enet.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "daemon.h"
#include "world/engine.h"
#include "world/level/pacer.h"

enum {
    INPUT_BYTES = 64,
    PACKET_BYTES = 500,
    PEERS_PER_SOCKET = 16, /* as in a swarm */
    SOCKET_BYTES = 16 << 20,
    CONNECT_STEPS = 30000 / VX_STEP_MS,
    LEAST_DELIVERED_PERCENT = 50,
};

typedef struct peers {
    VX_ARRAY(ENetHost *) sockets;
    uint64_t step_ns;
    uint64_t received;
    uint32_t connected;
} peers;

static void await_step(uint64_t *step_ns) {
    *step_ns = VX_MAX(*step_ns + VX_STEP_NS, uv_hrtime() - VX_STEP_NS);
    struct timespec due = {(time_t)(*step_ns / 1000000000), (long)(*step_ns % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

/* Takes what has come, then sends to one peer in `stride`. Returns the packets taken. */
static uint64_t exchange(ENetHost *host, size_t first, size_t stride, size_t bytes) {
    static const uint8_t payload[PACKET_BYTES];
    uint64_t received = 0;
    ENetEvent event;
    while (enet_host_service(host, &event, 0) > 0) {
        if (event.type == ENET_EVENT_TYPE_CONNECT)
            enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                         ENET_PEER_PACKET_THROTTLE_SCALE, 0);
        received += event.type == ENET_EVENT_TYPE_RECEIVE;
        if (event.type == ENET_EVENT_TYPE_RECEIVE)
            enet_packet_destroy(event.packet);
    }
    for (size_t i = first; i < host->peerCount; i += stride)
        if (host->peers[i].state == ENET_PEER_STATE_CONNECTED)
            enet_peer_send(&host->peers[i], 0, enet_packet_create(payload, bytes, 0));
    enet_host_flush(host);
    return received;
}

/* It wakes only once a step, which is the cheapest way. */
static _Noreturn void serve(ENetHost *host) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    vx_bench_take_core(VX_SERVER_CORE);
    for (uint64_t step = 0, step_ns = 0;; step++) {
        await_step(&step_ns);
        exchange(host, step % 2, 2, PACKET_BYTES);
    }
}

static void step_peers(peers *all) {
    await_step(&all->step_ns);
    all->connected = 0;
    VX_EACH (socket, &all->sockets) {
        all->received += exchange(*socket, 0, 1, INPUT_BYTES);
        all->connected += (uint32_t)(*socket)->connectedPeers;
    }
}

static vx_err connect_peers(peers *all, uint32_t count, const ENetAddress *address) {
    for (uint32_t made = 0; made < count; made += PEERS_PER_SOCKET) {
        ENetHost *socket = enet_host_create(NULL, VX_MIN(count - made, PEERS_PER_SOCKET), 1, 0, 0);
        if (!socket)
            return vx_fail(VX_ERR_IO, "cannot open a UDP socket");
        vx_array_push(&all->sockets, socket);
        while (enet_host_connect(socket, address, 1, 0))
            continue;
        step_peers(all);
    }
    for (int i = 0; i < CONNECT_STEPS && all->connected < count; i++)
        step_peers(all);
    if (all->connected < count)
        return vx_fail(VX_ERR_TIMEOUT, "only %u of %u peers connected", all->connected, count);
    return VX_OK;
}

/* The result is per step taken, so that a host that falls behind does not look cheaper. */
static vx_err measure(peers *all, pid_t server, double seconds, double *cpu_share) {
    const int steps = (int)(seconds * 1000 / VX_STEP_MS);
    const double before = vx_bench_process_cpu_seconds(server);
    all->received = 0;
    for (int i = 0; i < steps; i++)
        step_peers(all);
    double delivered = (double)all->received / ((double)all->connected * steps / 2);
    if (!(delivered * 100 >= LEAST_DELIVERED_PERCENT))
        return vx_fail(VX_ERR_INVALID, "only %.0f%% of its packets arrived", delivered * 100);
    *cpu_share = (vx_bench_process_cpu_seconds(server) - before) / seconds / delivered;
    return VX_OK;
}

vx_err vx_bench_bare_enet(uint32_t count, double seconds, double *cpu_share) {
    ENetAddress address = {.host = ENET_HOST_TO_NET_32(INADDR_LOOPBACK)};
    /* With malloc again, in place of the transport's own allocator. */
    const ENetCallbacks plain = {.malloc = malloc, .free = free};
    ENetHost *host = enet_initialize_with_callbacks(ENET_VERSION, &plain)
                         ? NULL
                         : enet_host_create(&address, count, 1, 0, 0);
    if (!host)
        return vx_fail(VX_ERR_IO, "cannot open a UDP port for bare ENet");
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BYTES);
    address = host->address;
    vx_bench_take_core(VX_CLIENT_CORE);
    pid_t server = fork();
    if (server == 0)
        serve(host);
    enet_host_destroy(host);
    if (server < 0)
        return vx_fail(VX_ERR_IO, "cannot start a process for bare ENet");

    peers all = {0};
    vx_err err = connect_peers(&all, count, &address);
    if (!err)
        err = measure(&all, server, seconds, cpu_share);
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    VX_EACH (socket, &all.sockets)
        enet_host_destroy(*socket);
    vx_array_free(&all.sockets);
    return vx_context(err, "bare ENet");
}
