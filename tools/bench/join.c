/* What those who are playing notice of a rush of newcomers, and then of explorers. */
#include <stdio.h>

#include "bench.h"
#include "session.h"

enum {
    MAX_NEWCOMERS = 3000,
    RUSH_SECONDS = 5,
    /* For every five newcomers. */
    RESIDENTS = 1,
    FLIERS = 2,
    RESIDENT_JOINS_PER_SECOND = 100,
};

/* Straight on, away from all the others. */
static vx_controls fly(vx_swarm_member *member, const vx_client_player *player) {
    (void)player;
    return vx_controls_along(member->bearing);
}

static const vx_scenario flight = {"fly", fly, false};

static vx_err rush(vx_bench_session *session, vx_bench_size size) {
    VX_TRY(vx_bench_session_begin(session, VX_MIN(size.seconds, 2 * RUSH_SECONDS)));
    const uint32_t per_second = (uint32_t)ceil(size.count / VX_MIN(size.seconds / 2, RUSH_SECONDS));
    VX_TRY(vx_bench_session_join(session, size.count, &vx_roam_scenario, per_second));
    printf("rush_joined %u\n",
           vx_swarm_count_up(&session->swarm).connected - session->witness_count);
    printf("rush_all_in_s %.2f\n", (double)(session->swarm.now_ms - session->began_ms) / 1000);
    VX_TRY(vx_bench_session_end(session));
    vx_bench_session_print(session, "rush_");
    return vx_bench_session_check(session);
}

/* The latest to join take off, each away from the middle of the crowd. */
static vx_err take_off(vx_bench_session *session, uint32_t fliers) {
    vx_swarm *swarm = &session->swarm;
    char first[32], last[32];
    snprintf(first, sizeof first, "%u", swarm->count - fliers + 1);
    snprintf(last, sizeof last, "%u", swarm->count);
    for (uint32_t i = 0; i < fliers; i++) {
        vx_swarm_member *member = &swarm->members[swarm->count - fliers + i];
        member->scenario = &flight;
        member->bearing = vx_v3_unit(vx_way_between(swarm->crowd.meeting_point, member->home));
    }
    return vx_bench_session_ask(session, VX_WORDS("wings", first, last), NULL);
}

static vx_err count_generated(vx_bench_session *session, double *chunks) {
    json_t *status;
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("status"), &status));
    *chunks = vx_bench_figure(status, "chunks_generated");
    json_decref(status);
    return VX_OK;
}

static vx_err explore(vx_bench_session *session, vx_bench_size size, uint32_t fliers) {
    double before, after, metres = 0;
    VX_TRY(count_generated(session, &before));
    VX_TRY(take_off(session, fliers));
    VX_TRY(vx_bench_session_begin(session, size.seconds));
    VX_TRY(vx_bench_session_end(session));
    vx_bench_session_print(session, "flight_");
    for (uint32_t i = session->witness_count - fliers; i < session->witness_count; i++)
        metres += vx_client_get_stats(session->swarm.members[i].client).distance_moved -
                  session->witnesses[i].at_start.distance_moved;
    VX_TRY(count_generated(session, &after));
    printf("flight_players %u\n", fliers);
    printf("flight_metres_per_s %.1f\n", metres / fliers / session->seconds);
    printf("flight_chunks_generated_per_s %.0f\n", (after - before) / session->seconds);
    return vx_bench_session_check(session);
}

static vx_err play(vx_bench_session *session, vx_bench_size size) {
    VX_TRY(vx_bench_session_join(session, size.count * RESIDENTS / 5, &vx_build_scenario,
                                 RESIDENT_JOINS_PER_SECOND));
    VX_TRY(vx_bench_session_settle(session));
    VX_TRY(rush(session, size));
    VX_TRY(vx_bench_session_settle(session));
    return explore(session, size, size.count * FLIERS / 5);
}

vx_err vx_bench_join(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){500, 20}, (vx_bench_size){5, 1}, MAX_NEWCOMERS,
                              &size));
    const uint32_t all = size.count + size.count * RESIDENTS / 5;
    char spots[64], places[64];
    snprintf(spots, sizeof spots, "world.spawn_spots=%u", all);
    snprintf(places, sizeof places, "server.max_players=%u", all);
    vx_bench_session *session;
    vx_err err = vx_bench_session_open(args, VX_WORDS(spots, places), VX_BENCH_MOD, all, &session);
    if (!err)
        err = play(session, size);
    return vx_bench_session_close(session, err);
}
