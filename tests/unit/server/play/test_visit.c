/* One client's visit, byte for byte: today's server must take what that client sent, and today's
 * client what that server sent. Both run without randomness, so that the old handshake fits.
 *
 * A visit is a run of messages: varint step, bool from the client, u8 channel, and a blob. */
#include <fcntl.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "caller.h"
#include "proto/memory_transport.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/storage/backup.h"

#define SAMPLES VX_SOURCE_DIR "/tests/samples"

enum { STEPS = 150 };

static vx_writer recorded;
static const vx_transport_calls *real_calls;
static unsigned step;

static uint32_t fixed_number(void) {
    return 0x5a5a5a5a;
}

static void fixed_bytes(void *const bytes, const size_t size) {
    memset(bytes, 0x5a, size);
}

/* ---- The client's part ---- */

typedef struct visitor {
    vx_client *client;
    unsigned steps_played, events[VX_EVENT_MESSAGE + 1];
    int32_t spot[3];
    double start[3];
    char chat[64], hud[64], message[64], answer[256];
} visitor;

static void note(void *user, vx_client *client, const vx_client_event *event) {
    (void)client;
    visitor *self = user;
    if (event->kind < VX_COUNT(self->events))
        self->events[event->kind]++;
    if (event->kind == VX_EVENT_CHAT)
        snprintf(self->chat, sizeof self->chat, "%s: %s", event->name, event->text);
    if (event->kind == VX_EVENT_HUD)
        snprintf(self->hud, sizeof self->hud, "%s %s", event->name, event->text);
    if (event->kind == VX_EVENT_MESSAGE)
        snprintf(self->message, sizeof self->message, "%s %s", event->name, event->text);
    if (event->kind == VX_EVENT_COMMAND)
        snprintf(self->answer, sizeof self->answer, "%s", event->json);
}

/* The second placing is refused, and the third is taken away again. */
static void act(void *user, vx_client *client) {
    visitor *self = user;
    vx_client_player player;
    assert_true(vx_client_get_player(client, &player));
    if (++self->steps_played != 20)
        return;
    int32_t beside[3];
    for (int axis = 0; axis < 3; axis++) {
        self->start[axis] = player.feet[axis];
        self->spot[axis] =
            (int32_t)floor(player.feet[axis]) + (player.up[axis] ? 3 * player.up[axis] : 2);
        beside[axis] = self->spot[axis] - (player.up[axis] ? 0 : 4);
    }
    assert_false(vx_client_place(client, self->spot, "base:brick", 0, NULL));
    assert_false(vx_client_place(client, self->spot, "base:glass", 0, NULL));
    assert_false(vx_client_place(client, beside, "base:glass", 0, NULL));
    assert_false(vx_client_remove(client, beside, NULL));
    assert_false(vx_client_say(client, "hello again"));
    assert_false(vx_client_send(client, "relic:echo", "ping", 4, NULL));
    assert_false(vx_client_command(client, "whoami", NULL));
    vx_client_steer(client, &(vx_controls){.move = {0.6F, 0.5F, 0.6F}});
}

static void arrive(visitor *self, vx_transport *transport, uint64_t now_ms) {
    static const uint8_t secret[VX_CLIENT_SECRET_SIZE] = {1, 2, 3};
    vx_client_def def = vx_client_def_default();
    def.name = "bo";
    def.secret = secret;
    def.transport = transport;
    def.on_event = note;
    def.on_step = act;
    def.user = self;
    assert_ok((vx_err)vx_client_create(&def, now_ms, &self->client));
}

static void expect_all_heard(const visitor *self) {
    assert_int_equal(vx_client_phase_of(self->client), VX_CLIENT_PLAYING);
    assert_string_equal(vx_client_block(self->client, self->spot, NULL), "base:brick");
    assert_int_equal(self->events[VX_EVENT_ACCEPTED], 4);
    assert_int_equal(self->events[VX_EVENT_REFUSED], 1);
    assert_int_equal(self->events[VX_EVENT_BLOCK], 3);
    assert_true(vx_client_all_saved(self->client));
    assert_string_equal(self->chat, "bo: hello again");
    assert_string_equal(self->hud, "relic:note hello again");
    assert_string_equal(self->message, "relic:echo ping");
    assert_contains(self->answer, "\"bo\"");
    vx_client_actor urn;
    assert_true(vx_client_next_actor(self->client, &(size_t){0}, &urn));
    assert_string_equal(urn.class_id, "relic:urn");
    assert_contains(vx_client_property(self->client, urn.id, "base:health.health"), "7");
    const vx_client_stats stats = vx_client_get_stats(self->client);
    assert_true(stats.distance_moved > 1 && stats.chunks_held > 20 && stats.snapshots > 20);
}

/* ---- The server's part ---- */

static test_stage *open_sample_world(void) {
    const char *user_dir = test_scratch_dir();
    const vx_backup_file file = {.descriptor = open(SAMPLES "/backup/1/world.backup", O_RDONLY),
                                 .name = "the sample"};
    assert_ok(vx_backup_unpack(&file, user_dir, &(vx_backup_summary){0}));
    close(file.descriptor);
    char *mods = vx_format("%s/mods", user_dir);
    assert_int_equal(symlink(SAMPLES "/mods", mods), 0);
    free(mods);
    test_stage *stage = stage_open_in(
        user_dir, (const char *[]){"server.view_distance=2", "server.degrade=false", NULL});
    const vx_ivec3 at = vx_pos_block(vx_save_settings_of(stage->server->worlds->main->save)->spawn);
    char *line =
        vx_format("spawn relic:urn %d %d %d health.health=7", at.x - 6, at.y + 6, at.z - 6);
    OPERATOR(line, "", "");
    free(line);
    return stage;
}

