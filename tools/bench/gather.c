/* Players who mill about in one place, and how fresh their news of each other is. */
#include <stdio.h>

#include "bench.h"
#include "nearest.h"

enum {
    MAX_PLAYERS = 1000,
    JOINS_PER_SECOND = 100,
    /* How many bots go through all that they see: after each snapshot for the age of its news, and
     * after some for the nearest. */
    EXAMINED = 8,
    JUDGED = 64,
    WALK_IN_SECONDS = 4,
};

typedef struct freshness {
    vx_bench_session *session;
    vx_nearest_check nearest;
    uint64_t snapshots;
    vx_spread ages;
    float widest;
} freshness;

/* Only of players, who never rest: a resting creature has no news. */
static void note_ages(freshness *news, const vx_client *viewer) {
    vx_client_player own;
    if (!vx_client_get_player(viewer, &own))
        return;
    news->snapshots++;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(viewer, &cursor, &actor);) {
        if (!actor.name[0])
            continue;
        vx_spread_add(&news->ages, (uint64_t)actor.news_age * VX_STEP_MS);
        news->widest = VX_MAX(news->widest, vx_v3_length(vx_way_between(own.feet, actor.newest)));
    }
}

/* The stride is odd, because neighbouring connections get their snapshots in alternate steps. */
static bool is_among(const freshness *news, size_t member, size_t chosen) {
    return member % (news->session->witness_count / chosen | 1) == 0;
}

static void examine(void *user, size_t member) {
    freshness *news = user;
    const vx_client *viewer = news->session->swarm.members[member].client;
    if (is_among(news, member, EXAMINED))
        note_ages(news, viewer);
    if (is_among(news, member, JUDGED))
        vx_nearest_check_note(&news->nearest, viewer);
}

static vx_err play(vx_bench_session *session, vx_bench_size size, freshness *news) {
    VX_TRY(vx_bench_session_join(session, size.count, &vx_gather_scenario, JOINS_PER_SECOND));
    VX_TRY(vx_bench_session_play(session, VX_MIN(size.seconds / 4, WALK_IN_SECONDS)));
    VX_TRY(vx_bench_session_settle(session));
    VX_TRY(vx_nearest_check_begin(session));
    session->on_snapshot = examine;
    session->user = news;
    VX_TRY(vx_bench_session_begin(session, size.seconds));
    VX_TRY(vx_bench_session_end(session));
    if (news->ages.total <= VX_NEAREST_JUDGED * news->snapshots)
        return vx_fail(VX_ERR_INVALID, "the bots saw too few of each other");
    vx_bench_session_print(session, "");
    printf("players %u\n", size.count);
    printf("actors_in_view %.1f\n", (double)news->ages.total / (double)news->snapshots);
    printf("farthest_neighbour_m %.1f\n", news->widest);
    vx_spread_print(&news->ages, "", "news_age");
    vx_nearest_check *nearest = &news->nearest;
    VX_TRY(vx_nearest_check_judge(nearest, session));
    printf("snapshots_judged %.0f\n", (double)nearest->snapshots_judged);
    printf("nearest_16_in_snapshot_pct %.2f\n",
           100.0 * (double)nearest->present / (double)nearest->due);
    printf("snapshots_with_all_16_pct %.2f\n",
           100.0 * (double)nearest->snapshots_whole / (double)nearest->snapshots_judged);
    return vx_bench_session_check(session);
}

vx_err vx_bench_gather(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){500, 20}, (vx_bench_size){20, 1}, MAX_PLAYERS,
                              &size));
    freshness *news = VX_NEW(freshness);
    /* The mod that notes positions must not be stopped when it waits for the core. */
    vx_err err = vx_bench_session_open(args, VX_WORDS("scripts.budget_ms=10000"), VX_BENCH_MOD,
                                       size.count, &news->session);
    if (!err)
        err = play(news->session, size, news);
    err = vx_bench_session_close(news->session, err);
    vx_nearest_check_free(&news->nearest);
    free(news);
    return err;
}
