#include "bot/swarm_run.h"

#include <time.h>

#include "bot/report.h"
#include "core/number.h"
#include "core/progress.h"

enum {
    /* A shorter run proves nothing about moving and building. */
    JUDGED_MS = 1000,
    JUDGED_EDITS_MS = 3000,
};

typedef struct outing {
    const vx_swarm_options *options;
    vx_swarm swarm;
    uint64_t join_ms, played_ms;
    vx_client_stats at_start; /* the totals when play began */
} outing;

static void play(outing *run) {
    vx_progress progress = vx_progress_begin(run->options->scenario->name, run->options->play_ms);
    uint64_t began_ms = run->swarm.now_ms;
    run->at_start = vx_swarm_count_up(&run->swarm).total;
    while (run->played_ms < run->options->play_ms && !vx_bot_interrupted() &&
           (run->swarm.turn % 64 || run->swarm.rejoin_ms ||
            vx_swarm_count_from(&run->swarm, VX_CLIENT_CLOSED) < run->swarm.count)) {
        vx_swarm_turn(&run->swarm);
        run->played_ms = run->swarm.now_ms - began_ms;
        vx_progress_update(&progress, run->played_ms);
    }
    vx_progress_end(&progress);
}

static vx_err judge(const outing *run, const vx_swarm_tally *sum) {
    uint32_t count = run->options->count;
    VX_TRY(vx_swarm_check(sum, count));
    if (run->played_ms >= JUDGED_MS && sum->moved < count)
        return vx_fail(VX_ERR_INVALID, "%u of %u bots did not move", count - sum->moved, count);
    if (run->played_ms >= JUDGED_EDITS_MS && run->options->scenario->edits &&
        sum->total.edits_accepted == 0)
        return vx_fail(VX_ERR_REFUSED, "no edit was accepted");
    return VX_OK;
}

static void print_report(const outing *run, const vx_swarm_tally *sum, bool ok) {
    double bot_seconds = VX_MAX((double)run->played_ms, 1) / 1000 * run->options->count;
    json_t *report = json_pack(
        "{sb ss si si si si sf sf sf sf sf sf sf sf}", "ok", ok, "scenario",
        run->options->scenario->name, "count", (int)run->options->count, "joined", (int)sum->joined,
        "connected", (int)sum->connected, "moved", (int)sum->moved, "join_seconds",
        (double)run->join_ms / 1000, "seconds", (double)run->played_ms / 1000, "cpu_seconds",
        (double)clock() / CLOCKS_PER_SEC, "steps_per_bot_s",
        (double)(sum->total.steps - run->at_start.steps) / bot_seconds, "snapshots_per_bot_s",
        (double)(sum->total.snapshots - run->at_start.snapshots) / bot_seconds, "bytes_per_bot_s",
        (double)(sum->total.bytes_received - run->at_start.bytes_received) / bot_seconds,
        "least_distance_moved", sum->least_moved, "farthest_from_start", sum->farthest);
    json_object_update_new(report, vx_report_stats(&sum->total));
    if (run->options->json) {
        vx_bot_print(report);
        return;
    }
    const char *key;
    json_t *value;
    json_object_foreach (report, key, value) {
        char *text = vx_json_format(value, 0);
        printf("%s %s\n", key, text);
        free(text);
    }
    json_decref(report);
}

vx_err vx_swarm_run(const vx_bot_options *options, const vx_swarm_options *swarm_options) {
    outing run = {.options = swarm_options};
    vx_swarm_open(&run.swarm, options, swarm_options->count);
    run.swarm.rejoin_ms = swarm_options->rejoin_ms;
    const uint64_t began_ms = run.swarm.now_ms;
    vx_err err = vx_swarm_join(&run.swarm, swarm_options->count, swarm_options->scenario,
                               swarm_options->join_rate);
    run.join_ms = run.swarm.now_ms - began_ms;
    if (!err) {
        play(&run);
        vx_swarm_tally sum = vx_swarm_count_up(&run.swarm);
        err = judge(&run, &sum);
        print_report(&run, &sum, !err);
    }
    vx_swarm_close(&run.swarm);
    return err;
}
