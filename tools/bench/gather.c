/* Players who mill about in one place, and how fresh their news of each other is. */
#include <stdio.h>

#include "bench.h"
#include "client/state.h"
#include "session.h"
#include "world/blocks/position.h"

enum {
    MAX_PLAYERS = 1000,
    JOINS_PER_SECOND = 100,
    NEAREST = 16,
    EXAMINED = 8, /* bots that go through all that they see after each snapshot */
    WALK_IN_SECONDS = 4,
    FRESH_MS = 500,
};

typedef struct neighbour {
    float distance;
    uint32_t news_age;
} neighbour;

typedef struct freshness {
    vx_bench_session *session;
    VX_ARRAY(neighbour) neighbours;
    uint64_t snapshots, seen, nearest_seen, nearest_fresh, others_fresh;
    vx_spread ages;
    float widest;
} freshness;

static int by_distance(const void *left, const void *right) {
    const neighbour *a = left, *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

/* What a bot has heard of a distant one is up to half a second old, so each is asked itself. */
static float true_distance(const vx_swarm *swarm, const vx_client *viewer, const char *name) {
    const char *dash = strrchr(name, '-');
    const size_t other = dash ? strtoul(dash + 1, NULL, 10) - 1 : SIZE_MAX;
    if (other >= swarm->count)
        return NAN;
    return vx_v3_length(vx_pos_delta(viewer->prediction.confirmed.position,
                                     swarm->members[other].client->prediction.confirmed.position));
}

static void examine(void *user, size_t member) {
    freshness *news = user;
    if (member % (news->session->witness_count / EXAMINED + 1))
        return;
    news->neighbours.count = 0;
    const vx_swarm *swarm = &news->session->swarm;
    const vx_client *viewer = swarm->members[member].client;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(viewer, &cursor, &actor);) {
        const float distance = true_distance(swarm, viewer, actor.name);
        if (!isnan(distance))
            vx_array_push(&news->neighbours, (neighbour){distance, actor.news_age});
    }
    if (news->neighbours.count == 0)
        return;
    qsort(news->neighbours.items, news->neighbours.count, sizeof(neighbour), by_distance);
    news->snapshots++;
    for (size_t i = 0; i < news->neighbours.count; i++) {
        const neighbour *other = &news->neighbours.items[i];
        const uint64_t age_ms = (uint64_t)other->news_age * VX_STEP_MS;
        news->seen++;
        news->nearest_seen += i < NEAREST;
        news->nearest_fresh += i < NEAREST && age_ms == 0;
        news->others_fresh += i >= NEAREST && age_ms < FRESH_MS;
        news->widest = VX_MAX(news->widest, other->distance);
        vx_spread_add(&news->ages, age_ms);
    }
}

static vx_err play(vx_bench_session *session, vx_bench_size size, freshness *news) {
    VX_TRY(vx_bench_session_join(session, size.count, &vx_gather_scenario, JOINS_PER_SECOND));
    VX_TRY(vx_bench_session_play(session, VX_MIN(size.seconds / 4, WALK_IN_SECONDS)));
    VX_TRY(vx_bench_session_settle(session));
    session->on_snapshot = examine;
    session->user = news;
    VX_TRY(vx_bench_session_begin(session, size.seconds));
    VX_TRY(vx_bench_session_end(session));
    if (news->seen == news->nearest_seen)
        return vx_fail(VX_ERR_INVALID, "the bots saw too few of each other");
    vx_bench_session_print(session, "");
    printf("players %u\n", size.count);
    printf("actors_in_view %.1f\n", (double)news->seen / (double)news->snapshots);
    printf("farthest_neighbour_m %.1f\n", news->widest);
    printf("nearest_16_in_snapshot_pct %.2f\n",
           100.0 * (double)news->nearest_fresh / (double)news->nearest_seen);
    printf("others_under_500_ms_old_pct %.2f\n",
           100.0 * (double)news->others_fresh / (double)(news->seen - news->nearest_seen));
    vx_spread_print(&news->ages, "", "news_age");
    return vx_bench_session_check(session);
}

vx_err vx_bench_gather(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){500, 20}, (vx_bench_size){20, 1}, MAX_PLAYERS,
                              &size));
    freshness *news = VX_NEW(freshness);
    vx_err err = vx_bench_session_open(args, NULL, size.count, &news->session);
    if (!err)
        err = play(news->session, size, news);
    err = vx_bench_session_close(news->session, err);
    vx_array_free(&news->neighbours);
    free(news);
    return err;
}
