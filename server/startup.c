/* Builds the parts, and takes them down. */
#include "proto/enet_transport.h"
#include "server/accounts/server_key.h"
#include "server/admin/commands/table.h"
#include "server/admin/digest.h"
#include "server/admin/monitor.h"
#include "server/admin/recording.h"
#include "server/assets/mod_settings.h"
#include "server/cluster/custody.h"
#include "server/cluster/lifecycle.h"
#include "server/cluster/messages.h"
#include "server/cluster/shared.h"
#include "server/cluster/whereabouts.h"
#include "server/editor/editor.h"
#include "server/game/lifecycle.h"
#include "server/game/opening.h"
#include "server/map/live.h"
#include "server/modules/modules.h"
#include "server/parts.h"
#include "server/scripts/scripts.h"
#include "server/server.h"
#include "server/sessions/moderation.h"
#include "server/sessions/sessions.h"
#include "server/transfers/transfers.h"
#include "server/worlds/lifecycle.h"
#include "server/worlds/portals.h"

#include <sodium.h>

#define NEW_PART(type, ...) vx_copy(&(type){__VA_ARGS__}, sizeof(type))

static void tell(void *server, const vx_avatar *avatar, const char *text) {
    vx_sessions_tell(((vx_server *)server)->sessions, avatar, text);
}

static vx_err transfer(void *server, const vx_avatar *avatar, const char *to, const char *world) {
    return vx_transfer_begin(((vx_server *)server)->cluster, &avatar->identity.key,
                             &(vx_transfer_def){to, world, VX_TRANSFER_EXPLAINED}, NULL);
}

static void let_go(void *sessions, const vx_avatar *avatar, const char *server) {
    vx_sessions_let_go(sessions, avatar, server);
}

/* Each calls vx_cluster_add_part(). Their hooks run in this order. */
static void create_cluster_parts(vx_server *server) {
    /* Accounts. */
    const vx_account_effects effects = vx_sessions_account_effects(server->sessions);
    vx_shared_accounts_add(server->cluster, &effects);

    /* Presence and belongings. */
    vx_custody_create(server->cluster, let_go, server->sessions);

    /* Transfers. */
    vx_transfers_create(server->cluster, server->sessions);

    /* Chat and mods. */
    vx_messages_add(server->cluster, vx_sessions_relay_chat, server->sessions);
    vx_whereabouts_add(server->cluster);
    vx_shared_add(server->cluster);
}

/* Joins the parts, none of which has done anything yet. */
static void create_parts(vx_server *server, const vx_server_def *def) {
    server->stats = VX_NEW(vx_stats);
    server->assets = NEW_PART(vx_assets, .dirs = def->dirs, .vfs = def->vfs, .pool = def->pool);
    server->accounts = NEW_PART(vx_accounts, .settings = &server->settings, .tape = server->tape,
                                .now = &server->now, .players_are_admins = def->players_are_admins);
    vx_worlds *worlds = server->worlds =
        vx_worlds_create(&(vx_common){.settings = &server->settings,
                                      .tape = server->tape,
                                      .now = &server->now,
                                      .pool = def->pool,
                                      .team = server->team,
                                      .stats = server->stats,
                                      .assets = server->assets,
                                      .accounts = server->accounts});
    server->cluster = vx_cluster_create(worlds);
    server->network = vx_network_create(
        &(vx_network_def){def->transport, &server->keys, server->team,
                          vx_tape_replays(server->tape), def->wake, def->source.host});
    server->ui = vx_ui_create(&worlds->common);
    server->replication =
        NEW_PART(vx_replication, .worlds = worlds, .ui = server->ui, .network = server->network);
    server->editor = NEW_PART(vx_editor, .worlds = worlds);
    server->map = NEW_PART(vx_live_map, .worlds = worlds);
    server->commands = NEW_PART(vx_commands, .worlds = worlds, .cluster = server->cluster);
    server->sessions = vx_sessions_create(&(vx_sessions_def){
        server->network, &server->keys, worlds, server->replication, server->commands});
    server->portals = vx_portals_create(worlds, (vx_portal_host){tell, transfer, server});
    server->scripts = NEW_PART(vx_scripts, .worlds = worlds, .ui = server->ui,
                               .editor = server->editor, .commands = server->commands,
                               .sessions = server->sessions, .cluster = server->cluster);
    server->stats->monitor = vx_monitor_create(server->scripts);
    server->modules = NEW_PART(vx_modules, .worlds = worlds);
    server->digest = NEW_PART(vx_digest, .worlds = worlds, .sessions = server->sessions);
    server->built_ins = vx_built_ins_add(
        server->commands, &(vx_command_parts){server->editor, server->replication, server->sessions,
                                              server->scripts, server->modules, server->map});
    if (server->cluster)
        create_cluster_parts(server);
}

static vx_err open_world(vx_server *server, const vx_server_def *def) {
    char *directory = vx_format("%s/world", def->dirs->user);
    const vx_err err = vx_common_open(
        &server->worlds->common, &(vx_storage_def){directory, def->disk, def->threadless_storage});
    free(directory);
    return err;
}

/* A recording holds no key, so a replay makes one. */
static vx_err load_key(vx_server *server, const char *user_dir) {
    return vx_save_is_new(server->worlds->common.save) || vx_tape_replays(server->tape)
               ? vx_server_key_load_or_create(user_dir, &server->keys)
               : vx_server_key_load(user_dir, &server->keys);
}