static void expect_all_done(test_stage *stage, const visitor *original) {
    const vx_ivec3 spot = vx_i3(original->spot[0], original->spot[1], original->spot[2]);
    assert_int_equal(stage_block(stage, spot), stage_block_named(stage, "base:brick"));
    const vx_ivec3 feet = vx_pos_block(stage_actor(stage, "bo")->motion.position);
    assert_true(hypot(hypot(feet.x - original->start[0], feet.y - original->start[1]),
                      feet.z - original->start[2]) > 2);
    stage_expect_log(stage, "hello again");
    stage_expect_log(stage, "echo of ping");
}

/* ---- Recording and playing back ---- */

static void keep(bool from_client, vx_channel channel, vx_bytes message) {
    vx_write_varint(&recorded, step);
    vx_write_bool(&recorded, from_client);
    vx_write_u8(&recorded, (uint8_t)channel);
    vx_write_blob(&recorded, message);
}

static vx_err keep_sent(vx_transport *transport, vx_peer peer, vx_channel channel,
                        vx_bytes message) {
    keep(true, channel, message);
    return real_calls->send(transport, peer, channel, message);
}

static bool keep_received(vx_transport *transport, uint64_t now_ms, vx_transport_event *event) {
    const bool any = real_calls->poll(transport, now_ms, event);
    if (any && event->kind == VX_TRANSPORT_MESSAGE)
        keep(false, event->channel, event->message);
    return any;
}

static void record_visit(void) {
    test_stage *stage = open_sample_world();
    vx_transport *transport = vx_memory_client_create(stage->transport, (vx_network_conditions){0});
    real_calls = transport->calls;
    vx_transport_calls keeping = *real_calls;
    keeping.send = keep_sent;
    keeping.poll = keep_received;
    transport->calls = &keeping;
    visitor self = {0};
    arrive(&self, transport, stage->now_ms);
    for (step = 0; step < STEPS; step++) {
        vx_client_update(self.client, stage->now_ms);
        stage_run(stage, 1);
    }
    expect_all_heard(&self);
    expect_all_done(stage, &self);
    vx_client_destroy(self.client);
    vx_transport_destroy(transport);
    stage_close(stage);
}

/* Sends one side's messages of this step, and throws away what the other side says today. */
static void play_step(vx_bytes visit, bool as_client, vx_transport *transport, uint64_t now_ms) {
    vx_transport_event event;
    while (vx_transport_poll(transport, now_ms, &event))
        assert_int_not_equal(event.kind, VX_TRANSPORT_DISCONNECT);
    for (vx_reader reader = vx_reader_of(visit); vx_reader_left(&reader) > 0;) {
        const uint64_t when = vx_read_varint(&reader, STEPS);
        const bool from_client = vx_read_bool(&reader);
        const vx_channel channel = vx_read_u8(&reader);
        const vx_bytes message = vx_read_blob(&reader, VX_MAX_SERVER_MESSAGE);
        assert_ok(vx_reader_check(&reader));
        if (when == step && from_client == as_client)
            assert_ok(vx_transport_send(transport, 0, channel, message));
    }
    vx_transport_flush(transport, now_ms);
}

static visitor play_to_client(vx_bytes visit) {
    vx_transport *server = vx_memory_server_create(1, 1);
    vx_transport *transport = vx_memory_client_create(server, (vx_network_conditions){0});
    visitor self = {0};
    arrive(&self, transport, 0);
    for (step = 0; step < STEPS; step++) {
        play_step(visit, false, server, (uint64_t)step * VX_STEP_MS);
        vx_client_update(self.client, (uint64_t)step * VX_STEP_MS);
    }
    expect_all_heard(&self);
    vx_client_destroy(self.client);
    vx_transport_destroy(transport);
    vx_transport_destroy(server);
    return self;
}

static void play_to_both(vx_bytes visit) {
    const visitor original = play_to_client(visit);
    test_stage *stage = open_sample_world();
    vx_transport *transport = vx_memory_client_create(stage->transport, (vx_network_conditions){0});
    assert_ok(vx_transport_connect(transport, (vx_address){0}, stage->now_ms, &(vx_peer){0}));
    for (step = 0; step < STEPS; step++) {
        play_step(visit, true, transport, stage->now_ms);
        stage_run(stage, 1);
    }
    expect_all_done(stage, &original);
    vx_transport_destroy(transport);
    stage_close(stage);
}

/* tests/samples/make.py keeps it. */
TEST(a_visit_of_today_plays_back) {
    record_visit();
    play_to_both(vx_writer_bytes(&recorded));
    const char *path = getenv("VX_KEEP_VISIT");
    if (path)
        assert_ok(vx_file_write(path, vx_writer_bytes(&recorded), 0644));
    vx_writer_free(&recorded);
}

TEST(the_visit_of_each_version_of_the_protocol_plays_back) {
    if (getenv("VX_KEEP_VISIT"))
        skip(); /* the latest is only being made */
    for (int version = 1; version <= VX_PROTOCOL_VERSION; version++) {
        char *path = vx_format(SAMPLES "/visit/%d/visit", version);
        vx_file visit;
        assert_ok(vx_file_read(path, 1 << 20, &visit));
        play_to_both(vx_file_bytes(&visit));
        vx_file_free(&visit);
        free(path);
    }
}

int main(void) {
    static randombytes_implementation fixed = {.random = fixed_number, .buf = fixed_bytes};
    randombytes_set_implementation(&fixed);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_visit_of_today_plays_back),
        cmocka_unit_test(the_visit_of_each_version_of_the_protocol_plays_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
