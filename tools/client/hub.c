/* A transport and the clients on it. A lone client has a hub of its own. */
#include "client/state.h"
#include "proto/enet_transport.h"

vx_client_hub *vx_client_hub_around(vx_transport *transport) {
    vx_client_hub *hub = VX_NEW(vx_client_hub);
    hub->transport = transport;
    hub->by_peer = vx_alloc(transport->peer_slots, sizeof(vx_client *));
    return hub;
}

int vx_client_hub_create(uint32_t max_clients, vx_client_hub **hub) {
    vx_transport *transport;
    /* A client has two connections during a transfer. */
    const uint32_t spare = VX_ENET_PEERS_PER_SOCKET - VX_MIN(max_clients, VX_ENET_PEERS_PER_SOCKET);
    VX_TRY(vx_enet_client_create(max_clients + VX_MIN(max_clients, spare), &transport));
    *hub = vx_client_hub_around(transport);
    (*hub)->owns_transport = true;
    return VX_OK;
}

void vx_client_hub_update(vx_client_hub *hub, uint64_t now_ms) {
    VX_EACH (client, &hub->clients) {
        (*client)->now_ms = now_ms;
        if ((*client)->transfer.candidate)
            (*client)->transfer.candidate->now_ms = now_ms;
    }
    vx_transport_event event;
    while (vx_transport_poll(hub->transport, now_ms, &event))
        if (hub->by_peer[event.peer])
            vx_client_on_transport(hub->by_peer[event.peer], &event);
    /* By index, since a callback may add a client. */
    for (size_t i = 0; i < hub->clients.count; i++)
        vx_client_advance(hub->clients.items[i]);
    vx_transport_flush(hub->transport, now_ms);
}

void vx_client_hub_destroy(vx_client_hub *hub) {
    if (!hub)
        return;
    VX_ASSERT(hub->clients.count == 0);
    if (hub->owns_transport)
        vx_transport_destroy(hub->transport);
    vx_array_free(&hub->clients);
    free(hub->by_peer);
    free(hub);
}
