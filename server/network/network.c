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
};

/* All that the loop hands over for one step. */
typedef struct parcel {
    vx_world_frame frame;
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
    vx_actor_table table;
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

static size_t count_connected(const vx_network *self) {
    size_t count = 0;
    for (uint32_t i = 0; i < self->share_count; i++)
        count += self->shares[i].connected;
    return count;
}

static vx_team *team_for(const vx_network *self, size_t connections) {
    return count_connected(self) >= connections ? self->def.team : NULL;
}

static void pass_on_arrivals(vx_network *self) {
    bool has_newcomer = false;
    pthread_mutex_lock(&self->lock);
    for (vx_share *share = self->shares; share < self->shares + self->share_count; share++) {
        if (share->arrivals.size)
            vx_write_raw(&self->arrivals, share->arrivals.data, share->arrivals.size);
        has_newcomer |= share->has_newcomer;
        share->arrivals.size = 0;
        share->has_newcomer = false;
    }
    pthread_mutex_unlock(&self->lock);
    if (has_newcomer && self->has_leader && self->def.wake_host)
        self->def.wake_host(self->def.host);
}

static bool loop_is_behind(vx_network *self) {
    pthread_mutex_lock(&self->lock);
    const bool behind = self->arrivals.size > MAX_ARRIVAL_BYTES;
    pthread_mutex_unlock(&self->lock);
    return behind;
}

static void receive_share(void *user, size_t number) {
    vx_network *self = user;
    vx_share_receive(&self->shares[number], self->now_ms);
}

static void read_socket(vx_network *self, uint64_t now_ms) {
    self->now_ms = now_ms;
    bool more = true;
    for (int i = 0; more && i < VX_MAX_GATHERINGS && !loop_is_behind(self); i++) {
        more = vx_transport_gather(self->def.transport);
        vx_team_run(team_for(self, CONNECTIONS_TO_READ_TOGETHER), self->share_count, receive_share,
                    self);
        pass_on_arrivals(self);
    }
}

static void send_share(void *user, size_t number) {
    vx_network *self = user;
    vx_share_send(&self->shares[number], &self->published->orders[number], &self->table,
                  self->now_ms);
}

static void send_published(vx_network *self, uint64_t now_ms) {
    self->now_ms = now_ms;
    vx_age_counts wanted = {0};
    for (vx_share *share = self->shares; share < self->shares + self->share_count; share++) {
        for (size_t age = 0; age < VX_COUNT(wanted.of); age++)
            wanted.of[age] += share->scratch.ages.of[age];
        share->scratch.ages = (vx_age_counts){0};
    }
    if (self->published->frame.slots)
        vx_actor_table_update(&self->table, &self->published->frame, &wanted, self->def.team);
    vx_team_run(team_for(self, CONNECTIONS_TO_SEND_TOGETHER), self->share_count, send_share, self);
    pass_on_arrivals(self);
}

/* ---- The thread that leads ---- */

/* One without a socket may be read only by the host's thread. */
static bool leader_reads(const vx_network *self) {
    return self->has_leader && self->def.transport->fd >= 0;
}

static void wake_leader(void *user) {
    (void)eventfd_write(((vx_network *)user)->wake_fd, 1);
}

/* Returns whether the socket is readable. It is watched only if `for_socket`. */
static bool doze(const vx_network *self, uint64_t ns, bool for_socket) {
    struct pollfd watched[] = {{self->wake_fd, POLLIN, 0}, {self->def.transport->fd, POLLIN, 0}};
    const struct timespec limit = {0, (long)ns};
    if (ppoll(watched, 1 + for_socket, &limit, NULL) > 0 && watched[0].revents)
        (void)eventfd_read(self->wake_fd, &(eventfd_t){0});
    return watched[1].revents;
}

static uint64_t next_read_ns(const vx_network *self, uint64_t now_ns) {
    const uint64_t earliest = now_ns + READ_INTERVAL_NS / 4;
    const uint64_t beat =
        (self->step_due_ns + READ_INTERVAL_NS - READ_BEFORE_STEP_NS) % READ_INTERVAL_NS;
    return earliest + (beat + READ_INTERVAL_NS - earliest % READ_INTERVAL_NS) % READ_INTERVAL_NS;
}

static void *lead(void *user) {
    vx_network *self = user;
    uint64_t read_from_ns = 0, read_by_ns = 0;
    while (!self->stopping) {
        if (!self->sent) {
            send_published(self,
                           leader_reads(self) ? uv_hrtime() / NS_PER_MS : self->published->now_ms);
            vx_team_raise(self->def.team, &self->sent);
        }
        vx_team_help(self->def.team);
        uint64_t now_ns = uv_hrtime();
        if (!leader_reads(self)) {
            doze(self, EMPTY_READ_NS, false);
        } else if (now_ns < read_from_ns) {
            doze(self, read_from_ns - now_ns, false);
        } else if (now_ns >= read_by_ns || doze(self, read_by_ns - now_ns, true)) {
            now_ns = uv_hrtime();
            read_socket(self, now_ns / NS_PER_MS);
            read_from_ns = next_read_ns(self, now_ns);
            const bool empty = !count_connected(self) && !self->def.transport->closing;
            read_by_ns = now_ns + (empty ? EMPTY_READ_NS : QUIET_READ_NS);
        }
    }
    return NULL;
}

/* ---- On the loop ---- */

vx_network *vx_network_create(const vx_network_def *def) {
    vx_network *self = VX_NEW(vx_network);
    self->def = *def;
    self->share_count = def->transport->shares;
    self->draft = &self->parcels[0];
    self->published = &self->parcels[1];
    self->visits = vx_alloc(def->transport->peer_slots, sizeof *self->visits);
    self->sent = true;
    self->wake_fd = -1;
    pthread_mutex_init(&self->lock, NULL);
    self->shares = aligned_alloc(_Alignof(vx_share), self->share_count * sizeof(vx_share));
    VX_ASSERT(self->shares);
    for (uint32_t i = 0; i < self->share_count; i++)
        vx_share_init(&self->shares[i], def->transport, def->keys, i);
    return self;
}

vx_err vx_network_start(vx_network *self) {
    if (!self->def.team)
        return VX_OK;
    self->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (self->wake_fd < 0)
        return vx_fail(VX_ERR_IO, "cannot start the network thread: %s", strerror(errno));
    vx_team_on_job(self->def.team, wake_leader, self);
    self->has_leader = true;
    const vx_err err = vx_thread_start(&self->leader, "network", lead, self);
    if (err)
        self->has_leader = false;
    return err;
}

void vx_network_destroy(vx_network *self) {
    if (self->has_leader) {
        vx_team_help_until(self->def.team, &self->sent);
        self->stopping = true;
        wake_leader(self);
        pthread_join(self->leader, NULL);
    }
    if (self->wake_fd >= 0) {
        vx_team_on_job(self->def.team, NULL, NULL);
        close(self->wake_fd);
    }
    for (uint32_t i = 0; i < self->share_count; i++)
        vx_share_free(&self->shares[i]);
    for (parcel *each = self->parcels; each < self->parcels + VX_COUNT(self->parcels); each++) {
        vx_world_frame_free(&each->frame);
        for (uint32_t i = 0; i < self->share_count; i++) {
            vx_array_free(&each->orders[i].list);
            vx_writer_free(&each->orders[i].packets);
        }
    }
    vx_actor_table_free(&self->table);
    vx_writer_free(&self->arrivals);
    vx_writer_free(&self->taken);
    pthread_mutex_destroy(&self->lock);
    free(self->shares);
    free(self->visits);
    free(self);
}

vx_transport *vx_network_transport(const vx_network *self) {
    return self->def.transport;
}

vx_bytes vx_network_receive(vx_network *self, uint64_t now_ms) {
    if (!leader_reads(self))
        read_socket(self, now_ms);
    self->taken.size = 0;
    pthread_mutex_lock(&self->lock);
    const vx_writer arrived = self->arrivals;
    self->arrivals = self->taken;
    pthread_mutex_unlock(&self->lock);
    self->taken = arrived;
    return vx_writer_bytes(&arrived);
}

void vx_network_expect_step(vx_network *self, uint64_t due_ns) {
    self->step_due_ns = due_ns;
}

vx_world_frame *vx_network_frame(vx_network *self) {
    return &self->draft->frame;
}

static bool is_empty(const vx_network *self, const parcel *which) {
    bool empty = !which->frame.slots;
    for (uint32_t i = 0; empty && i < self->share_count; i++)
        empty = !which->orders[i].list.count;
    return empty;
}

void vx_network_publish(vx_network *self, uint64_t now_ms) {
    /* The leader's own reads send what else is queued. */
    if (leader_reads(self) && is_empty(self, self->draft))
        return;
    if (self->has_leader)
        vx_team_help_until(self->def.team, &self->sent);
    parcel *done = self->published;
    self->published = self->draft;
    self->published->now_ms = now_ms;
    self->draft = done;
    vx_world_frame_clear(&done->frame);
    for (uint32_t i = 0; i < self->share_count; i++)
        done->orders[i].list.count = done->orders[i].packets.size = 0;
    if (!self->has_leader) {
        send_published(self, now_ms);
        return;
    }
    self->sent = false;
    wake_leader(self);
    if (!leader_reads(self) && !self->def.replays)
        vx_team_help_until(self->def.team, &self->sent);
}

vx_send_orders *vx_network_orders(vx_network *self, vx_peer peer) {
    return &self->draft->orders[peer % self->share_count];
}

const vx_gauge *vx_network_gauge(const vx_network *self, vx_peer peer) {
    return &self->shares[peer % self->share_count].gauges[peer / self->share_count];
}

uint32_t vx_network_accept(vx_network *self, vx_peer peer) {
    if (self->def.replays)
        vx_array_push(&vx_network_orders(self, peer)->list,
                      (vx_send_order){.kind = VX_ORDER_SIMULATE, .peer = peer});
    return ++self->visits[peer];
}
