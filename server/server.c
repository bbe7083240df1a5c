#include "server/server.h"

#include "server/admin/recording.h"
#include "server/scripts/events.h"
#include "server/scripts/world/decorate.h"
#include "server/sessions/intake.h"
#include "server/sessions/login.h"
#include "server/startup.h"
#include "server/state.h"

/* One step is take_input() with the spawner, the engine's simulation, then finish_step(). */

static void take_input(void *host) {
    vx_server *server = host;
    vx_turn_step(server);
    vx_scripts_restart(server);
    vx_events_catch_up(server);
    vx_decoration_step(server);
    vx_clients_step(server);
    vx_player_commands_step(server);
    vx_fills_step(server);
    vx_editor_step(server);
    vx_spawning_step(server);
    vx_timing_lap(&server->timing, VX_PHASE_INPUT);
}

static void note_stage(void *host, vx_stage finished) {
    vx_timing_lap_stage(&((vx_server *)host)->timing, finished);
}

static void run_scripts(void *host) {
    vx_scripts_step(host);
}

static void tend_chunks(vx_server *server) {
    vx_turn_finish_tasks(server);
    vx_replication_follow_players(server);
    vx_loader_step(server->loader, vx_server_tick(server), server->now.unix_ms);
    vx_timing_lap(&server->timing, VX_PHASE_CHUNKS);
    vx_keeper_step(server->keeper);
    vx_saving_step(server);
    vx_timing_lap(&server->timing, VX_PHASE_SAVING);
}

static void send_output(vx_server *server) {
    if (server->clients.players)
        vx_rewind_record(&server->rewind, vx_server_level(server));
    vx_replication_send(server);
    vx_timing_lap(&server->timing, VX_PHASE_REPLICATION);
    vx_transport_flush(server->def.transport, vx_server_ms(server));
    vx_clients_sweep(&server->clients);
    vx_timing_lap(&server->timing, VX_PHASE_SEND);
}

static void finish_step(void *host) {
    vx_server *server = host;
    server->blocks_closed = true;
    vx_scripts_review(server);
    tend_chunks(server);
    vx_digest_step(server);
    send_output(server);
    server->blocks_closed = false;
    vx_resources_soft_purge(server->resources);
    vx_timing_end_step(&server->timing, vx_server_level(server));
}

vx_err vx_server_create(const vx_server_def *def, vx_server **created) {
    vx_server *server = VX_NEW(vx_server);
    server->def = *def;
    server->now.unix_ms = def->unix_ms;
    vx_err err = vx_server_build(server, (vx_engine_def){.host = server,
                                                         .before_frame = take_input,
                                                         .run_scripts = run_scripts,
                                                         .after_stage = note_stage,
                                                         .after_frame = finish_step});
    if (err) {
        vx_server_take_down(server, false);
        return err;
    }
    vx_events_watch_level(server);
    *created = server;
    return VX_OK;
}

static void receive(vx_server *server, vx_fact turn, vx_time now) {
    vx_turn_time(server, turn, now);
    server->now = now;
    vx_timing_resume(&server->timing);
    vx_intake_receive(server);
    vx_timing_lap(&server->timing, VX_PHASE_RECEIVE);
}

void vx_server_receive(vx_server *server, vx_time now) {
    receive(server, VX_TURN_RECEIVE, now);
}

uint64_t vx_server_advance(vx_server *server, vx_time now) {
    receive(server, VX_TURN_ADVANCE, now);
    const unsigned steps =
        vx_engine_advance(server->engine, server->clock_started ? now.ns - server->advanced_ns : 0);
    vx_overload_note(server, steps, steps > 1);
    if (!server->clock_started)
        server->started_ns = now.ns;
    server->clock_started = true;
    server->advanced_ns = now.ns;
    return now.ns + VX_STEP_NS - server->engine->owed_ns;
}

bool vx_server_is_idle(const vx_server *server) {
    return !server->clients.all.count && !server->fills.queue.count &&
           !vx_pool_unfinished(server->def.pool) && !vx_loader_stats_of(server->loader).waiting &&
           !vx_store_changed(vx_save_store(server->save));
}

vx_err vx_server_stop(vx_server *server, const char *reason) {
    vx_turn_stop(server);
    if (vx_tape_records(server->def.tape)) /* a replay has checked this already */
        vx_digest_all(server);
    VX_EACH (client, &server->clients.all) {
        vx_causes_step(&server->scripts.causes); /* no step is held up, so each has the time */
        vx_login_announce_leave(server, *client);
    }
    vx_engine_stop(server->engine);
    vx_scripts_stop(server);
    vx_loader_step(server->loader, vx_server_tick(server), server->now.unix_ms);
    (void)vx_saving_finish(server); /* closing the save tries once more, and reports a failure */
    VX_EACH (client, &server->clients.all)
        vx_connection_end(server, *client, VX_CLOSE_STOPPING, "stopping", "%s", reason);
    vx_transport_flush(server->def.transport, vx_server_ms(server));
    return vx_server_take_down(server, true);
}
