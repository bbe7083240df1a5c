#include "fuzz/host.h"

#include "core/text.h"
#include "fuzz/fuzz.h"
#include "fuzz/game.h"
#include "fuzz/scratch.h"
#include "proto/link.h"
#include "proto/memory_transport.h"
#include "server/accounts/server_key.h"
#include "server/command/call.h"
#include "server/game/avatar.h"
#include "server/parts.h"
#include "server/server.h"

enum { PATIENCE_STEPS = 16 };

static const int64_t first_date_ms = INT64_C(1800000000000);

static const char *const settings[] = {
    "world.terrain=base:flat",        "world.seed=1",
    "world.max_actors=100",           "server.view_distance=2",
    "spawner.enabled=false",          "storage.commit_ms=0",
    "players.commands_per_second=60", "scripts.budget_ms=10000",
    "scripts.load_budget_ms=60000",
};

void fuzz_host_wipe(void) {
    vx_file_remove_tree(fuzz_path(FUZZ_USER_DIR));
}

static void release(fuzz_host *host) {
    for (size_t i = 0; i < VX_COUNT(host->guests); i++)
        fuzz_wire_close(&host->guests[i]);
    vx_transport_destroy(host->transport);
    vx_pool_destroy(host->pool);
    vx_vfs_release(host->vfs);
    vx_dirs_free(&host->dirs);
    vx_config_destroy(host->config);
}

vx_err fuzz_host_start(fuzz_host *host) {
    host->config = vx_server_config_create();
    for (size_t i = 0; i < VX_COUNT(settings); i++)
        FUZZ_OK(vx_config_assign(host->config, settings[i]));
    if (host->setting)
        FUZZ_OK(vx_config_assign(host->config, host->setting));
    FUZZ_OK(vx_dirs_resolve(fuzz_path(FUZZ_USER_DIR), VX_SOURCE_DIR "/" FUZZ_DATA,
                            VX_SOURCE_DIR "/" FUZZ_DATA "/mods", &host->dirs));
    FUZZ_OK(vx_vfs_create(&host->dirs, &host->vfs));
    /* A made-up world comes without one. */
    FUZZ_OK(vx_server_key_load_or_create(host->dirs.user, &(vx_keypair){0}));
    FUZZ_OK(vx_pool_create(0, &host->pool));
    host->transport = vx_memory_server_create(8, 1);
    for (size_t i = 0; i < VX_COUNT(host->guests); i++)
        host->guests[i].keys = fuzz_keys((uint8_t)i);
    const vx_err err =
        vx_server_create(&(vx_server_def){.config = host->config,
                                          .dirs = &host->dirs,
                                          .vfs = host->vfs,
                                          .pool = host->pool,
                                          .transport = host->transport,
                                          .unix_ms = first_date_ms + (int64_t)host->now_ms,
                                          .players_are_admins = host->players_are_admins,
                                          .threadless_storage = true,
                                          .record_path = host->record_path},
                         &host->server);
    if (err)
        release(host);
    return err;
}

void fuzz_host_stop(fuzz_host *host) {
    FUZZ_OK(vx_server_stop(host->server, "the input has ended"));
    release(host);
}

void fuzz_host_run(fuzz_host *host, int steps) {
    for (int step = 0; step < steps; step++) {
        host->now_ms += VX_STEP_MS;
        for (size_t i = 0; i < VX_COUNT(host->guests); i++)
            fuzz_wire_update(&host->guests[i], host->now_ms);
        vx_server_advance(host->server,
                          (vx_time){host->now_ms * 1000000, first_date_ms + (int64_t)host->now_ms});
    }
}

void fuzz_host_dial(fuzz_host *host, size_t guest) {
    fuzz_wire_dial(&host->guests[guest], host->transport, host->now_ms);
    for (int step = 0; step < 2 && !host->guests[guest].link; step++)
        fuzz_host_run(host, 1);
}

