/* Commands that watch and save the server. */
#include <uv.h>

#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/admin/totals.h"
#include "server/backup/last_backup.h"
#include "server/cluster/accounts/sharing.h"
#include "server/cluster/lifecycle.h"
#include "server/command/rows.h"
#include "server/game/saving.h"
#include "server/scripts/scripts.h"
#include "world/storage/problems.h"

static void put_count(json_t *object, const char *name, uint64_t count) {
    json_object_set_new(object, name, json_integer((json_int_t)count));
}

static void put_text(json_t *object, const char *name, const char *text) {
    json_object_set_new(object, name, json_string(text));
}

static void put_game(json_t *status, const vx_game *game) {
    put_text(status, "version", VX_VERSION);
    put_text(status, "motd", game->settings->motd);
    put_text(status, "terrain", vx_save_settings_of(game->save)->terrain.text);
    put_text(status, "game", vx_game_state_name(game->engine->state));
    put_count(status, "tick", vx_game_tick(game));
    put_count(status, "uptime_ms", (game->stats->advanced_ns - game->stats->started_ns) / 1000000);
    put_count(status, "steps_skipped", game->stats->pacer.frames_skipped);
    put_count(status, "degradation", game->stats->overload.level);
    put_count(status, "players", game->common->avatars.present);
    put_count(status, "max_players", (uint64_t)*game->settings->max_players);
}

static void put_worlds(json_t *status, const vx_call *call) {
    vx_totals totals = {0};
    if (call->names_world)
        vx_totals_add(&totals, call->game);
    else
        totals = vx_totals_of_server(call->game->common);
    put_count(status, "worlds", call->commands->worlds->by_name.count);
    put_count(status, "worlds_loaded", call->game->common->games.count);
    put_count(status, "actors", totals.actors);
    put_count(status, "chunks_loaded", totals.chunks);
    put_count(status, "chunks_waiting", totals.loader.waiting);
    put_count(status, "chunks_generated", totals.loader.generated);
    put_count(status, "chunks_damaged", totals.loader.damaged);
    put_count(status, "creatures_spawned", totals.creatures_spawned);
    put_count(status, "light_chunks", totals.light_chunks);
    put_count(status, "light_computed", totals.light_computed);
    put_text(status, "vector_path", vx_vector_path());
}

static void put_health(json_t *status, const vx_game *game) {
    const vx_store_status *disk = &game->common->saving.status;
    vx_problems *problems = vx_store_problems(vx_game_store(game));
    const vx_problem_summary damage = vx_problems_summary(problems, VX_PROBLEM_DAMAGE);
    const vx_problem_summary guards = vx_problems_summary(problems, VX_PROBLEM_GUARD);
    put_text(status, "storage",
             disk->failing  ? "failing"
             : disk->full   ? "behind"
             : damage.count ? "damaged"
                            : "ok");
    put_count(status, "storage_queued_bytes", disk->queued_bytes);
    if (disk->failing) {
        char cause[VX_ERROR_MESSAGE_SIZE];
        put_text(status, "storage_error", vx_text_escape(cause, sizeof cause, disk->message));
    }
    put_count(status, "damage_checks", vx_problems_checks(problems));
    put_count(status, "damage_found", damage.count);
    if (damage.count)
        put_text(status, "damage", damage.first);
    int64_t age_s;
    const bool backed_up =
        vx_last_backup_age(game->stats->backup_unix_ms, game->now->unix_ms, &age_s);
    json_object_set_new(status, "backup_age_seconds",
                        backed_up ? json_integer(age_s) : json_null());
    put_count(status, "guards_failed", guards.count);
    if (guards.count)
        put_text(status, "guard_error", guards.first);
}

/* Their names, with spaces between. */
static void put_throttled(json_t *status, const vx_scripts *scripts) {
    char *names = NULL;
    VX_EACH (mod, &scripts->mods) {
        if (!mod->script || !mod->script->share.throttled)
            continue;
        char *longer = vx_format("%s%s%s", names ? names : "", names ? " " : "", mod->name);
        free(names);
        names = longer;
    }
    if (names)
        put_text(status, "mods_throttled", names);
    free(names);
}