static vx_err load_parts(vx_server *server, const vx_server_def *def) {
    vx_worlds *worlds = server->worlds;
    VX_TRY(vx_assets_load(server->assets));
    VX_TRY(vx_mods_check_settings(&server->assets->mods.all, def->config));
    VX_TRY(open_world(server, def));
    VX_TRY(vx_recording_begin(server->recording, vx_common_store(&worlds->common)));
    VX_TRY(load_key(server, def->dirs->user));
    VX_TRY(vx_accounts_load(server->accounts, worlds->common.save));
    if (!server->cluster)
        vx_shared_accounts_note_alone(server->accounts->store);
    VX_TRY(vx_worlds_load(worlds));
    VX_TRY(vx_cluster_load(
        server->cluster, &(vx_cluster_def){def->dirs->user, &server->keys.public_key,
                                           def->transport->address, def->wake, def->source.host}));
    VX_TRY(vx_editor_load(server->editor));
    VX_TRY(vx_modules_start(server->modules));
    VX_TRY(vx_game_load_classes(worlds->main));
    VX_TRY(vx_scripts_start(server->scripts));
    vx_worlds_start(worlds);
    VX_TRY(vx_assets_scan(server->assets));
    return vx_network_start(server->network);
}

static vx_err start_tape(vx_server *server, const vx_server_def *def) {
    server->tape = def->tape;
    if (!def->record_path)
        return VX_OK;
    const vx_start_entry start = {.release = VX_VERSION,
                                  .unix_ms = def->unix_ms,
                                  .peer_slots = def->transport->peer_slots,
                                  .players_are_admins = def->players_are_admins,
                                  .reloads_settings = def->source.path};
    server->recording = vx_recording_create(def->record_path, &server->settings, &start);
    server->tape = server->recording->tape;
    return vx_recording_note_files(server->recording, def->dirs);
}

static vx_err take_down(vx_server *server, bool save) {
    vx_cluster_destroy_parts(server->cluster);
    vx_sessions_destroy(server->sessions);
    vx_network_destroy(server->network);
    vx_editor_free(server->editor);
    vx_live_map_free(server->map);
    vx_modules_free(server->modules);
    vx_replication_free(server->replication);
    const vx_err err = vx_worlds_destroy(server->worlds, save);
    vx_cluster_destroy(server->cluster);
    vx_portals_destroy(server->portals);
    vx_ui_destroy(server->ui);
    vx_commands_free(server->commands);
    vx_accounts_free(server->accounts);
    vx_assets_free(server->assets);
    vx_recording_destroy(server->recording, save);
    vx_monitor_destroy(server->stats->monitor);
    vx_team_destroy(server->team);
    vx_array_free(&server->stats->refusals);
    sodium_memzero(&server->keys, sizeof server->keys);
    void *const parts[] = {server->map,      server->built_ins, server->digest, server->modules,
                           server->scripts,  server->commands,  server->editor, server->replication,
                           server->accounts, server->assets,    server->stats};
    for (size_t i = 0; i < VX_COUNT(parts); i++)
        free(parts[i]);
    free(server);
    return err;
}

uint32_t vx_server_shares(unsigned cores) {
    enum { SHARES_PER_CORE = 4 }; /* so that no thread waits long for the last one */
    return VX_CLAMP(cores * SHARES_PER_CORE, VX_ENET_FULL_SHARES, VX_MAX_SHARES);
}

vx_err vx_server_create(const vx_server_def *def, vx_server **created) {
    if (sodium_init() < 0)
        return vx_fail(VX_ERR_IO, "libsodium cannot start");
    VX_TRY(vx_context(vx_vector_path_force(vx_config_string(def->config, "world.vector_path")),
                      "world.vector_path"));
    vx_team *team = NULL;
    if (def->cores > 1) /* besides the loop, and the thread that leads the network */
        VX_TRY(vx_team_create(def->cores - 2, &team));
    vx_server *server = VX_NEW(vx_server);
    server->team = team;
    server->now.unix_ms = def->unix_ms;
    server->settings = vx_settings_bind(def->config, def->source);
    server->pool = def->pool;
    vx_err err = start_tape(server, def);
    create_parts(server, def);
    if (!err)
        err = load_parts(server, def);
    if (err)
        take_down(server, false);
    else
        *created = server;
    return err;
}

vx_err vx_server_stop(vx_server *server, const char *reason) {
    vx_tape_note_entry(server->tape, VX_ENTRY_STOP);
    if (vx_tape_records(server->tape)) /* a replay has checked this already */
        vx_digest_all(server->digest);
    vx_scripts_announce_leaves(server->scripts);
    vx_worlds_end_play(server->worlds);
    vx_scripts_stop(server->scripts);
    vx_cluster_stop(server->cluster);
    (void)vx_worlds_save_now(server->worlds); /* closing tries once more, and reports a failure */
    vx_sessions_report_saved(server->sessions);
    vx_sessions_stop(server->sessions, reason);
    if (vx_custody_stop(server->cluster))
        (void)vx_worlds_save_now(server->worlds);
    vx_cluster_send(server->cluster);
    return take_down(server, true);
}
