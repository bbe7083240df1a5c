/* Several ENet hosts behind one port. */
#include "proto/enet_transport.h"

#include "support/test.h"

enum { SOCKETS = 100, PER_SOCKET = 100, CROWD = SOCKETS * PER_SOCKET, MAX_ROUNDS = 2000 };

typedef struct crowd {
    vx_transport *server, *sockets[SOCKETS];
    uint64_t now_ms;
    size_t accepted, echoed, refusals[256];
    vx_peer any;
} crowd;

static void open_crowd(crowd *self, vx_enet_server_def def) {
    *self = (crowd){0};
    def.shares = VX_ENET_FULL_SHARES;
    assert_ok(vx_enet_server_create(&def, &self->server));
    for (size_t i = 0; i < SOCKETS; i++)
        assert_ok(vx_enet_client_create(PER_SOCKET, &self->sockets[i]));
}

static void close_crowd(crowd *self) {
    for (size_t i = 0; i < SOCKETS; i++)
        vx_transport_destroy(self->sockets[i]);
    vx_transport_destroy(self->server);
}

static void serve(crowd *self) {
    vx_transport_event event;
    while (vx_transport_poll(self->server, self->now_ms, &event)) {
        self->accepted += event.kind == VX_TRANSPORT_CONNECT;
        self->any = event.peer;
        if (event.kind == VX_TRANSPORT_MESSAGE)
            assert_ok(vx_transport_send(self->server, event.peer, VX_CHANNEL_MAIN, event.message));
    }
    vx_transport_flush(self->server, self->now_ms);
}

/* Each client sends its own number, and must get that one back. */
static void play(crowd *self, size_t socket) {
    vx_transport *client = self->sockets[socket];
    vx_transport_event event;
    while (vx_transport_poll(client, self->now_ms, &event)) {
        const size_t number = socket * PER_SOCKET + event.peer;
        const vx_bytes own = {(const uint8_t *)&number, sizeof number};
        if (event.kind == VX_TRANSPORT_CONNECT)
            assert_ok(vx_transport_send(client, event.peer, VX_CHANNEL_MAIN, own));
        else if (event.kind == VX_TRANSPORT_DISCONNECT)
            self->refusals[event.reason & 0xff]++;
        else
            self->echoed += vx_bytes_equal(event.message, own);
    }
    vx_transport_flush(client, self->now_ms);
}

static size_t answered(const crowd *self) {
    return self->echoed + self->refusals[VX_CLOSE_FULL] + self->refusals[VX_CLOSE_CROWDED];
}

static void join(crowd *self, size_t socket, size_t count) {
    const size_t wanted = answered(self) + count;
    for (vx_peer peer; count-- > 0;)
        assert_ok(vx_transport_connect(self->sockets[socket], self->server->address, self->now_ms,
                                       &peer));
    for (int round = 0; answered(self) < wanted; round++) {
        assert_in_range(round, 0, MAX_ROUNDS);
        self->now_ms += round > 20; /* for resends, which the others would not wait for */
        play(self, socket);
        serve(self);
    }
}

TEST(ten_thousand_share_a_port_and_each_gets_its_own_messages) {
    crowd self;
    vx_enet_server_def def = vx_enet_server_def_default();
    def.limits.max_peers = CROWD;
    open_crowd(&self, def);
    for (size_t socket = 0; socket < SOCKETS; socket++)
        join(&self, socket, PER_SOCKET);
    assert_int_equal(self.accepted, CROWD);
    assert_int_equal(self.echoed, CROWD);
    close_crowd(&self);
}

TEST(limits_count_the_peers_of_all_shares) {
    static const struct {
        vx_enet_limits limits;
        vx_close_reason reason;
    } cases[] = {{{20, 100, 1000}, VX_CLOSE_FULL}, {{100, 20, 1000}, VX_CLOSE_CROWDED}};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        crowd self;
        vx_enet_server_def def = vx_enet_server_def_default();
        def.limits = cases[i].limits;
        def.limit_loopback = true;
        open_crowd(&self, def);
        for (size_t socket = 0; socket < 30; socket++)
            join(&self, socket, 1);
        assert_int_equal(self.accepted, 20);
        assert_int_equal(self.refusals[cases[i].reason], 10);
        vx_transport_drop(self.server, self.any, VX_CLOSE_KICKED);
        join(&self, 30, 2);
        assert_int_equal(self.accepted, 21);
        close_crowd(&self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_share_a_port_and_each_gets_its_own_messages),
        cmocka_unit_test(limits_count_the_peers_of_all_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
