#include "server/network/network.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <uv.h>

#include "core/thread.h"
#include "server/network/share.h"

enum {
    NS_PER_MS = 1000000,
    /* ENet walks all its peers at each read, so datagrams are left to gather for this long. */
    READ_INTERVAL_NS = 8 * NS_PER_MS,
    READ_BEFORE_STEP_NS = NS_PER_MS / 2,
    /* While nothing comes, for ENet's timers. */
    QUIET_READ_NS = VX_STEP_MS * NS_PER_MS,
    EMPTY_READ_NS = 250 * NS_PER_MS,
    /* While more than this waits for the loop, the socket is not read. */
    MAX_ARRIVAL_BYTES = 16 << 20,
    /* For less, waking the team costs more than it gains. */
    CONNECTIONS_TO_SEND_TOGETHER = 128,
    CONNECTIONS_TO_READ_TOGETHER = 1024,
    HANDSHAKES_TO_RUN_TOGETHER = 16,
};

/* All that the loop hands over for one step. */
typedef struct parcel {
    VX_ARRAY(vx_world_frame) frames; /* those beyond `frame_count` are kept for their memory */
    size_t frame_count;
    VX_ARRAY(uint32_t) forgotten; /* worlds */
    vx_send_orders orders[VX_MAX_SHARES];
    uint64_t now_ms;
} parcel;

struct vx_network {
    vx_network_def def;
    uint32_t share_count;
    parcel parcels[2];

    /* The loop's. */
    parcel *draft;
    uint32_t *visits; /* by peer */
    vx_writer taken;
    bool has_leader;
    pthread_t leader;

    /* Of the thread that leads, or of the loop if there is none. */
    vx_share *shares;
    VX_ARRAY(vx_actor_table) tables; /* by world */
    parcel *published;
    uint64_t now_ms;

    /* Between the two. */
    int wake_fd;
    atomic_bool sent, stopping; /* `published` is the leader's until `sent` */
    _Atomic uint64_t step_due_ns;
    pthread_mutex_t lock;
    vx_writer arrivals;
};

/* ---- The work, on whichever thread leads ---- */

static size_t count_connected(const vx_network *network) {
    size_t count = 0;
    for (uint32_t i = 0; i < network->share_count; i++)
        count += network->shares[i].connected;
    return count;
}

static vx_team *team_to_read(const vx_network *network) {
    size_t greeting = 0;
    for (uint32_t i = 0; i < network->share_count; i++)
        greeting += network->shares[i].greeting.count;
    const bool worthwhile = greeting > HANDSHAKES_TO_RUN_TOGETHER ||
                            count_connected(network) >= CONNECTIONS_TO_READ_TOGETHER;
    return worthwhile ? network->def.team : NULL;
}

static vx_team *team_to_send(const vx_network *network) {
    return count_connected(network) >= CONNECTIONS_TO_SEND_TOGETHER ? network->def.team : NULL;
}

static void pass_on_arrivals(vx_network *network) {
    bool has_newcomer = false;
    pthread_mutex_lock(&network->lock);
    for (vx_share *share = network->shares; share < network->shares + network->share_count;
         share++) {
        vx_write_raw(&network->arrivals, share->arrivals.data, share->arrivals.size);
        has_newcomer |= share->has_newcomer;
        share->arrivals.size = 0;
        share->has_newcomer = false;
    }
    pthread_mutex_unlock(&network->lock);
    if (has_newcomer && network->has_leader && network->def.wake_host)
        network->def.wake_host(network->def.host);
}

static bool loop_is_behind(vx_network *network) {
    pthread_mutex_lock(&network->lock);
    const bool behind = network->arrivals.size > MAX_ARRIVAL_BYTES;
    pthread_mutex_unlock(&network->lock);
    return behind;
}

static void receive_share(void *user, size_t number) {
    vx_network *network = user;
    vx_share_receive(&network->shares[number], network->now_ms);
}

static void read_socket(vx_network *network, uint64_t now_ms) {
    network->now_ms = now_ms;
    bool more = true;
    for (int i = 0; more && i < VX_MAX_GATHERINGS && !loop_is_behind(network); i++) {
        more = vx_transport_gather(network->def.transport);
        vx_team_run(team_to_read(network), network->share_count, receive_share, network);
        pass_on_arrivals(network);
    }
}

static void send_share(void *user, size_t number) {
    vx_network *network = user;
    vx_share_send(&network->shares[number], &network->published->orders[number],
                  network->tables.items, network->now_ms);
}

static vx_actor_table *table_of(vx_network *network, uint32_t world) {
    while (network->tables.count <= world)
        vx_array_push(&network->tables, (vx_actor_table){0});
    return &network->tables.items[world];
}

