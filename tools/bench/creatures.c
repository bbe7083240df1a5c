/* Creatures in Luanti's arena, in the real daemon: first native ones, then scripted ones. As in the
 * Luanti figure, the CPU time of the empty arena is taken off. */
#include <stdio.h>

#include "bench.h"
#include "core/number.h"
#include "session.h"

enum {
    CREATURES_PER_ARENA = 5000,
    MAX_CREATURES = 60000,
    PATIENCE_SECONDS = 120,
    /* These three are as in arena.js. */
    ARENA_SIDE = 128,
    ARENA_SPACING = 512,
    CIRCLE_METRES = 40,
    LEAST_MOVING_PERCENT = 70,
};

static vx_controls circle(vx_swarm_member *member, const vx_client_player *player) {
    const double middle = ARENA_SIDE / 2.0;
    const double left = floor(player->feet[0] / ARENA_SPACING + 0.25) * ARENA_SPACING;
    const double ahead = atan2(player->feet[2] - middle, player->feet[0] - left - middle) + 0.3;
    const double goal[3] = {left + middle + CIRCLE_METRES * cos(ahead), player->feet[1],
                            middle + CIRCLE_METRES * sin(ahead)};
    return vx_walker_toward(&member->walker, player, goal);
}

static const vx_scenario circling = {"circle", circle, false};

typedef struct progress {
    double busy, updates, tick;
} progress;

static vx_err read_progress(vx_bench_session *session, progress *now) {
    json_t *figures;
    VX_TRY(vx_bench_session_ask_mod(session, VX_WORDS("progress"), &figures));
    *now = (progress){vx_bench_figure(figures, "busy"), vx_bench_figure(figures, "updates"),
                      vx_bench_figure(figures, "tick")};
    json_decref(figures);
    return VX_OK;
}

static vx_err have_done(vx_bench_session *session, const char *const *words) {
    VX_TRY(vx_bench_session_ask(session, words, NULL));
    for (int tenths = 0; tenths < PATIENCE_SECONDS * 10; tenths++) {
        progress now;
        VX_TRY(vx_bench_session_play(session, 0.1));
        VX_TRY(read_progress(session, &now));
        if (now.busy == 0)
            return VX_OK;
    }
    return vx_fail(VX_ERR_TIMEOUT, "%s did not end within %d s", words[0], PATIENCE_SECONDS);
}

static vx_err measure(vx_bench_session *session, double seconds, double *cpu_us_per_step) {
    char duration[32];
    snprintf(duration, sizeof duration, "%s", VX_NUMBER(seconds));
    json_decref(session->profile);
    session->profile = NULL;
    VX_TRY(
        vx_bench_session_ask(session, VX_WORDS("profile", duration, "totals"), &session->profile));
    *cpu_us_per_step = 1e6 * vx_bench_figure(session->profile, "process_cpu_s") /
                       vx_bench_figure(session->profile, "steps");
    return VX_OK;
}

static vx_err check_census(vx_bench_session *session, const char *prefix, const char *type,
                           double count) {
    json_t *census;
    VX_TRY(vx_bench_session_ask_mod(session, VX_WORDS("census", type), &census));
    const double inside = vx_bench_figure(census, "inside");
    const double moving = 100 * vx_bench_figure(census, "moving") / count;
    printf("%smoving_pct %.1f\n", prefix, moving);
    printf("%schasing_pct %.1f\n", prefix, 100 * vx_bench_figure(census, "chasing") / count);
    json_decref(census);
    if (inside != count || !(moving >= LEAST_MOVING_PERCENT))
        return vx_fail(VX_ERR_INVALID, "of %.0f creatures, %.0f are in the arena and %.0f%% move",
                       count, inside, moving);
    return VX_OK;
}

static vx_err play(vx_bench_session *session, vx_bench_size size, uint32_t arenas, bool scripted) {
    const char *prefix = scripted ? "script_" : "native_";
    const char *type = scripted ? "bench:scripted_mob" : "bench:mob";
    char arena_count[16], creature_count[16];
    snprintf(arena_count, sizeof arena_count, "%u", arenas);
    snprintf(creature_count, sizeof creature_count, "%u", size.count);
    double empty_us, full_us;
    progress before, after;
    VX_TRY(vx_bench_session_join(session, arenas, &circling, arenas));
    VX_TRY(have_done(session, VX_WORDS("arenas", arena_count)));
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("save"), NULL));
    VX_TRY(vx_bench_session_play(session, size.seconds / 8));
    VX_TRY(measure(session, size.seconds / 4, &empty_us));
    VX_TRY(have_done(session, VX_WORDS("populate", type, creature_count)));
    VX_TRY(vx_bench_session_play(session, 1.5));
    VX_TRY(read_progress(session, &before));
    VX_TRY(measure(session, size.seconds, &full_us));
    VX_TRY(read_progress(session, &after));
    if (scripted && after.updates - before.updates != (after.tick - before.tick) * size.count)
        return vx_fail(VX_ERR_INVALID, "%.0f updates ran in %.0f steps",
                       after.updates - before.updates, after.tick - before.tick);
    vx_bench_print_steps(session->profile, prefix);
    printf("%sempty_cpu_us_per_step %.4f\n", prefix, empty_us);
    printf("%sfull_cpu_us_per_step %.4f\n", prefix, full_us);
    printf("%scpu_us_per_actor_step %.4f\n", prefix, (full_us - empty_us) / size.count);
    return check_census(session, prefix, type, size.count);
}

vx_err vx_bench_creatures(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){CREATURES_PER_ARENA, 8},
                              (vx_bench_size){100, 0.4}, MAX_CREATURES, &size));
    const uint32_t arenas = (size.count + CREATURES_PER_ARENA - 1) / CREATURES_PER_ARENA;
    printf("creatures %u\n", size.count);
    for (int scripted = 0; scripted < 2; scripted++) {
        vx_bench_session *session;
        /* Every creature must have every step, also where that is more than one core can do. */
        vx_err err =
            vx_bench_session_open(args,
                                  VX_WORDS("world.terrain=base:flat", "spawner.enabled=false",
                                           "server.degrade=false", "scripts.budget_ms=10000"),
                                  VX_BENCH_MOD, arenas, &session);
        session->bots.view_distance = 2;
        if (!err)
            err = play(session, size, arenas, scripted);
        VX_TRY(vx_bench_session_close(session, err));
    }
    return VX_OK;
}
