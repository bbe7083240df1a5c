/* Every label's value is the server's own word or the name of a mod or a world, so none needs
 * escaping. */
#include "server/admin/metrics.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <uv.h>

#include "core/number.h"
#include "server/admin/metric_table.h"
#include "server/admin/totals.h"
#include "server/backup/last_backup.h"
#include "server/cluster/lifecycle.h"
#include "server/game/game.h"
#include "server/scripts/runtime/runtime.h"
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

#define METRIC_CODE(code, name, type, labels, help) code,
typedef enum metric { VX_METRICS(METRIC_CODE) } metric;

#define METRIC_ROW(code, name, type, labels, help) {name, type, help},
static const struct { const char *name, *type, *help; } metrics[] = {VX_METRICS(METRIC_ROW)};

/* Returns the metric's name. */
static const char *describe(vx_writer *out, metric which) {
    const char *name = metrics[which].name;
    print(out, "# HELP %s %s.\n# TYPE %s %s\n", name, metrics[which].help, name,
          metrics[which].type);
    return name;
}

static void single(vx_writer *out, metric which, double value) {
    const char *name = describe(out, which);
    print(out, "%s %s\n", name, VX_NUMBER(value));
}

static void histogram(vx_writer *out, metric which, const vx_histogram *of) {
    static const uint32_t bounds[] = {VX_HISTOGRAM_BOUNDS};
    const char *name = describe(out, which);
    uint64_t so_far = 0;
    for (size_t i = 0; i < VX_COUNT(bounds); i++) {
        so_far += of->buckets[i];
        print(out, "%s_bucket{le=\"%s\"} %" PRIu64 "\n", name, VX_NUMBER(bounds[i] / 1e6), so_far);
    }
    print(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.6f\n%s_count %" PRIu64 "\n", name,
          of->count, name, (double)of->sum_us / 1e6, name, of->count);
}

static void write_steps(const vx_stats *stats, vx_writer *out) {
    histogram(out, STEP_SECONDS, &stats->timing.step_times);
    single(out, STEPS_SKIPPED, (double)stats->pacer.frames_skipped);
    single(out, DEGRADATION, stats->overload.level);
    single(out, STEPS_DEGRADED, (double)stats->overload.steps_degraded);
    describe(out, PHASE_SECONDS);
    for (size_t i = 0; i < VX_PHASE_COUNT; i++)
        print(out, "voxeld_phase_seconds_total{phase=\"%s\"} %.6f\n", vx_phase_names[i],
              (double)stats->timing.phase_ns[i] / 1e9);
}

static void write_mods(vx_scripts *scripts, vx_writer *out) {
    static const metric families[] = {
        MOD_RUNNING,  MOD_SECONDS,   MOD_MEMORY_BYTES,  MOD_FAILURES,
        MOD_RESTARTS, MOD_THROTTLED, MOD_STEPS_SKIPPED,
    };
    for (size_t i = 0; i < VX_COUNT(families); i++) {
        const char *name = describe(out, families[i]);
        VX_EACH (mod, &scripts->mods) {
            const vx_script *script = mod->script ? mod->script : &(const vx_script){0};
            const double values[VX_COUNT(families)] = {
                mod->script != NULL,          (double)script->total_ns / 1e9,
                (double)script->memory_used,  (double)script->failures,
                (double)script->restarts,     script->share.throttled,
                (double)script->share.skipped};
            print(out, "%s{mod=\"%s\"} %s\n", name, mod->name, VX_NUMBER(values[i]));
        }
    }
}

static void write_players(const vx_game *game, vx_sessions *sessions, vx_writer *out) {
    double loss = 0, worst_loss = 0, round_trip_ms = 0, queued = 0;
    VX_EACH (avatar, &game->common->avatars.all) {
        const vx_peer_status peer = vx_sessions_status(sessions, *avatar);
        loss += peer.loss;
        worst_loss = VX_MAX(worst_loss, peer.loss);
        round_trip_ms += peer.round_trip_ms;
        queued += (double)peer.queued;
    }
    const double players = (double)game->common->avatars.present, share = 1 / VX_MAX(players, 1);
    single(out, PLAYERS, players);
    single(out, MAX_PLAYERS, (double)*game->settings->max_players);
    single(out, CONNECTIONS, (double)vx_sessions_count(sessions));
    single(out, LOSS_RATIO, loss * share);
    single(out, WORST_LOSS_RATIO, worst_loss);
    single(out, ROUND_TRIP_SECONDS, round_trip_ms * share / 1000);
    single(out, SEND_QUEUE_BYTES, queued);
}

static void write_traffic(const vx_stats *stats, vx_sessions *sessions, vx_writer *out) {
    const vx_transport_counts *counts = &vx_sessions_transport(sessions)->counts;
    single(out, SENT_BYTES, (double)counts->bytes_sent);
    single(out, RECEIVED_BYTES, (double)counts->bytes_received);
    single(out, SENT_DATAGRAMS, (double)counts->datagrams_sent);
    single(out, RECEIVED_DATAGRAMS, (double)counts->datagrams_received);
    single(out, SOCKET_ERRORS, (double)counts->socket_errors);
    describe(out, REFUSALS);
    static const char format[] = "voxeld_refusals_total{what=\"%s\",cause=\"%s\"} %" PRIu64 "\n";
    print(out, format, "datagram", "junk", counts->discarded);
    print(out, format, "connection", "refused", counts->refused);
    print(out, format, "connection", "half_open", counts->half_open);
    VX_EACH (refusal, &stats->refusals)
        print(out, format, refusal->what, refusal->cause, refusal->count);
}