static void update_tables(vx_network *network) {
    const parcel *published = network->published;
    VX_EACH (world, &published->forgotten) {
        vx_actor_table *table = table_of(network, *world);
        vx_actor_table_free(table);
        *table = (vx_actor_table){0};
    }
    vx_age_counts wanted = {0};
    for (vx_share *share = network->shares; share < network->shares + network->share_count;
         share++) {
        for (size_t age = 0; age < VX_COUNT(wanted.of); age++)
            wanted.of[age] += share->scratch.ages.of[age];
        share->scratch.ages = (vx_age_counts){0};
    }
    const vx_world_frame *frames = published->frames.items;
    size_t actors = 0;
    for (size_t i = 0; i < published->frame_count; i++)
        actors += table_of(network, frames[i].world)->present;
    const vx_shared_ages shared = vx_choose_shared_ages(wanted, actors);
    for (size_t i = 0; i < published->frame_count; i++)
        vx_actor_table_update(table_of(network, frames[i].world), &frames[i], shared,
                              network->def.team);
}

static void send_published(vx_network *network, uint64_t now_ms) {
    network->now_ms = now_ms;
    update_tables(network);
    vx_team_run(team_to_send(network), network->share_count, send_share, network);
    pass_on_arrivals(network);
}

/* ---- The thread that leads ---- */

/* One without a socket may be read only by the host's thread. */
static bool leader_reads(const vx_network *network) {
    return network->has_leader && network->def.transport->fd >= 0;
}

static void wake_leader(void *user) {
    (void)eventfd_write(((vx_network *)user)->wake_fd, 1);
}

/* Returns whether the socket is readable. It is watched only if `for_socket`. */
static bool doze(const vx_network *network, uint64_t ns, bool for_socket) {
    struct pollfd watched[] = {{network->wake_fd, POLLIN, 0},
                               {network->def.transport->fd, POLLIN, 0}};
    const struct timespec limit = {0, (long)ns};
    if (ppoll(watched, 1 + for_socket, &limit, NULL) > 0 && watched[0].revents)
        (void)eventfd_read(network->wake_fd, &(eventfd_t){0});
    return watched[1].revents;
}

static uint64_t next_read_ns(const vx_network *network, uint64_t now_ns) {
    const uint64_t earliest = now_ns + READ_INTERVAL_NS / 4;
    const uint64_t beat =
        (network->step_due_ns + READ_INTERVAL_NS - READ_BEFORE_STEP_NS) % READ_INTERVAL_NS;
    return earliest + (beat + READ_INTERVAL_NS - earliest % READ_INTERVAL_NS) % READ_INTERVAL_NS;
}

static void *lead(void *user) {
    vx_network *network = user;
    uint64_t read_from_ns = 0, read_by_ns = 0;
    while (!network->stopping) {
        if (!network->sent) {
            send_published(network, leader_reads(network) ? uv_hrtime() / NS_PER_MS
                                                          : network->published->now_ms);
            vx_team_raise(network->def.team, &network->sent);
        }
        vx_team_help(network->def.team);
        uint64_t now_ns = uv_hrtime();
        if (!leader_reads(network)) {
            doze(network, EMPTY_READ_NS, false);
        } else if (now_ns < read_from_ns) {
            doze(network, read_from_ns - now_ns, false);
        } else if (now_ns >= read_by_ns || doze(network, read_by_ns - now_ns, true)) {
            now_ns = uv_hrtime();
            read_socket(network, now_ns / NS_PER_MS);
            read_from_ns = next_read_ns(network, now_ns);
            const bool empty = !count_connected(network) && !network->def.transport->closing;
            read_by_ns = now_ns + (empty ? EMPTY_READ_NS : QUIET_READ_NS);
        }
    }
    return NULL;
}

/* ---- On the loop ---- */

vx_network *vx_network_create(const vx_network_def *def) {
    vx_network *network = VX_NEW(vx_network);
    network->def = *def;
    network->share_count = def->transport->shares;
    network->draft = &network->parcels[0];
    network->published = &network->parcels[1];
    network->visits = vx_alloc(def->transport->peer_slots, sizeof *network->visits);
    network->sent = true;
    network->wake_fd = -1;
    pthread_mutex_init(&network->lock, NULL);
    network->shares = vx_alloc_aligned(network->share_count, sizeof(vx_share), _Alignof(vx_share));
    for (uint32_t i = 0; i < network->share_count; i++)
        vx_share_init(&network->shares[i], def->transport, def->keys, i);
    return network;
}

