#include "bot/swarm.h"

#include <poll.h>
#include <time.h>

#include "bot/report.h"
#include "core/progress.h"
#include "world/position.h"

enum {
    /* Few enough that their terrain fits one socket's buffer between two updates. */
    BOTS_PER_HUB = 16,
    /* Hubs take turns within a step, so that the server does not get all inputs in one burst. */
    TURNS = 4,
    TURN_MS = VX_STEP_MS / TURNS,
    LEAVE_MS = 2000,
    /* A shorter run proves nothing about moving and building. */
    JUDGED_MS = 1000,
    JUDGED_EDITS_MS = 3000,
};

typedef struct swarm {
    const vx_bot_options *bots;
    const vx_swarm_options *options;
    vx_crowd crowd;
    vx_member *members;
    vx_client_hub **hubs;
    uint32_t started, hub_count;
    uint64_t turn, now_ms, next_turn_ms;
    uint64_t join_ms, played_ms;
    vx_client_stats at_start; /* the totals when play began */
} swarm;

typedef struct tally {
    uint32_t joined, connected, moved, served;
    double least_moved, farthest;
    const char *first_loss;
    vx_client_stats total;
} tally;

static vx_err start_member(swarm *run) {
    if (run->started % BOTS_PER_HUB == 0) {
        VX_TRY(vx_client_hub_create(BOTS_PER_HUB, &run->hubs[run->hub_count]));
        run->hub_count++;
    }
    vx_member *member = &run->members[run->started];
    *member = (vx_member){.crowd = &run->crowd, .scenario = run->options->scenario};
    member->walker.random.state = vx_mix64(run->bots->seed) + run->started;
    vx_client_def def = vx_client_def_default();
    def.hub = run->hubs[run->hub_count - 1];
    def.on_step = vx_member_step;
    def.user = member;
    char *name = vx_format("%s-%u", run->bots->name, run->started + 1);
    vx_err err = vx_bot_connect(run->bots, name, def, &member->client);
    free(name);
    run->started += !err;
    return err;
}

static void take_turn(swarm *run) {
    uint64_t now_ms = vx_bot_now_ms();
    if (now_ms < run->next_turn_ms)
        poll(NULL, 0, (int)(run->next_turn_ms - now_ms));
    run->next_turn_ms = VX_MAX(run->next_turn_ms + TURN_MS, now_ms);
    for (uint64_t hub = run->turn++ % TURNS; hub < run->hub_count; hub += TURNS)
        vx_client_hub_update(run->hubs[hub], vx_bot_now_ms());
    run->now_ms = vx_bot_now_ms();
}

static uint32_t count_from(const swarm *run, vx_client_phase phase) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < run->started; i++)
        count += vx_client_phase_of(run->members[i].client) >= phase;
    return count;
}

static tally count_up(const swarm *run) {
    tally sum = {0};
    for (uint32_t i = 0; i < run->started; i++) {
        const vx_member *member = &run->members[i];
        vx_client_stats stats = vx_client_get_stats(member->client);
        vx_stats_add(&sum.total, &stats);
        sum.joined += member->steps > 0;
        sum.connected += vx_client_phase_of(member->client) == VX_CLIENT_PLAYING;
        sum.moved += stats.distance_moved >= 0.5;
        sum.served += stats.chunks_received > 0 && stats.snapshots > stats.snapshots_incomplete;
        sum.least_moved = i ? VX_MIN(sum.least_moved, stats.distance_moved) : stats.distance_moved;
        vx_client_player player;
        if (member->steps && vx_client_get_player(member->client, &player))
            sum.farthest =
                fmax(sum.farthest, vx_v3_length(vx_way_between(member->home, player.feet)));
        if (!sum.first_loss && vx_client_phase_of(member->client) == VX_CLIENT_CLOSED)
            sum.first_loss = vx_client_close_reason(member->client);
    }
    return sum;
}