/* Temporary worlds count as one, or their names would make new series without end. */
static void write_by_world(const vx_common *common, metric which, size_t member, vx_writer *out) {
    static const char format[] = "%s{world=\"%s\"} %zu\n";
    const char *name = describe(out, which);
    size_t passing = 0;
    VX_EACH (game, &common->games) {
        const vx_world_record *record = (*game)->record;
        vx_totals totals = {0};
        vx_totals_add(&totals, *game);
        size_t value;
        memcpy(&value, (const char *)&totals + member, sizeof value);
        if (record->temporary || record->stage != VX_WORLD_READY)
            passing += value;
        else
            print(out, format, name, record->name, value);
    }
    print(out, format, name, "(temporary)", passing);
}

static void write_worlds(const vx_worlds *worlds, vx_writer *out) {
    const vx_common *common = &worlds->common;
    single(out, WORLDS, (double)worlds->by_name.count);
    single(out, WORLDS_LOADED, (double)common->games.count);
    write_by_world(common, WORLD_PLAYERS, offsetof(vx_totals, players), out);
    write_by_world(common, WORLD_ACTORS, offsetof(vx_totals, actors), out);
    write_by_world(common, WORLD_CHUNKS, offsetof(vx_totals, chunks), out);
}

static void write_storage(const vx_game *game, vx_writer *out) {
    const vx_totals totals = vx_totals_of_server(game->common);
    const vx_loader_stats chunks = totals.loader;
    single(out, ACTORS, (double)totals.actors);
    single(out, CHUNKS_LOADED, (double)totals.chunks);
    single(out, CHUNKS_WAITING, (double)chunks.waiting);
    single(out, CHUNKS_UNSAVED, (double)chunks.unsaved);
    single(out, CHUNKS_DAMAGED, (double)chunks.damaged);
    single(out, CHUNKS_GENERATED, (double)chunks.generated);
    single(out, CHUNKS_READ, (double)chunks.read);
    single(out, POOL_TASKS, (double)vx_pool_unfinished(game->pool));

    const vx_store_status *disk = &game->common->saving.status;
    histogram(out, COMMIT_DELAY_SECONDS, &game->common->saving.commit_delays);
    single(out, STORAGE_QUEUE_BYTES, (double)disk->queued_bytes);
    single(out, STORAGE_FAILING, disk->failing);
    single(out, STORAGE_BEHIND, disk->full);
    vx_problems *problems = vx_store_problems(vx_game_store(game));
    single(out, STORAGE_DAMAGED, (double)vx_problems_summary(problems, VX_PROBLEM_DAMAGE).count);
    single(out, GUARDS_FAILED, (double)vx_problems_summary(problems, VX_PROBLEM_GUARD).count);
}

static void write_backup_age(const vx_game *game, vx_writer *out) {
    describe(out, BACKUP_AGE_SECONDS);
    int64_t age_s;
    if (vx_last_backup_age(game->stats->backup_unix_ms, game->now->unix_ms, &age_s))
        print(out, "voxeld_backup_age_seconds %" PRId64 "\n", age_s);
    else
        print(out, "voxeld_backup_age_seconds +Inf\n");
}

static void write_cluster(const vx_cluster *cluster, vx_writer *out) {
    const vx_cluster_figures figures = vx_cluster_figures_of(cluster);
    single(out, CLUSTER_UP, vx_cluster_is_up(cluster));
    single(out, CLUSTER_RESTORED, cluster->restores != 0);
    single(out, CLUSTER_MEMBERS_UP, (double)figures.members_up);
    single(out, CLUSTER_OUTBOX, (double)figures.outbox);
    single(out, CLUSTER_SET_ASIDE, (double)figures.set_aside);
    single(out, CLUSTER_WAIT_SECONDS, (double)figures.oldest_request_ms / 1000);
    histogram(out, CLUSTER_REQUEST_SECONDS, figures.delays);
    single(out, CLUSTER_FAILURES, (double)figures.failures);
    single(out, CLUSTER_LOSSES, (double)figures.losses);
}

static void write_process(const vx_stats *stats, vx_writer *out) {
    describe(out, BUILD_INFO);
    print(out, "voxeld_build_info{version=\"" VX_VERSION "\"} 1\n");
    single(out, UPTIME_SECONDS, (double)(stats->advanced_ns - stats->started_ns) / 1e9);
    single(out, PROCESS_CPU_SECONDS, (double)clock() / CLOCKS_PER_SEC);
    const struct mallinfo2 heap = mallinfo2();
    single(out, HEAP_BYTES, (double)(heap.uordblks + heap.hblkhd));
    size_t resident;
    if (uv_resident_set_memory(&resident) == 0)
        single(out, PROCESS_RESIDENT_MEMORY_BYTES, (double)resident);
}

void vx_metrics_write(const vx_worlds *worlds, vx_sessions *sessions, vx_scripts *scripts,
                      vx_writer *out) {
    const vx_game *game = worlds->main;
    write_steps(game->stats, out);
    write_mods(scripts, out);
    write_players(game, sessions, out);
    write_traffic(game->stats, sessions, out);
    write_worlds(worlds, out);
    write_storage(game, out);
    write_backup_age(game, out);
    if (scripts->cluster)
        write_cluster(scripts->cluster, out);
    write_process(game->stats, out);
}