vx_err vx_network_start(vx_network *network) {
    if (!network->def.team)
        return VX_OK;
    network->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (network->wake_fd < 0)
        return vx_fail(VX_ERR_IO, "cannot start the network thread: %s", strerror(errno));
    vx_team_on_job(network->def.team, wake_leader, network);
    network->has_leader = true;
    const vx_err err = vx_thread_start(&network->leader, "network", lead, network);
    if (err)
        network->has_leader = false;
    return err;
}

void vx_network_destroy(vx_network *network) {
    if (network->has_leader) {
        vx_team_help_until(network->def.team, &network->sent);
        network->stopping = true;
        wake_leader(network);
        pthread_join(network->leader, NULL);
    }
    if (network->wake_fd >= 0) {
        vx_team_on_job(network->def.team, NULL, NULL);
        close(network->wake_fd);
    }
    for (uint32_t i = 0; i < network->share_count; i++)
        vx_share_free(&network->shares[i]);
    for (parcel *each = network->parcels; each < network->parcels + VX_COUNT(network->parcels);
         each++) {
        VX_EACH (frame, &each->frames)
            vx_world_frame_free(frame);
        vx_array_free(&each->frames);
        vx_array_free(&each->forgotten);
        for (uint32_t i = 0; i < network->share_count; i++) {
            vx_array_free(&each->orders[i].list);
            vx_writer_free(&each->orders[i].packets);
        }
    }
    VX_EACH (table, &network->tables)
        vx_actor_table_free(table);
    vx_array_free(&network->tables);
    vx_writer_free(&network->arrivals);
    vx_writer_free(&network->taken);
    pthread_mutex_destroy(&network->lock);
    free(network->shares);
    free(network->visits);
    free(network);
}

vx_transport *vx_network_transport(const vx_network *network) {
    return network->def.transport;
}

vx_bytes vx_network_receive(vx_network *network, uint64_t now_ms) {
    if (!leader_reads(network))
        read_socket(network, now_ms);
    network->taken.size = 0;
    pthread_mutex_lock(&network->lock);
    const vx_writer arrived = network->arrivals;
    network->arrivals = network->taken;
    pthread_mutex_unlock(&network->lock);
    network->taken = arrived;
    return vx_writer_bytes(&arrived);
}

void vx_network_expect_step(vx_network *network, uint64_t due_ns) {
    network->step_due_ns = due_ns;
}

vx_world_frame *vx_network_add_frame(vx_network *network, uint32_t world) {
    parcel *draft = network->draft;
    if (draft->frame_count == draft->frames.count)
        vx_array_push(&draft->frames, (vx_world_frame){0});
    vx_world_frame *frame = &draft->frames.items[draft->frame_count++];
    vx_world_frame_clear(frame);
    frame->world = world;
    return frame;
}

void vx_network_forget_world(vx_network *network, uint32_t world) {
    vx_array_push(&network->draft->forgotten, world);
}

static bool is_empty(const vx_network *network, const parcel *which) {
    bool empty = !which->frame_count && !which->forgotten.count;
    for (uint32_t i = 0; empty && i < network->share_count; i++)
        empty = !which->orders[i].list.count;
    return empty;
}

void vx_network_publish(vx_network *network, uint64_t now_ms) {
    /* Reads send what else is queued, such as a handshake's answer, which should not wait long. */
    if (is_empty(network, network->draft) &&
        (leader_reads(network) || (!network->has_leader && !count_connected(network))))
        return;
    if (network->has_leader)
        vx_team_help_until(network->def.team, &network->sent);
    parcel *done = network->published;
    network->published = network->draft;
    network->published->now_ms = now_ms;
    network->draft = done;
    done->frame_count = done->forgotten.count = 0;
    for (uint32_t i = 0; i < network->share_count; i++)
        done->orders[i].list.count = done->orders[i].packets.size = 0;
    if (!network->has_leader) {
        send_published(network, now_ms);
        return;
    }
    network->sent = false;
    wake_leader(network);
    if (!leader_reads(network) && !network->def.replays)
        vx_team_help_until(network->def.team, &network->sent);
}

vx_send_orders *vx_network_orders(vx_network *network, vx_peer peer) {
    return &network->draft->orders[peer % network->share_count];
}

const vx_gauge *vx_network_gauge(const vx_network *network, vx_peer peer) {
    return &network->shares[peer % network->share_count].gauges[peer / network->share_count];
}

uint32_t vx_network_accept(vx_network *network, vx_peer peer) {
    if (network->def.replays)
        vx_array_push(&vx_network_orders(network, peer)->list,
                      (vx_send_order){.kind = VX_ORDER_SIMULATE, .peer = peer});
    return ++network->visits[peer];
}
