/* Players who change between two members of a cluster: one at a time, and all at once. */
#include <stdio.h>

#include "bench.h"
#include "core/file.h"
#include "session.h"

enum {
    MAX_PLAYERS = 1000,
    JOINS_PER_SECOND = 100,
    PATIENCE_MS = 60000,
    MAX_LOG = 64 << 20,
};

/* The bots join the session's daemon, `source`. Both daemons share the server's core. */
typedef struct server_pair {
    vx_bench_session *session;
    char *folder;
    vx_bench_daemon target;
} server_pair;

static vx_controls stand(vx_swarm_member *member, const vx_client_player *player) {
    (void)member, (void)player;
    return (vx_controls){0};
}

static const vx_scenario standing = {"stand", stand, false};

static vx_err open_pair(const vx_args *args, uint32_t players, server_pair *pair) {
    char *database = vx_format("cluster.database=%s", vx_args_string(args, "database", ""));
    char *spots = vx_format("world.spawn_spots=%u", players);
    vx_err err = vx_bench_session_open(args, VX_WORDS(database, spots, "cluster.name=source"),
                                       VX_BENCH_MOD, players, &pair->session);
    if (!err)
        err = vx_bench_make_folder(&pair->folder);
    const vx_bench_daemon_def def = {pair->folder, VX_WORDS(database, spots, "cluster.name=target"),
                                     VX_BENCH_MOD};
    if (!err)
        err = vx_bench_daemon_start(args, &def, &pair->target);
    free(database);
    free(spots);
    return err;
}

static vx_err turn_until(server_pair *pair, uint64_t deadline_ms) {
    vx_swarm_turn(&pair->session->swarm);
    if (vx_bot_interrupted())
        return vx_fail(VX_ERR_CANCELLED, "interrupted");
    return vx_bot_now_ms() < deadline_ms
               ? VX_OK
               : vx_fail(VX_ERR_TIMEOUT, "nobody arrived within %d s", PATIENCE_MS / 1000);
}

/* Fails as soon as the command does. Only a bot that keeps still must stand, since others jump. */
static vx_err await_arrivals(server_pair *pair, vx_bench_question *command, uint32_t first,
                             uint32_t count, uint64_t transfers) {
    const uint64_t deadline_ms = vx_bot_now_ms() + PATIENCE_MS;
    for (uint32_t i = first; i < first + count;) {
        const vx_client *client = pair->session->swarm.members[i].client;
        const bool keeps_still = pair->session->swarm.members[i].scenario == &standing;
        vx_client_player player;
        if (vx_client_get_stats(client).transfers >= transfers &&
            vx_client_phase_of(client) == VX_CLIENT_PLAYING &&
            vx_client_get_player(client, &player) && (player.grounded || !keeps_still))
            i++;
        else if (vx_bench_answered(command) && command->status)
            return vx_bench_answer(command, NULL);
        else
            VX_TRY(turn_until(pair, deadline_ms));
    }
    return VX_OK;
}

static vx_err finish(server_pair *pair, vx_bench_question *command) {
    const uint64_t deadline_ms = vx_bot_now_ms() + PATIENCE_MS;
    while (!vx_bench_answered(command))
        VX_TRY(turn_until(pair, deadline_ms));
    return vx_bench_answer(command, NULL);
}

/* ---- One at a time ---- */

/* The time includes that of starting voxelctl. */
static vx_err send_each(server_pair *pair, const vx_bench_daemon *from, const char *to,
                        uint64_t transfers, const char *label) {
    static vx_spread times;
    memset(&times, 0, sizeof times);
    for (uint32_t i = 0; i < pair->session->swarm.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "bot-%u", i + 1);
        vx_bench_question command;
        const uint64_t began_ms = vx_bot_now_ms();
        VX_TRY(vx_bench_pose(from, VX_WORDS("cluster", "send", name, to), &command));
        VX_TRY(await_arrivals(pair, &command, i, 1, transfers));
        vx_spread_add(&times, vx_bot_now_ms() - began_ms);
        VX_TRY(finish(pair, &command));
    }
    vx_spread_print(&times, "", label);
    return VX_OK;
}

