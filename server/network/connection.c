#include "server/network/connection.h"

enum { KEPT_BYTES = 2048 };

void vx_connection_open(vx_connection *connection, vx_network *network, vx_peer peer) {
    *connection = (vx_connection){.network = network,
                                  .gauge = vx_network_gauge(network, peer),
                                  .peer = peer,
                                  .visit = vx_network_accept(network, peer)};
}

void vx_connection_free(vx_connection *connection) {
    vx_writer_free(&connection->main);
    vx_writer_free(&connection->bulk);
}

/* Terrain comes in bursts, and the room for one is given back once it is over. */
static void empty(vx_writer *packets) {
    if (packets->capacity > KEPT_BYTES && packets->size <= KEPT_BYTES / 2)
        vx_writer_free(packets);
    packets->size = 0;
}

static vx_send_order *add_order(vx_connection *connection, vx_send_order_kind kind,
                                vx_bytes state_packets) {
    vx_bytes packets[VX_CHANNEL_COUNT] = {[VX_CHANNEL_MAIN] = vx_writer_bytes(&connection->main),
                                          [VX_CHANNEL_STATE] = state_packets,
                                          [VX_CHANNEL_BULK] = vx_writer_bytes(&connection->bulk)};
    if (connection->fenced) {
        packets[VX_CHANNEL_MAIN].size = connection->before_fence;
        packets[VX_CHANNEL_BULK].size = 0;
    }
    vx_send_orders *orders = vx_network_orders(connection->network, connection->peer);
    vx_array_push(
        &orders->list,
        (vx_send_order){.kind = kind, .peer = connection->peer, .visit = connection->visit});
    vx_send_order *order = &orders->list.items[orders->list.count - 1];
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++) {
        order->sizes[channel] = (uint32_t)packets[channel].size;
        vx_write_raw(&orders->packets, packets[channel].data, packets[channel].size);
    }
    connection->ordered += order->sizes[VX_CHANNEL_MAIN] + order->sizes[VX_CHANNEL_BULK];
    if (!connection->fenced) {
        empty(&connection->main);
        empty(&connection->bulk);
    } else if (connection->before_fence) {
        vx_writer *held = &connection->main;
        held->size -= connection->before_fence;
        memmove(held->data, held->data + connection->before_fence, held->size);
        connection->before_fence = 0;
    }
    return order;
}

void vx_connection_send(vx_connection *connection) {
    add_order(connection, VX_ORDER_SEND, (vx_bytes){0});
}

void vx_connection_close(vx_connection *connection, vx_close_reason reason) {
    connection->fenced = false;
    add_order(connection, VX_ORDER_CLOSE, (vx_bytes){0})->reason = reason;
}

void vx_connection_serve(vx_connection *connection, vx_outlook outlook, vx_bytes state_packets) {
    outlook.number = ++connection->snapshot;
    outlook.acknowledged = connection->acknowledged <<= 1;
    outlook.fenced = connection->fenced;
    add_order(connection, VX_ORDER_SERVE, state_packets)->outlook = outlook;
}

void vx_connection_fence(vx_connection *connection) {
    connection->fenced = true;
    connection->before_fence = (uint32_t)connection->main.size;
}

bool vx_connection_pass_fence(vx_connection *connection) {
    if (connection->fenced && !connection->before_fence &&
        vx_connection_queued(connection) == connection->main.size + connection->bulk.size)
        connection->fenced = false;
    return !connection->fenced;
}

vx_err vx_connection_acknowledge(vx_connection *connection, uint32_t snapshot) {
    if (snapshot > connection->snapshot)
        return vx_fail(VX_ERR_INVALID, "snapshot %u has not been sent", snapshot);
    if (connection->snapshot - snapshot <= VX_MAX_BASELINE_AGE)
        connection->acknowledged |= 1u << (connection->snapshot - snapshot);
    return VX_OK;
}

vx_peer_status vx_connection_status(const vx_connection *connection) {
    return (vx_peer_status){.queued = vx_connection_queued(connection),
                            .round_trip_ms = connection->gauge->round_trip_ms,
                            .loss = connection->gauge->loss};
}
