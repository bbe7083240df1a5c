#include "server/network/share.h"

#include <stdio.h>

#include "core/prefetch.h"
#include "server/snapshots/entries.h"
#include "server/snapshots/interest.h"

enum {
    HANDSHAKES_PER_STEP = 16, /* of a core's shares together: under 2 ms */
    MIN_HANDSHAKES_PER_STEP = 4,
    MESSAGES_AT_ONCE = 16,
    SNAPSHOTS_PER_READING = 16, /* of the gauge, while nothing is queued */
};

static vx_remote *remote_of(vx_share *share, vx_peer peer) {
    return &share->remotes[peer / share->transport->shares];
}

static void report(vx_share *share, vx_arrival arrival) {
    vx_write_arrival(&share->arrivals, &arrival);
}

static void break_off(vx_share *share, vx_peer peer, vx_close_reason reason, const char *text) {
    remote_of(share, peer)->broken = true;
    report(share, (vx_arrival){VX_ARRIVAL_BROKEN, peer, reason, vx_text_bytes(text)});
}

static void report_failure(vx_share *share, vx_peer peer) {
    break_off(share, peer, vx_link_close_reason(&remote_of(share, peer)->link), vx_error_message());
}

/* ---- Gauges ---- */

/* Returns whether anything is queued. */
static bool read_gauge(vx_share *share, vx_peer peer) {
    const vx_peer_status status = vx_transport_status(share->transport, peer);
    vx_gauge *gauge = &share->gauges[peer / share->transport->shares];
    atomic_store_explicit(&gauge->drained, remote_of(share, peer)->taken - (uint32_t)status.queued,
                          memory_order_relaxed);
    atomic_store_explicit(&gauge->round_trip_ms, status.round_trip_ms, memory_order_relaxed);
    atomic_store_explicit(&gauge->loss, status.loss, memory_order_relaxed);
    return status.queued > 0;
}

static void watch_gauge(vx_share *share, vx_peer peer) {
    vx_remote *remote = remote_of(share, peer);
    if (!remote->draining)
        vx_array_push(&share->draining, peer);
    remote->draining = true;
}

static void read_gauges(vx_share *share) {
    for (size_t i = share->draining.count; i-- > 0;) {
        const vx_peer peer = share->draining.items[i];
        if (read_gauge(share, peer))
            continue;
        remote_of(share, peer)->draining = false;
        vx_array_swap_remove(&share->draining, i);
    }
}

/* ---- Coming and going ---- */

static void free_remote(vx_remote *remote) {
    vx_link_free(&remote->link);
    vx_replicas_free(&remote->replicas);
    *remote = (vx_remote){.visit = remote->visit, .draining = remote->draining};
}

static void forget(vx_share *share, vx_peer peer) {
    vx_remote *remote = remote_of(share, peer);
    if (!remote->connected)
        return;
    if (!vx_link_ready(&remote->link))
        vx_array_remove_value(&share->greeting, peer);
    free_remote(remote);
    share->connected--;
}

static vx_link *accept_peer(vx_share *share, vx_peer peer) {
    forget(share, peer);
    vx_remote *remote = remote_of(share, peer);
    vx_link_init(&remote->link, share->transport, peer, VX_LINK_SERVER, share->keys,
                 &share->buffers);
    remote->connected = true;
    remote->visit++;
    share->connected++;
    share->remotes_used = VX_MAX(share->remotes_used, (size_t)(remote - share->remotes) + 1);
    read_gauge(share, peer);
    return &remote->link;
}

void vx_share_init(vx_share *share, vx_transport *transport, const vx_keypair *keys,
                   uint32_t number) {
    const size_t places = transport->peer_slots / transport->shares + 1;
    *share = (vx_share){transport, keys, number, .gauges = vx_alloc(places, sizeof(vx_gauge)),
                        .remotes = vx_alloc(places, sizeof(vx_remote))};
}

void vx_share_free(vx_share *share) {
    for (size_t i = 0; i < share->remotes_used; i++)
        free_remote(&share->remotes[i]);
    free(share->remotes);
    free(share->gauges);
    vx_link_buffers_free(&share->buffers);
    vx_array_free(&share->greeting);
    vx_array_free(&share->draining);
    vx_snapshot_scratch_free(&share->scratch);
    vx_writer_free(&share->sealed);
    vx_writer_free(&share->arrivals);
}

