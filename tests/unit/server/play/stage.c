#include "stage.h"

#include "core/log.h"
#include "core/text.h"
#include "proto/memory_transport.h"
#include "server/parts.h"
#include "server/sessions/session.h"

static int permit_disk(void *user, vx_disk_call call) {
    (void)call;
    return ((const test_stage *)user)->disk_error;
}

static void start_server(test_stage *stage) {
    stage->transport = vx_memory_server_create(256, 1);
    assert_ok(vx_server_create(&(vx_server_def){.config = stage->config,
                                                .dirs = &stage->dirs,
                                                .vfs = stage->vfs,
                                                .pool = stage->pool,
                                                .transport = stage->transport,
                                                .disk = {permit_disk, stage},
                                                .threadless_storage = true},
                               &stage->server));
}

static void keep_line(void *user, vx_log_level level, const char *line) {
    vx_writer *log = &((test_stage *)user)->log;
    if (level <= VX_LOG_WARNING)
        print_message("%s\n", line);
    vx_write_raw(log, line, strlen(line));
    vx_write_u8(log, '\n');
}

static uint8_t *find_in_log(const test_stage *stage, const char *words) {
    return stage->log.size ? memmem(stage->log.data, stage->log.size, words, strlen(words)) : NULL;
}

void stage_expect_log(test_stage *stage, const char *words) {
    for (int waited = 0; !find_in_log(stage, words); waited++) {
        if (waited == 1000)
            fail_msg("no \"%s\" in the log:\n%.*s", words, (int)stage->log.size, stage->log.data);
        stage_run(stage, 1);
    }
    const uint8_t *rest = find_in_log(stage, words) + strlen(words);
    stage->log.size -= (size_t)(rest - stage->log.data);
    memmove(stage->log.data, rest, stage->log.size);
}

void stage_write_mod(test_stage *stage, const char *mod, const char *file, const char *text) {
    char *folder = vx_format("%s/%s", stage->dirs.mods, mod),
         *conf = vx_format("%s/mod.conf", folder);
    if (!vx_file_exists(conf))
        test_write_file(folder, "mod.conf", "version = 1.0\n");
    test_write_file(folder, file, text);
    free(conf);
    free(folder);
}

void stage_run_script(test_stage *stage, const char *source) {
    char *text = vx_format("import * as vx from 'voxeld'; %s", source);
    stage_write_mod(stage, "demo", "main.js", text);
    free(text);
    stage_restart(stage);
}

test_stage *stage_open_in(const char *user_dir, const char *const *settings) {
    test_stage *stage = VX_NEW(test_stage);
    vx_log_set_sink(keep_line, stage);
    stage->now_ms = 1000;
    stage->config = vx_server_config_create();
    assert_ok(vx_config_set(stage->config, "world.terrain", "base:flat"));
    assert_ok(vx_config_set(stage->config, "world.seed", "1"));
    assert_ok(vx_config_set(stage->config, "server.view_distance", "3"));
    assert_ok(vx_config_set(stage->config, "spawner.enabled", "false"));
    for (; *settings; settings++)
        assert_ok(vx_config_assign(stage->config, *settings));
    assert_ok(vx_dirs_resolve(user_dir, VX_SOURCE_DIR "/config", NULL, &stage->dirs));
    assert_ok(vx_vfs_create(&stage->dirs, &stage->vfs));
    assert_ok(vx_pool_create(0, &stage->pool));
    start_server(stage);
    return stage;
}

test_stage *stage_open_with(const char *const *settings) {
    return stage_open_in(test_scratch_dir(), settings);
}

static void read_message(test_guest *guest, vx_channel channel, vx_bytes message) {
    vx_reader reader = vx_reader_of(message);
    while (vx_reader_left(&reader)) {
        vx_packet packet;
        assert_ok(vx_read_packet(&reader, VX_FROM_SERVER, channel, &packet));
        guest->counts[packet.kind]++;
        guest->bytes[packet.kind] += packet.size;
        guest->latest[packet.kind] = packet;
        if (guest->on_packet)
            guest->on_packet(guest, &packet);
    }
}