static vx_err transfer(server_pair *pair, uint32_t count) {
    vx_bench_session *session = pair->session;
    VX_TRY(vx_bench_session_join(session, count, &standing, JOINS_PER_SECOND));
    VX_TRY(vx_bench_session_settle(session));
    VX_TRY(send_each(pair, &session->daemon, "target", 1, "first_visit"));
    VX_TRY(send_each(pair, &pair->target, "source", 2, "return"));
    printf("transfers %.0f\n", (double)vx_swarm_count_up(&session->swarm).total.transfers);
    return VX_OK;
}

/* ---- All at once ---- */

/* The bench mod logs them as the daemon stops. */
static vx_err stop_and_print_steps(vx_bench_daemon *daemon, const char *side) {
    static const char mark[] = "watched ";
    VX_TRY(vx_bench_daemon_stop(daemon, VX_OK));
    char *path = vx_format("%s/log", daemon->folder);
    vx_file log = {0};
    const vx_err err = vx_file_read(path, MAX_LOG, &log);
    free(path);
    VX_TRY(err);
    const char *line = strstr((const char *)log.data, mark), *name;
    json_t *figures = line ? json_loads(line + strlen(mark), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    vx_file_free(&log);
    if (!figures)
        return vx_fail(VX_ERR_INVALID, "the %s has not logged its steps", side);
    json_t *value;
    json_object_foreach (figures, name, value) {
        printf("%s_%s %.0f\n", side, name, json_number_value(value));
    }
    json_decref(figures);
    return VX_OK;
}

static vx_err drain(server_pair *pair, uint32_t count) {
    vx_bench_session *session = pair->session;
    vx_bench_question command, profiling;
    VX_TRY(vx_bench_session_join(session, count, &vx_build_scenario, JOINS_PER_SECOND));
    VX_TRY(vx_bench_session_settle(session));
    VX_TRY(vx_bench_pose(&pair->target, VX_WORDS("watch-steps"), &command));
    VX_TRY(finish(pair, &command));
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("watch-steps"), NULL));
    /* It goes on after the drain, while the target still sends terrain. */
    VX_TRY(vx_bench_pose(&pair->target, VX_WORDS("profile", session->quick ? "1" : "5", "totals"),
                         &profiling));

    const uint64_t began_ms = vx_bot_now_ms();
    VX_TRY(vx_bench_pose(&session->daemon, VX_WORDS("cluster", "drain", "target"), &command));
    VX_TRY(await_arrivals(pair, &command, 0, count, 1));
    VX_TRY(finish(pair, &command));
    printf("drain_s %.2f\n", (double)(vx_bot_now_ms() - began_ms) / 1000);
    json_t *profile;
    VX_TRY(finish(pair, &profiling));
    VX_TRY(vx_bench_answer(&profiling, &profile));
    vx_bench_print_steps(profile, "target_");
    printf("target_step_worst_ms %.1f\n", vx_bench_figure(profile, "step_ms.worst"));
    json_decref(profile);
    const vx_swarm_tally tally = vx_swarm_count_up(&session->swarm);
    VX_TRY(vx_swarm_check(&tally, count));
    printf("moved %.0f\n", (double)tally.total.transfers);
    VX_TRY(stop_and_print_steps(&pair->target, "target"));
    return stop_and_print_steps(&session->daemon, "source");
}

static vx_err run(const vx_args *args, uint32_t full, uint32_t quick,
                  vx_err (*measure)(server_pair *pair, uint32_t count)) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){full, 0}, (vx_bench_size){quick, 0},
                              MAX_PLAYERS, &size));
    if (!vx_args_has(args, "database"))
        return vx_fail(VX_ERR_USAGE, "this benchmark needs --database");
    server_pair pair = {0};
    vx_err err = open_pair(args, size.count, &pair);
    if (!err)
        err = measure(&pair, size.count);
    err = vx_bench_daemon_stop(&pair.target, vx_bench_session_close(pair.session, err));
    vx_bench_remove_folder(pair.folder);
    return err;
}

vx_err vx_bench_transfer(const vx_args *args) {
    return run(args, 21, 2, transfer);
}

vx_err vx_bench_drain(const vx_args *args) {
    return run(args, 200, 4, drain);
}