/* ---- Receiving ---- */

static void report_opened(vx_share *share, vx_peer peer, vx_link *link) {
    vx_channel channel;
    vx_bytes plain;
    while (vx_link_next(link, &channel, &plain))
        report(share, (vx_arrival){VX_ARRIVAL_HEARD, peer, channel, plain});
}

static void open_message(vx_share *share, const vx_arrival *sealed, uint64_t now_ms) {
    vx_remote *remote = remote_of(share, sealed->peer);
    if (!remote->connected || remote->broken)
        return;
    if (!vx_allowance_take(&remote->messages, now_ms, 1000000 / VX_MESSAGES_PER_SECOND,
                           VX_MESSAGES_PER_SECOND)) {
        char text[64];
        snprintf(text, sizeof text, "more than %d messages a second", VX_MESSAGES_PER_SECOND);
        break_off(share, sealed->peer, VX_CLOSE_FLOOD, text);
    } else if (vx_link_receive(&remote->link, (vx_channel)sealed->number, sealed->bytes)) {
        report_failure(share, sealed->peer);
    } else {
        report_opened(share, sealed->peer, &remote->link);
    }
}

static void open_messages(vx_share *share, uint64_t now_ms) {
    for (vx_reader all = vx_reader_of(vx_writer_bytes(&share->sealed)); vx_reader_left(&all);) {
        const vx_arrival sealed = vx_read_arrival(&all);
        VX_ASSERT(!all.failure);
        open_message(share, &sealed, now_ms);
    }
    share->sealed.size = 0;
}

static void shake_hands(vx_share *share, vx_peer peer, bool ending) {
    vx_remote *remote = remote_of(share, peer);
    vx_link *link = &remote->link;
    if (share->handshakes_left <= 0 || remote->broken || !vx_link_handshake_due(link) ||
        vx_link_handshake_is_ending(link) != ending)
        return;
    share->handshakes_left--;
    const vx_err err = vx_link_handshake(link);
    const vx_public_key *key = vx_link_remote_key(link);
    if (key)
        report(share, (vx_arrival){VX_ARRIVAL_SECURED, peer,
                                   .bytes = {(const uint8_t *)key, sizeof *key}});
    /* Even after a failure, or they would pass for the next link's. */
    report_opened(share, peer, link);
    if (err)
        report_failure(share, peer);
}

static void run_handshakes(vx_share *share, uint64_t now_ms) {
    if (share->handshake_step != now_ms / VX_STEP_MS)
        share->handshakes_left =
            VX_MAX(HANDSHAKES_PER_STEP / (int)share->transport->shares, MIN_HANDSHAKES_PER_STEP);
    share->handshake_step = now_ms / VX_STEP_MS;
    size_t kept = 0;
    VX_EACH (peer, &share->greeting) {
        shake_hands(share, *peer, true);
        if (!vx_link_ready(&remote_of(share, *peer)->link))
            share->greeting.items[kept++] = *peer;
    }
    share->greeting.count = kept;
    /* Newest first: in a flood the oldest are about to make way, and would never finish. */
    while (kept-- > 0)
        shake_hands(share, share->greeting.items[kept], false);
}

void vx_share_receive(vx_share *share, uint64_t now_ms) {
    vx_transport_event event;
    /* A few are put aside while their links are fetched. */
    for (size_t seen = 1; vx_transport_poll_share(share->transport, share->number, now_ms, &event);
         seen++) {
        if (event.kind != VX_TRANSPORT_MESSAGE || seen % MESSAGES_AT_ONCE == 0)
            open_messages(share, now_ms);
        if (event.kind == VX_TRANSPORT_MESSAGE) {
            vx_prefetch_range(remote_of(share, event.peer), sizeof(vx_remote));
            vx_write_arrival(&share->sealed, &(vx_arrival){VX_ARRIVAL_HEARD, event.peer,
                                                           event.channel, event.message});
        } else if (event.kind == VX_TRANSPORT_CONNECT) {
            accept_peer(share, event.peer);
            vx_array_push(&share->greeting, event.peer);
            report(share, vx_arrival_from(event.peer, &event.address));
            share->has_newcomer = true;
        } else {
            forget(share, event.peer);
            report(share,
                   (vx_arrival){VX_ARRIVAL_DISCONNECTED, event.peer, .number = event.reason});
        }
    }
    open_messages(share, now_ms);
    run_handshakes(share, now_ms);
    read_gauges(share);
}