static bool is_playing(const fuzz_host *host, const fuzz_wire *guest) {
    const vx_avatar *avatar =
        vx_avatar_with_key(&host->server->worlds->main->common->avatars, &guest->keys.public_key);
    return avatar && avatar->state == VX_AVATAR_PLAYING;
}

bool fuzz_host_join(fuzz_host *host, size_t guest) {
    fuzz_wire *wire = &host->guests[guest];
    fuzz_host_dial(host, guest);
    vx_login_packet login = {.features = VX_FEATURE_UI | VX_FEATURE_BLOCKS | VX_FEATURE_PREDICTION |
                                         VX_FEATURE_ANIMATION | VX_FEATURE_BATCHES};
    vx_text_copy(login.name, sizeof login.name, guest ? "Bob" : "Ann");
    if (wire->link)
        vx_write_login(vx_link_outbox(wire->link, VX_CHANNEL_MAIN), &login);
    for (int step = 0; step < PATIENCE_STEPS && wire->link && !is_playing(host, wire); step++)
        fuzz_host_run(host, 1);
    return is_playing(host, wire);
}

static vx_err outcome_of(const vx_call_result *result) {
    char *text = fuzz_text_of(vx_writer_bytes(&result->text));
    vx_error_set("%s", text);
    VX_ASSERT(strlen(text) == result->text.size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        VX_ASSERT(vx_text_is_printable(line));
    free(text);
    json_t *list =
        json_loadb((const char *)result->json_text.data, result->json_text.size, 0, NULL);
    VX_ASSERT(result->stops_server || list || json_dumpb(result->json, NULL, 0, JSON_ENCODE_ANY));
    json_decref(list);
    return result->err;
}

static vx_err call(fuzz_host *host, char *const *words, size_t count) {
    vx_call *made = vx_call_create(host->server->commands, words, count);
    if (count > 1 && strcmp(words[0], "level") == 0)
        vx_call_attach_file(made, fuzz_open((vx_bytes){0}));
    int steps = 0;
    while (!vx_call_advance(made) && ++steps < PATIENCE_STEPS)
        fuzz_host_run(host, 1);
    const vx_err err = steps < PATIENCE_STEPS ? outcome_of(vx_call_result_of(made))
                                              : vx_fail(VX_ERR_TIMEOUT, "it is still waiting");
    vx_call_destroy(made);
    return err;
}

vx_err fuzz_host_command(fuzz_host *host, vx_bytes line) {
    char *text = fuzz_text_of(line), *words[32];
    size_t count;
    vx_err err = vx_text_split(text, words, VX_COUNT(words), &count);
    if (!err)
        err = call(host, words, count);
    free(text);
    return err;
}

void fuzz_host_furnish(fuzz_host *host) {
    static const char *const lines[] = {
        "spawn walker 3 0 3 health.health=4",
        "spawn demo:hen 2 0 1 demo:hen.nest=1,2,3 demo:hen.notes=[1] demo:hen.mother=2",
        "spawn speaker 4 1 4",
        "setblock 2 0 2 stair 5",
        "give Ann stone 120",
        "role create guard builder",
        "role grant guard moderate",
        "role assign Ann guard",
        "area create home 0 0 0 9 9 9 Ann",
        "ban 10.0.0.0/8 7d noise",
        "mute Ann 1s",
        "invite 1d friend",
        "token create bridge builder",
        "sky set light 9 stars 0.5 fade 60",
        "save",
        "fill 5 0 5 6 0 5 core",
    };
    vx_write_client_message(vx_link_outbox(host->guests[0].link, VX_CHANNEL_MAIN),
                            &(vx_client_message_packet){1, "demo:echo", vx_text_bytes("hello")});
    vx_write_remove(vx_link_outbox(host->guests[0].link, VX_CHANNEL_MAIN),
                    &(vx_remove_packet){2, vx_i3(2, -1, 0)});
    for (size_t i = 0; i < VX_COUNT(lines); i++)
        FUZZ_OK(vx_context(fuzz_host_command(host, vx_text_bytes(lines[i])), "%s", lines[i]));
}
