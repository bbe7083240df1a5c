/* The step. startup.c builds the parts. */
#include "server/server.h"
#include "server/admin/digest.h"
#include "server/cluster/lifecycle.h"
#include "server/editor/editor.h"
#include "server/game/arrival.h"
#include "server/game/step.h"
#include "server/map/live.h"
#include "server/parts.h"
#include "server/scripts/scripts.h"
#include "server/sessions/sessions.h"
#include "server/tape/entries.h"
#include "server/transfers/transfers.h"
#include "server/worlds/lifecycle.h"
#include "server/worlds/loading.h"
#include "server/worlds/operations.h"
#include "server/worlds/portals.h"
#include "server/worlds/travel.h"

static void take_input(vx_server *server) {
    vx_scripts_begin_step(server->scripts);
    vx_cluster_step(server->cluster);
    vx_sessions_step(server->sessions);
    vx_portals_step(server->portals);
    vx_transfers_step(server->cluster);
    vx_travel_step(server->worlds);
    VX_EACH (game, &server->worlds->common.games)
        vx_arrival_step(*game);
    vx_sessions_step_digs(server->sessions);
    vx_sessions_run_commands(server->sessions);
    vx_editor_step(server->editor);
}

static void simulate(vx_server *server) {
    vx_games_simulate(&server->worlds->common);
    vx_scripts_review(server->scripts);
    vx_ui_step(server->ui);
}

static void store(vx_server *server) {
    vx_tape_finish_tasks(server->tape, server->pool);
    vx_games_store_step(&server->worlds->common);
    vx_live_map_step(server->map);
    vx_cluster_send(server->cluster);
    vx_sessions_report_saved(server->sessions);
    vx_digest_step(server->digest);
}

static void send_output(vx_server *server) {
    vx_replication_send(server->replication);
    vx_timing_lap(&server->stats->timing, VX_PHASE_REPLICATION);
    vx_sessions_flush(server->sessions);
    vx_timing_lap(&server->stats->timing, VX_PHASE_SEND);
}

static void step(vx_server *server) {
    vx_pacer_take(&server->stats->pacer);
    vx_tape_step(server->tape);
    vx_world_operations_step(server->worlds);
    vx_worlds_load_and_unload(server->worlds);
    vx_games_begin_step(&server->worlds->common);
    take_input(server);
    simulate(server);
    store(server);
    send_output(server);
    vx_resources_soft_purge(server->assets->resources);
    vx_timing_end_step(&server->stats->timing);
    vx_games_end_step(&server->worlds->common);
}

static void receive(vx_server *server, vx_fact entry, vx_time now) {
    vx_tape_note_time(server->tape, entry, server->now, now);
    server->now = now;
    vx_timing_resume(&server->stats->timing);
    vx_sessions_receive(server->sessions);
    vx_timing_lap(&server->stats->timing, VX_PHASE_RECEIVE);
}

void vx_server_receive(vx_server *server, vx_time now) {
    receive(server, VX_ENTRY_RECEIVE, now);
}

uint64_t vx_server_advance(vx_server *server, vx_time now) {
    vx_stats *stats = server->stats;
    receive(server, VX_ENTRY_ADVANCE, now);
    if (!server->clock_started)
        stats->started_ns = stats->advanced_ns = now.ns;
    server->clock_started = true;
    const unsigned steps = vx_pacer_add(&stats->pacer, now.ns - stats->advanced_ns);
    stats->advanced_ns = now.ns;
    for (unsigned i = 0; i < steps; i++)
        step(server);
    /* Without players, a host may be late on purpose. */
    vx_overload_note(&stats->overload, *server->settings.degrade, steps,
                     steps > 1 && server->worlds->main->common->avatars.present);
    const uint64_t due_ns = now.ns + VX_STEP_NS - stats->pacer.owed_ns;
    vx_network_expect_step(server->network, due_ns);
    return due_ns;
}

bool vx_server_is_idle(const vx_server *server) {
    return !vx_sessions_count(server->sessions) && vx_editor_is_idle(server->editor) &&
           !vx_pool_unfinished(server->pool) && vx_worlds_are_idle(server->worlds) &&
           vx_cluster_is_idle(server->cluster);
}