/* ---- Sending ---- */

static const uint8_t *append(vx_remote *remote, const vx_send_order *order, vx_channel channel,
                             const uint8_t *packets) {
    const uint32_t size = order->sizes[channel];
    if (size)
        vx_link_append(&remote->link, channel, (vx_bytes){packets, size});
    remote->taken += vx_channel_is_reliable(channel) ? size : 0;
    return packets + size;
}

static void serve(vx_share *share, vx_remote *remote, const vx_send_order *order,
                  const uint8_t *packets, const vx_actor_table *table) {
    /* Such a client pings just before its snapshot, so the answer hardly waits. */
    if (order->outlook.number == 1 && order->outlook.features & VX_FEATURE_BATCHES)
        vx_transport_piggyback(share->transport, order->peer);
    const vx_snapshot_job job = {table, &order->outlook, &remote->replicas, &remote->link,
                                 &share->scratch};
    if (remote->replicas.moves != order->outlook.moves)
        vx_interest_forget(&job);
    packets = append(remote, order, VX_CHANNEL_MAIN, packets);
    vx_entries_send(&job);
    append(remote, order, VX_CHANNEL_BULK, append(remote, order, VX_CHANNEL_STATE, packets));
    if (order->sizes[VX_CHANNEL_BULK] || vx_link_outbox(&remote->link, VX_CHANNEL_MAIN)->size ||
        order->outlook.number % SNAPSHOTS_PER_READING == 0)
        watch_gauge(share, order->peer);
    if (vx_link_flush(&remote->link))
        report_failure(share, order->peer);
}

/* A failure leaves it to the disconnect to tell why. */
static void send_packets(vx_remote *remote, const vx_send_order *order, const uint8_t *packets) {
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT && vx_link_ready(&remote->link);
         channel++)
        packets = append(remote, order, channel, packets);
    (void)vx_link_flush(&remote->link);
}

static void say_goodbye(vx_share *share, vx_remote *remote, const vx_send_order *order,
                        const uint8_t *packets) {
    send_packets(remote, order, packets);
    vx_transport_disconnect(share->transport, order->peer, order->reason);
    forget(share, order->peer);
}

void vx_share_send(vx_share *share, const vx_send_orders *orders, const vx_actor_table *tables,
                   uint64_t now_ms) {
    /* Not even 0 may be added to NULL. */
    const uint8_t *packets = orders->packets.data ? orders->packets.data : (const uint8_t *)"";
    VX_EACH (order, &orders->list) {
        if (order + 2 < orders->list.items + orders->list.count) {
            const vx_replicas *next = &remote_of(share, order[1].peer)->replicas;
            vx_prefetch_range(next->by_handle.items,
                              VX_MIN(next->by_handle.count, VX_CROWD_SIZE) * sizeof(vx_replica));
            vx_prefetch_range(remote_of(share, order[2].peer), sizeof(vx_remote));
        }
        vx_remote *remote = remote_of(share, order->peer);
        const bool current = remote->connected && remote->visit == order->visit;
        if (order->kind == VX_ORDER_SIMULATE)
            vx_link_skip_handshake(accept_peer(share, order->peer));
        else if (current && order->kind == VX_ORDER_CLOSE)
            say_goodbye(share, remote, order, packets);
        else if (current && order->kind == VX_ORDER_SEND)
            send_packets(remote, order, packets);
        else if (current && !remote->broken)
            serve(share, remote, order, packets, &tables[order->outlook.world]);
        for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++)
            packets += order->sizes[channel];
    }
    vx_transport_flush_share(share->transport, share->number, now_ms);
    read_gauges(share);
}
