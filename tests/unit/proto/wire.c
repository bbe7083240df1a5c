#include "wire.h"

#include "support/test.h"

static void connect_client(wire *net) {
    assert_ok(vx_transport_connect(net->client.transport, net->server.transport->address,
                                   net->now_ms, &net->client.peer));
    WIRE_UNTIL(net, net->client.connects && net->server.connects);
}

void wire_open_memory(wire *net, vx_network_conditions conditions, uint64_t seed) {
    *net = (wire){.server.transport = vx_memory_server_create(1, seed)};
    net->client.transport = vx_memory_client_create(net->server.transport, conditions);
    connect_client(net);
}

void wire_open_enet(wire *net, vx_enet_server_def def) {
    /* ENet's 32-bit clock wraps during the test. */
    *net = (wire){.now_ms = UINT32_MAX - 50};
    assert_ok(vx_enet_server_create(&def, &net->server.transport));
    assert_ok(vx_enet_client_create(1, &net->client.transport));
    connect_client(net);
}

void wire_forget_messages(wire_end *end) {
    VX_EACH (event, &end->messages)
        free((void *)event->message.data);
    end->messages.count = 0;
}

void wire_end_close(wire_end *end) {
    vx_transport_destroy(end->transport);
    end->transport = NULL;
    wire_forget_messages(end);
    vx_array_free(&end->messages);
}

void wire_close(wire *net) {
    wire_end_close(&net->server);
    wire_end_close(&net->client);
}

void wire_poll(wire_end *end, uint64_t now_ms) {
    if (!end->transport)
        return;
    vx_transport_event event;
    while (vx_transport_poll(end->transport, now_ms, &event)) {
        if (event.kind == VX_TRANSPORT_CONNECT) {
            end->connects++;
            end->peer = event.peer;
        } else if (event.kind == VX_TRANSPORT_DISCONNECT) {
            end->disconnects++;
            end->reason = event.reason;
        } else {
            event.message.data = vx_copy(event.message.data, event.message.size);
            vx_array_push(&end->messages, event);
        }
    }
    vx_transport_flush(end->transport, now_ms);
}

void wire_step(wire *net) {
    net->now_ms++;
    wire_poll(&net->client, net->now_ms);
    wire_poll(&net->server, net->now_ms);
}

void wire_run(wire *net, int ms) {
    for (int i = 0; i < ms; i++)
        wire_step(net);
}

vx_bytes wire_numbered(uint32_t number, size_t size) {
    static uint8_t bytes[VX_MAX_SERVER_MESSAGE + 1];
    memset(bytes, (int)(number & 0xff), size);
    memcpy(bytes, &number, sizeof number);
    return (vx_bytes){bytes, size};
}

uint32_t wire_number_of(vx_bytes message) {
    uint32_t number;
    assert_true(message.size >= sizeof number);
    memcpy(&number, message.data, sizeof number);
    assert_memory_equal(message.data, wire_numbered(number, message.size).data, message.size);
    return number;
}