static void update_guest(test_guest *guest, uint64_t now_ms) {
    vx_transport_event event;
    while (vx_transport_poll(guest->transport, now_ms, &event)) {
        if (event.kind == VX_TRANSPORT_DISCONNECT) {
            guest->closed = true;
        } else if (event.kind == VX_TRANSPORT_CONNECT && !guest->mute) {
            guest->link =
                vx_link_create(guest->transport, guest->peer, VX_LINK_CLIENT, &guest->keys);
        } else if (guest->link) {
            assert_ok(vx_link_receive(guest->link, event.channel, event.message));
            if (vx_link_handshake_due(guest->link))
                assert_ok(vx_link_handshake(guest->link));
            vx_channel channel;
            vx_bytes message;
            while (vx_link_next(guest->link, &channel, &message))
                read_message(guest, channel, message);
        }
    }
    if (guest->link && !guest->mute && !guest->closed)
        assert_ok(vx_link_flush(guest->link));
    vx_transport_flush(guest->transport, now_ms);
}

static void update_visitors(test_stage *stage) {
    VX_EACH (guest, &stage->guests)
        update_guest(*guest, stage->now_ms);
    VX_EACH (client, &stage->clients)
        vx_client_update(*client, stage->now_ms);
}

void stage_run(test_stage *stage, int steps) {
    for (int i = 0; i < steps; i++) {
        stage->now_ms += VX_STEP_MS;
        update_visitors(stage);
        vx_server_advance(stage->server, (vx_time){stage->now_ms * 1000000,
                                                   (int64_t)stage->now_ms + stage->date_ahead_ms});
    }
}

static void stop_server(test_stage *stage) {
    assert_ok(vx_server_stop(stage->server, "the test is over"));
    update_visitors(stage);
    vx_transport_destroy(stage->transport);
}

void stage_restart(test_stage *stage) {
    stop_server(stage);
    start_server(stage);
}

void stage_close(test_stage *stage) {
    stop_server(stage);
    VX_EACH (guest, &stage->guests) {
        vx_link_destroy((*guest)->link);
        free(*guest);
    }
    VX_EACH (client, &stage->clients)
        vx_client_destroy(*client);
    VX_EACH (transport, &stage->client_transports)
        vx_transport_destroy(*transport);
    vx_array_free(&stage->guests);
    vx_array_free(&stage->clients);
    vx_array_free(&stage->client_transports);
    vx_pool_destroy(stage->pool);
    vx_vfs_release(stage->vfs);
    vx_dirs_free(&stage->dirs);
    vx_config_destroy(stage->config);
    vx_log_set_sink(NULL, NULL);
    vx_writer_free(&stage->log);
    free(stage);
}

vx_block stage_block_named(const test_stage *stage, const char *id) {
    uint16_t number = 0;
    assert_ok(vx_block_types_find(stage->server->worlds->main->types, id, &number));
    return number;
}

vx_block stage_block(const test_stage *stage, vx_ivec3 at) {
    vx_block block = VX_AIR;
    assert_true(vx_world_block(stage->server->worlds->main->world, at, &block));
    return block;
}

void stage_fill(test_stage *stage, vx_ivec3 low, vx_ivec3 high, const char *id) {
    vx_block block = stage_block_named(stage, id);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++)
                assert_ok(vx_world_set_block(stage->server->worlds->main->world, vx_i3(x, y, z),
                                             block, VX_AUTHOR_SERVER));
}

vx_avatar *stage_avatar(const test_stage *stage, const char *name) {
    vx_avatar *avatar = vx_avatar_named(&stage->server->worlds->main->common->avatars, name);
    return avatar && avatar->state == VX_AVATAR_PLAYING && strcmp(avatar->identity.name, name) == 0
               ? avatar
               : NULL;
}

vx_viewer *stage_viewer(const test_stage *stage, const char *name) {
    return vx_viewer_get(stage->server->replication, stage_avatar(stage, name)->id);
}

