/* Every label's value is the server's own word or a mod's name, so none needs escaping. */
#include "server/admin/metrics.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <uv.h>

#include "core/number.h"
#include "server/backup/last_backup.h"
#include "server/game/game.h"
#include "server/scripts/runtime.h"
#include "server/scripts/scripts.h"
#include "world/storage/problems.h"

enum { MAX_LINE = 400 };

VX_PRINTF(2) static void print(vx_writer *out, const char *format, ...) {
    char line[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    VX_ASSERT(length >= 0 && length < MAX_LINE);
    vx_write_raw(out, line, (size_t)length);
}

/* By Prometheus's convention, the name tells a counter from a gauge. */
static void describe(vx_writer *out, const char *name, const char *help) {
    const char *last = strrchr(name, '_');
    print(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name,
          strcmp(last, "_total") == 0 ? "counter" : "gauge");
}

static void single(vx_writer *out, const char *name, const char *help, double value) {
    describe(out, name, help);
    print(out, "%s %s\n", name, VX_NUMBER(value));
}

static void histogram(vx_writer *out, const char *name, const char *help, const vx_histogram *of) {
    static const uint32_t bounds[] = {VX_HISTOGRAM_BOUNDS};
    print(out, "# HELP %s %s.\n# TYPE %s histogram\n", name, help, name);
    uint64_t so_far = 0;
    for (size_t i = 0; i < VX_COUNT(bounds); i++) {
        so_far += of->buckets[i];
        print(out, "%s_bucket{le=\"%s\"} %" PRIu64 "\n", name, VX_NUMBER(bounds[i] / 1e6), so_far);
    }
    print(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.6f\n%s_count %" PRIu64 "\n", name,
          of->count, name, (double)of->sum_us / 1e6, name, of->count);
}

static void write_steps(const vx_game *game, vx_writer *out) {
    histogram(out, "voxeld_step_seconds", "Time that a step took", &game->stats->timing.step_times);
    single(out, "voxeld_steps_skipped_total", "Steps dropped because the server was behind",
           (double)game->stats->pacer.frames_skipped);
    single(out, "voxeld_degradation", "0, or how much is spared because the server is behind",
           game->stats->overload.level);
    single(out, "voxeld_steps_degraded_total", "Steps in which something was spared",
           (double)game->stats->overload.steps_degraded);
    describe(out, "voxeld_phase_seconds_total", "Time in each phase of the step");
    for (size_t i = 0; i < VX_PHASE_COUNT; i++)
        print(out, "voxeld_phase_seconds_total{phase=\"%s\"} %.6f\n", vx_phase_names[i],
              (double)game->stats->timing.phase_ns[i] / 1e9);
}

static void write_mods(vx_scripts *scripts, vx_writer *out) {
    static const char *const families[][2] = {
        {"voxeld_mod_running", "1 while a mod's script runs, and 0 once it is switched off"},
        {"voxeld_mod_seconds_total", "Time in a mod's script since it loaded"},
        {"voxeld_mod_memory_bytes", "Memory of a mod's script"},
        {"voxeld_mod_failures_total", "Errors of a mod's script since it loaded"},
        {"voxeld_mod_restarts_total", "Times that a mod's heap was dropped and it was restarted"},
        {"voxeld_mod_throttled", "1 while a mod runs less often, for taking more than its share"},
        {"voxeld_mod_steps_skipped_total", "Steps in which it did not run for that reason"},
    };
    for (size_t i = 0; i < VX_COUNT(families); i++) {
        describe(out, families[i][0], families[i][1]);
        VX_EACH (mod, &scripts->mods) {
            const vx_script *script = mod->script ? mod->script : &(const vx_script){0};
            const double values[VX_COUNT(families)] = {
                mod->script != NULL,          (double)script->total_ns / 1e9,
                (double)script->memory_used,  (double)script->failures,
                (double)script->restarts,     script->share.throttled,
                (double)script->share.skipped};
            print(out, "%s{mod=\"%s\"} %s\n", families[i][0], mod->name, VX_NUMBER(values[i]));
        }
    }
}

static void write_players(const vx_game *game, vx_sessions *sessions, vx_writer *out) {
    double loss = 0, worst_loss = 0, round_trip_ms = 0, queued = 0;
    VX_EACH (avatar, &game->avatars.all) {
        const vx_peer_status peer = vx_sessions_status(sessions, *avatar);
        loss += peer.loss;
        worst_loss = VX_MAX(worst_loss, peer.loss);
        round_trip_ms += peer.round_trip_ms;
        queued += (double)peer.queued;
    }
    const double players = (double)game->avatars.present, share = 1 / VX_MAX(players, 1);
    single(out, "voxeld_players", "Players online", players);
    single(out, "voxeld_max_players", "The setting server.max_players",
           (double)*game->settings->max_players);
    single(out, "voxeld_connections", "Connections, logged in or not",
           (double)vx_sessions_count(sessions));
    single(out, "voxeld_loss_ratio", "Share of reliable messages sent again, the players' mean",
           loss * share);
    single(out, "voxeld_worst_loss_ratio", "The same for the player who has it worst", worst_loss);
    single(out, "voxeld_round_trip_seconds", "The players' mean round trip",
           round_trip_ms * share / 1000);
    single(out, "voxeld_send_queue_bytes", "Data not yet sent to players, or not acknowledged",
           queued);
}

static void write_traffic(const vx_game *game, vx_sessions *sessions, vx_writer *out) {
    const vx_transport_counts *counts = &vx_sessions_transport(sessions)->counts;
    single(out, "voxeld_sent_bytes_total", "UDP payload sent", (double)counts->bytes_sent);
    single(out, "voxeld_received_bytes_total", "UDP payload received",
           (double)counts->bytes_received);
    single(out, "voxeld_sent_datagrams_total", "Datagrams sent", (double)counts->datagrams_sent);
    single(out, "voxeld_received_datagrams_total", "Datagrams received",
           (double)counts->datagrams_received);
    single(out, "voxeld_socket_errors_total",
           "Failed sends, and datagrams that were too large or found the buffer full",
           (double)counts->socket_errors);
    describe(out, "voxeld_refusals_total", "What was turned down, and why");
    static const char format[] = "voxeld_refusals_total{what=\"%s\",cause=\"%s\"} %" PRIu64 "\n";
    print(out, format, "datagram", "junk", counts->discarded);
    print(out, format, "connection", "refused", counts->refused);
    print(out, format, "connection", "half_open", counts->half_open);
    VX_EACH (refusal, &game->stats->refusals)
        print(out, format, refusal->what, refusal->cause, refusal->count);
}

static void write_world(const vx_game *game, vx_writer *out) {
    const vx_loader_stats chunks = vx_loader_stats_of(game->loader);
    single(out, "voxeld_actors", "Actors loaded", (double)vx_game_level(game)->actors.count);
    single(out, "voxeld_chunks_loaded", "Chunks in memory", (double)game->world->chunks.count);
    single(out, "voxeld_chunks_waiting", "Chunks asked for and not loaded yet",
           (double)chunks.waiting);
    single(out, "voxeld_chunks_unsaved", "Chunks whose latest edits are only in the journal",
           (double)chunks.unsaved);
    single(out, "voxeld_chunks_damaged", "Loaded chunks whose record cannot be read",
           (double)chunks.damaged);
    single(out, "voxeld_chunks_generated_total", "Chunks generated", (double)chunks.generated);
    single(out, "voxeld_chunks_read_total", "Chunks read from the disk", (double)chunks.read);
    single(out, "voxeld_pool_tasks", "Tasks that wait for a worker thread or run on one",
           (double)vx_pool_unfinished(game->pool));

    const vx_store_status *disk = &game->saving.status;
    histogram(out, "voxeld_commit_delay_seconds", "From a commit to the step that found it durable",
              &game->saving.commit_delays);
    single(out, "voxeld_storage_queue_bytes", "Data that waits for the disk",
           (double)disk->queued_bytes);
    single(out, "voxeld_storage_failing", "1 while writes to the disk fail", disk->failing);
    single(out, "voxeld_storage_behind", "1 while edits are refused for the disk", disk->full);
    vx_problems *problems = vx_store_problems(vx_game_store(game));
    single(out, "voxeld_storage_damaged", "Damaged records and pages that are known",
           (double)vx_problems_summary(problems, VX_PROBLEM_DAMAGE).count);
    single(out, "voxeld_guards_failed", "Mods that have failed, so that what they guard is refused",
           (double)vx_problems_summary(problems, VX_PROBLEM_GUARD).count);
}

static void write_backup_age(const vx_game *game, vx_writer *out) {
    describe(out, "voxeld_backup_age_seconds", "Age of the last backup without damage, or +Inf");
    int64_t age_s;
    if (vx_last_backup_age(game->stats->backup_unix_ms, game->now->unix_ms, &age_s))
        print(out, "voxeld_backup_age_seconds %" PRId64 "\n", age_s);
    else
        print(out, "voxeld_backup_age_seconds +Inf\n");
}

static void write_process(const vx_game *game, vx_writer *out) {
    describe(out, "voxeld_build_info", "Always 1");
    print(out, "voxeld_build_info{version=\"" VX_VERSION "\"} 1\n");
    single(out, "voxeld_uptime_seconds", "Time since the first step",
           (double)(game->stats->advanced_ns - game->stats->started_ns) / 1e9);
    single(out, "process_cpu_seconds_total", "CPU time of all threads",
           (double)clock() / CLOCKS_PER_SEC);
    const struct mallinfo2 heap = mallinfo2();
    single(out, "voxeld_heap_bytes", "Memory that is allocated. Resident memory follows its peaks",
           (double)(heap.uordblks + heap.hblkhd));
    size_t resident;
    if (uv_resident_set_memory(&resident) == 0)
        single(out, "process_resident_memory_bytes", "Resident memory", (double)resident);
}

void vx_metrics_write(const vx_game *game, vx_sessions *sessions, vx_scripts *scripts,
                      vx_writer *out) {
    write_steps(game, out);
    write_mods(scripts, out);
    write_players(game, sessions, out);
    write_traffic(game, sessions, out);
    write_world(game, out);
    write_backup_age(game, out);
    write_process(game, out);
}