static vx_err join(swarm *run) {
    uint32_t count = run->options->count;
    vx_progress progress = vx_progress_begin("joining", count);
    uint64_t began_ms = run->now_ms;
    uint64_t deadline_ms = began_ms + (uint64_t)count * 1000 / run->options->join_rate +
                           2 * (uint64_t)run->bots->timeout_ms;
    vx_err err = VX_OK;
    uint32_t settled = 0;
    while (!err && settled < count && run->now_ms < deadline_ms && !vx_bot_interrupted()) {
        uint64_t due = 1 + (run->now_ms - began_ms) * run->options->join_rate / 1000;
        while (!err && run->started < VX_MIN(due, count))
            err = start_member(run);
        take_turn(run);
        settled = count_from(run, VX_CLIENT_PLAYING);
        vx_progress_update(&progress, settled);
    }
    vx_progress_end(&progress);
    run->join_ms = run->now_ms - began_ms;
    return err;
}

static void play(swarm *run) {
    vx_progress progress = vx_progress_begin(run->options->scenario->name, run->options->play_ms);
    uint64_t began_ms = run->now_ms;
    run->at_start = count_up(run).total;
    while (run->played_ms < run->options->play_ms && !vx_bot_interrupted() &&
           (run->turn % 64 || count_from(run, VX_CLIENT_CLOSED) < run->started)) {
        take_turn(run);
        run->played_ms = run->now_ms - began_ms;
        vx_progress_update(&progress, run->played_ms);
    }
    vx_progress_end(&progress);
}

static vx_err judge(const swarm *run, const tally *sum) {
    uint32_t count = run->options->count;
    if (sum->connected < count)
        return vx_fail(VX_ERR_REFUSED, "%u of %u bots are not in the game: %s",
                       count - sum->connected, count,
                       sum->first_loss ? sum->first_loss : "they were still waiting to arrive");
    if (sum->served < count)
        return vx_fail(VX_ERR_INVALID, "%u of %u bots got no terrain or no usable snapshot",
                       count - sum->served, count);
    if (run->played_ms >= JUDGED_MS && sum->moved < count)
        return vx_fail(VX_ERR_INVALID, "%u of %u bots did not move", count - sum->moved, count);
    if (run->played_ms >= JUDGED_EDITS_MS && run->options->scenario->edits &&
        sum->total.edits_accepted == 0)
        return vx_fail(VX_ERR_REFUSED, "no edit was accepted");
    return VX_OK;
}

static void print_report(const swarm *run, const tally *sum, bool ok) {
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
        printf("%s ", key);
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        putchar('\n');
    }
    json_decref(report);
}

static void disband(swarm *run) {
    for (uint32_t i = 0; i < run->started; i++)
        vx_client_leave(run->members[i].client);
    uint64_t deadline_ms = run->now_ms + LEAVE_MS;
    for (uint32_t i = 0; i < run->started; i++)
        while (!vx_client_has_left(run->members[i].client) && run->now_ms < deadline_ms)
            take_turn(run);
    for (uint32_t i = 0; i < run->started; i++)
        vx_client_destroy(run->members[i].client);
    for (uint32_t i = 0; i < run->hub_count; i++)
        vx_client_hub_destroy(run->hubs[i]);
    free(run->members);
    free(run->hubs);
}

vx_err vx_swarm_run(const vx_bot_options *options, const vx_swarm_options *swarm_options) {
    swarm run = {.bots = options, .options = swarm_options, .now_ms = vx_bot_now_ms()};
    run.members = vx_alloc(swarm_options->count, sizeof(vx_member));
    run.hubs = vx_alloc(swarm_options->count / BOTS_PER_HUB + 1, sizeof(vx_client_hub *));
    vx_err err = join(&run);
    if (!err) {
        play(&run);
        tally sum = count_up(&run);
        err = judge(&run, &sum);
        print_report(&run, &sum, !err);
    }
    disband(&run);
    return err;
}