vx_session *stage_session(const test_stage *stage, const char *name) {
    return vx_session_of(stage->server->sessions, stage_avatar(stage, name)->id);
}

vx_actor *stage_actor(const test_stage *stage, const char *name) {
    const vx_avatar *client = stage_avatar(stage, name);
    VX_ASSERT(client);
    return vx_actor_deref(client->actor);
}

void stage_teleport(test_stage *stage, const char *name, double x, double y, double z) {
    vx_motion motion = {.up = VX_SIDE_POS_Y};
    assert_true(vx_pos_of_metres((double[]){x, y, z}, &motion.position));
    vx_level_warp(vx_game_level(stage->server->worlds->main), stage_actor(stage, name), &motion);
}

static vx_transport *add_transport(test_stage *stage, vx_network_conditions conditions) {
    vx_transport *transport = vx_memory_client_create(stage->transport, conditions);
    vx_array_push(&stage->client_transports, transport);
    return transport;
}

vx_client *stage_player(test_stage *stage, const char *name, vx_network_conditions conditions) {
    return stage_caching_player(stage, name, NULL, conditions);
}

vx_client *stage_caching_player(test_stage *stage, const char *name, const char *user_dir,
                                vx_network_conditions conditions) {
    vx_client_def def = vx_client_def_default();
    def.user_dir = user_dir;
    def.cache = user_dir;
    def.name = name;
    def.transport = add_transport(stage, conditions);
    vx_client *client = NULL;
    assert_ok((vx_err)vx_client_create(&def, stage->now_ms, &client));
    vx_array_push(&stage->clients, client);
    stage_until(stage, vx_client_phase_of(client) == VX_CLIENT_PLAYING);
    return client;
}

test_guest *guest_connect(test_stage *stage, const vx_keypair *keys) {
    test_guest *guest = VX_NEW(test_guest);
    if (keys)
        guest->keys = *keys;
    else
        vx_keypair_generate(&guest->keys);
    guest->transport = add_transport(stage, (vx_network_conditions){0});
    assert_ok(vx_transport_connect(guest->transport, (vx_address){0}, stage->now_ms, &guest->peer));
    vx_array_push(&stage->guests, guest);
    return guest;
}

vx_writer *guest_outbox(test_guest *guest, vx_channel channel) {
    return vx_link_outbox(guest->link, channel);
}

test_guest *guest_login(test_stage *stage, const vx_keypair *keys, const char *name) {
    test_guest *guest = guest_connect(stage, keys);
    stage_until(stage, guest->link);
    vx_login_packet login = {0};
    vx_text_copy(login.name, sizeof login.name, name);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
    stage_until(stage, guest->counts[VX_PACKET_JOIN] || guest->counts[VX_PACKET_GOODBYE]);
    return guest;
}

static const vx_verdict_packet *await_verdict(test_stage *stage, const test_guest *guest) {
    const vx_verdict_packet *verdict = &guest->latest[VX_PACKET_VERDICT].verdict;
    stage_until(stage, verdict->request == guest->requests);
    return verdict;
}

const vx_verdict_packet *guest_place(test_stage *stage, test_guest *guest, vx_ivec3 at,
                                     vx_block block) {
    vx_write_place(guest_outbox(guest, VX_CHANNEL_MAIN),
                   &(vx_place_packet){++guest->requests, at, block});
    return await_verdict(stage, guest);
}

const vx_verdict_packet *guest_remove(test_stage *stage, test_guest *guest, vx_ivec3 at) {
    vx_write_remove(guest_outbox(guest, VX_CHANNEL_MAIN),
                    &(vx_remove_packet){++guest->requests, at});
    return await_verdict(stage, guest);
}

void guest_expect_goodbye(test_stage *stage, const test_guest *guest, const char *cause,
                          const char *words) {
    stage_until(stage, guest->closed);
    assert_string_equal(guest->latest[VX_PACKET_GOODBYE].goodbye.cause, cause);
    assert_contains(guest->latest[VX_PACKET_GOODBYE].goodbye.reason, words);
}
