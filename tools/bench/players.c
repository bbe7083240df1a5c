/* Players who roam planetoids and build, with five creatures for each. */
#include "players.h"

#include <stdio.h>

#include "bare_enet.h"
#include "core/number.h"

enum {
    PLAYERS_PER_SPOT = 1,
    JOINS_PER_SECOND = 100,
    MAX_PLAYERS = 3900,
    MAX_WORLDS = 250,
    TRAVEL_SECONDS = 60,
    REFERENCE_SECONDS = 5,
};

/* Each player leaves one behind every so often, so that they stand on the ground and apart. */
static vx_err release_creatures(vx_bench_session *session, double pause_seconds) {
    for (int i = 0; i < VX_BENCH_CREATURES_PER_PLAYER; i++) {
        VX_TRY(vx_bench_session_ask(session, VX_WORDS("herd", vx_bench_creature_class(i)), NULL));
        VX_TRY(vx_bench_session_play(session, pause_seconds));
    }
    return VX_OK;
}

static vx_err print_load(vx_bench_session *session) {
    const double players = session->witness_count;
    const double edits = vx_bench_session_gain(session, edits_accepted);
    printf("players %.0f\n", players);
    printf("actors_in_view %.1f\n",
           vx_swarm_count_up(&session->swarm).total.actors_in_view / players);
    printf("edits_per_player_s %.3f\n", edits / players / session->seconds);
    printf("resident_mib %.0f\n", vx_bench_resident_bytes(session->daemon.process) / (1 << 20));
    json_t *status;
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("status"), &status));
    printf("creatures %.0f\n", vx_bench_figure(status, "actors") - players);
    printf("chunks_loaded %.0f\n", vx_bench_figure(status, "chunks_loaded"));
    json_decref(status);
    return edits > 0 ? VX_OK : vx_fail(VX_ERR_INVALID, "no edit was accepted");
}

/* A phase's time includes any that its thread spent waiting for the core. */
static void print_costs(const vx_bench_session *session, double cpu_us_per_player_step) {
    printf("cpu_us_per_player_step %.2f\n", cpu_us_per_player_step);
    vx_thread_times_print(&session->threads, "", cpu_us_per_player_step);
    const char *name;
    json_t *phases = json_object_get(session->profile, "phases"), *ms;
    json_object_foreach (phases, name, ms) {
        printf("phase_%s_us_per_player_step %.3f\n", name,
               json_number_value(ms) * 1000 / session->witness_count);
    }
}

vx_err vx_bench_players_open(const vx_args *args, uint32_t count, uint32_t worlds,
                             vx_bench_mods mods, vx_bench_session **session) {
    char spots[64], places[64];
    snprintf(spots, sizeof spots, "world.spawn_spots=%u", count / worlds / PLAYERS_PER_SPOT);
    snprintf(places, sizeof places, "server.max_players=%u", count);
    /* The census of `survival` takes long, and no mod may get cheaper by being throttled. */
    const char *budget = mods == VX_BENCH_SURVIVAL ? "scripts.budget_ms=10000" : NULL;
    return vx_bench_session_open(args, VX_WORDS(spots, places, "spawner.enabled=false", budget),
                                 mods, count, session);
}

/* Or those on their way to another world would leave their creatures in main. */
static vx_err await_travellers(vx_bench_session *session) {
    double left = 0;
    for (int tenths = 0; tenths < TRAVEL_SECONDS * 10; tenths++) {
        json_t *figures;
        VX_TRY(vx_bench_session_ask_mod(session, VX_WORDS("travellers"), &figures));
        left = vx_bench_figure(figures, "on_their_way");
        json_decref(figures);
        if (left == 0)
            return VX_OK;
        VX_TRY(vx_bench_session_play(session, 0.1));
    }
    return vx_fail(VX_ERR_TIMEOUT, "%.0f players did not reach their worlds within %d s", left,
                   TRAVEL_SECONDS);
}

vx_err vx_bench_players_arrive(vx_bench_session *session, vx_bench_size size,
                               const vx_scenario *scenario) {
    VX_TRY(vx_bench_session_join(session, size.count, scenario, JOINS_PER_SECOND));
    if (session->dispersed)
        VX_TRY(await_travellers(session));
    VX_TRY(release_creatures(session, VX_MIN(size.seconds / 20, 1)));
    return vx_bench_session_settle(session);
}

vx_err vx_bench_players_measure(vx_bench_session *session, vx_bench_size size, double *cpu_share) {
    VX_TRY(vx_bench_session_begin(session, size.seconds));
    VX_TRY(vx_bench_session_end(session));
    vx_bench_session_print(session, "");
    /* Per step taken, so that falling behind does not look cheaper. */
    *cpu_share = vx_bench_figure(session->profile, "process_cpu_s") /
                 (vx_bench_figure(session->profile, "steps") * VX_BENCH_STEP_SECONDS);
    print_costs(session, *cpu_share * VX_BENCH_STEP_SECONDS * 1e6 / size.count);
    return print_load(session);
}

/* Every world has the same terrain, and its players come to the first spawn spots. */
static vx_err disperse(vx_bench_session *session, uint32_t players, uint32_t worlds,
                       const char *seed) {
    char count[16], each[16];
    snprintf(count, sizeof count, "%u", worlds);
    snprintf(each, sizeof each, "%u", players / worlds);
    session->dispersed = true;
    return vx_bench_session_ask(session, VX_WORDS("disperse", count, each, seed), NULL);
}

static vx_err print_worlds(vx_bench_session *session) {
    json_t *list, *world;
    size_t index, inhabited = 0;
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("world", "list"), &list));
    json_array_foreach (list, index, world) {
        inhabited += vx_bench_figure(world, "players") > 0;
    }
    printf("worlds_with_players %zu\n", inhabited);
    json_decref(list);
    return VX_OK;
}

static vx_err compare_with_enet(vx_bench_size size, double daemon_share) {
    double enet_share;
    VX_TRY(
        vx_bench_bare_enet(size.count, VX_MIN(size.seconds / 3, REFERENCE_SECONDS), &enet_share));
    printf("enet_cpu_share %s\n", VX_NUMBER((float)enet_share));
    printf("cpu_ratio_to_enet %.2f\n", daemon_share / enet_share);
    return VX_OK;
}

vx_err vx_bench_players(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){1000, 30}, (vx_bench_size){4, 3}, MAX_PLAYERS,
                              &size));
    vx_bench_session *session;
    double daemon_share = 0;
    int64_t worlds = 1;
    VX_TRY(vx_args_int(args, "worlds", 1, VX_MIN(size.count, MAX_WORLDS), &worlds));
    vx_err err = vx_bench_players_open(args, size.count, (uint32_t)worlds, VX_BENCH_MOD, &session);
    if (!err && worlds > 1)
        err = disperse(session, size.count, (uint32_t)worlds, vx_args_string(args, "seed", "1"));
    if (!err)
        err = vx_bench_players_arrive(session, size, &vx_build_scenario);
    if (!err)
        err = vx_bench_players_measure(session, size, &daemon_share);
    if (!err && worlds > 1)
        err = print_worlds(session);
    /* The figures of a run that the bots could not keep up with still say how far off it is. */
    char *shortfall =
        !err && vx_bench_session_check(session) ? vx_copy_string(vx_error_message()) : NULL;
    err = vx_bench_session_close(session, err);
    if (!err)
        err = compare_with_enet(size, daemon_share);
    if (!err && shortfall)
        err = vx_fail(VX_ERR_INVALID, "%s", shortfall);
    free(shortfall);
    return err;
}