static void put_network(json_t *status, vx_sessions *sessions) {
    const vx_transport *transport = vx_sessions_transport(sessions);
    char address[VX_ADDRESS_TEXT_SIZE], key[VX_KEY_TEXT_SIZE];
    put_text(status, "address", vx_address_text(transport->address, address));
    put_text(status, "key", vx_public_key_text(vx_sessions_server_key(sessions), key));
    put_count(status, "connections", vx_sessions_count(sessions));
    put_count(status, "bytes_sent", transport->counts.bytes_sent);
    put_count(status, "bytes_received", transport->counts.bytes_received);
}

static void put_cluster(json_t *status, const vx_cluster *cluster) {
    const vx_cluster_figures figures = vx_cluster_figures_of(cluster);
    put_text(status, "cluster", vx_cluster_state_name(cluster));
    put_text(status, "cluster_name", cluster->self.name);
    if (!vx_cluster_is_up(cluster))
        put_text(status, "cluster_error", cluster->problem);
    if (cluster->restores)
        put_text(status, "cluster_restored", vx_cluster_restore_text(cluster->restores));
    put_text(status, "cluster_accounts", vx_sharing_word(cluster->accounts));
    put_count(status, "cluster_members_up", figures.members_up);
    put_count(status, "cluster_outbox", figures.outbox);
}

vx_err vx_command_status(vx_call *call, vx_sessions *sessions, vx_scripts *scripts) {
    json_t *status = json_object();
    put_game(status, call->game);
    put_worlds(status, call);
    put_health(status, call->game);
    put_throttled(status, scripts);
    put_network(status, sessions);
    if (call->commands->cluster)
        put_cluster(status, call->commands->cluster);
    size_t resident;
    if (uv_resident_set_memory(&resident) == 0)
        put_count(status, "memory_bytes", resident);
    vx_call_say_fields(call, status);
    return vx_call_answer(call, status);
}

typedef struct player_row {
    char name[VX_MAX_NAME + 1], world[VX_WORLD_NAME_SIZE];
    vx_motion motion;
    vx_actor_id actor;
    vx_public_key key;
    vx_address address;
    int ping_ms;
} player_row;

static void gather_players(vx_call *call, vx_sessions *sessions) {
    VX_EACH (each, &call->game->common->avatars.all) {
        const vx_avatar *avatar = *each;
        if (avatar->state != VX_AVATAR_PLAYING || (call->names_world && avatar->game != call->game))
            continue;
        const vx_actor *actor = vx_actor_deref(avatar->actor);
        player_row row = {.motion = actor ? actor->motion : avatar->record.motion,
                          .actor = avatar->record.actor,
                          .key = avatar->identity.key,
                          .address = avatar->identity.address,
                          .ping_ms = (int)vx_sessions_status(sessions, avatar).round_trip_ms};
        vx_text_copy(row.name, sizeof row.name, avatar->identity.name);
        vx_text_copy(row.world, sizeof row.world, avatar->game->record->name);
        vx_call_add_row(call, &row);
    }
}

static json_t *describe_player(vx_call *call, const void *each) {
    const player_row *row = each;
    double at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = vx_pos_metres(row->motion.position, axis);
    char address[VX_ADDRESS_TEXT_SIZE], key[VX_KEY_TEXT_SIZE];
    vx_address_text(row->address, address);
    const bool elsewhere = strcmp(row->world, VX_MAIN_WORLD) != 0;
    vx_call_say(call, "%-16s at %.2f %.2f %.2f%s%s from %s, %d ms", row->name, at[0], at[1], at[2],
                elsewhere ? " in " : "", elsewhere ? row->world : "", address, row->ping_ms);
    return json_pack("{ss ss s[fff] sb sI ss ss si}", "name", row->name, "world", row->world,
                     "position", at[0], at[1], at[2], "grounded", row->motion.grounded, "actor",
                     (json_int_t)row->actor, "key", vx_public_key_text(&row->key, key), "address",
                     address, "ping_ms", row->ping_ms);
}

vx_err vx_command_players(vx_call *call, vx_sessions *sessions) {
    static const vx_rows_def rows = {
        .row_size = sizeof(player_row), .describe = describe_player, .effort = 14000};
    if (vx_call_begin_rows(call, &rows))
        gather_players(call, sessions);
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_save(vx_call *call) {
    uint64_t *ticket = vx_call_memory(call, sizeof *ticket);
    if (!*ticket)
        *ticket = vx_saving_ask(call->game->common);
    if (vx_saving_check(call->game->common, *ticket))
        return vx_call_wait_for_disk(call);
    vx_call_say(call, "saved");
    return vx_call_answer(call, json_pack("{sb}", "saved", true));
}
