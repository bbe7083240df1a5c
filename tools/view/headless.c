#include "view/headless.h"

#include <stdio.h>
#include <uv.h>

#include "core/progress.h"
#include "server/daemon/signals.h"

#define SETTLE_SECONDS 0.3 /* for the actors in view to arrive */
#define RECORDING_SECONDS 5.0

enum { PROGRESS_STEPS = 1000 };

static vx_err check_signals(void) {
    const char *cause = vx_signals_stop_cause();
    return cause ? vx_fail(VX_ERR_CANCELLED, "stopped by %s", cause) : VX_OK;
}

static vx_err idle(vx_play *game) {
    VX_TRY(check_signals());
    uv_sleep(2);
    return vx_play_update(game);
}

static vx_err load(vx_play *game) {
    vx_progress progress = vx_progress_begin("loading the world", PROGRESS_STEPS);
    vx_err err = VX_OK;
    while (!err && !game->loaded_ms) {
        err = idle(game);
        vx_progress_update(&progress, (uint64_t)(vx_play_loading(game).share * PROGRESS_STEPS));
    }
    vx_progress_end(&progress);
    return err;
}

static float draw_timed(vx_play *game, uint64_t start_ns) {
    vx_play_draw(game);
    float seconds = (float)(uv_hrtime() - start_ns) / 1e9f;
    vx_play_count_frame(game, seconds);
    return seconds;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static double thread_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static vx_err time_frames(vx_play *game, float *times, size_t count) {
    double total = 0, cpu_start = thread_seconds();
    for (size_t i = 0; i < count; i++) {
        uint64_t start_ns = uv_hrtime();
        VX_TRY(check_signals());
        VX_TRY(vx_play_update(game));
        vx_head_turn(&game->head, 2 * (float)M_PI / (float)count, 0);
        times[i] = draw_timed(game, start_ns) * 1000;
        total += times[i];
    }
    qsort(times, count, sizeof *times, compare_floats);
    printf("frames %zu\nframes_per_second %.1f\nframe_ms_mean %.2f\nframe_ms_p50 %.2f\n"
           "frame_ms_p99 %.2f\nframe_cpu_ms_mean %.2f\n",
           count, 1000 * (double)count / total, total / (double)count, times[count / 2],
           times[count * 99 / 100], (thread_seconds() - cpu_start) * 1000 / (double)count);
    return VX_OK;
}

static vx_err follow(vx_play *game, vx_view_script *script) {
    vx_window_input input = {.game = game};
    if (script->steps.count)
        draw_timed(game, uv_hrtime()); /* gives the overlay a frame rate */
    while (script->next < script->steps.count && !game->quit) {
        VX_TRY(idle(game));
        if (!game->loaded_ms || vx_client_phase_of(game->client) != VX_CLIENT_PLAYING)
            continue; /* on the way to another server */
        VX_TRY(vx_view_script_advance(script, &input));
        vx_window_input_apply(&input);
    }
    return VX_OK;
}

vx_err vx_headless_run(vx_play *game, vx_view_script *script) {
    const vx_view_options *options = game->options;
    double seconds = options->record_audio ? RECORDING_SECONDS : SETTLE_SECONDS;
    if (options->seconds > 0)
        seconds = options->seconds;
    VX_TRY(load(game));
    VX_TRY(follow(game, script));
    while (!vx_play_has_played(game, seconds) && !vx_signals_stop_cause())
        VX_TRY(idle(game));
    if (options->frames) {
        float *times = vx_alloc((size_t)options->frames, sizeof *times);
        vx_err err = time_frames(game, times, (size_t)options->frames);
        free(times);
        VX_TRY(err);
    }
    if (!options->screenshot)
        return VX_OK;
    draw_timed(game, uv_hrtime()); /* gives the overlay a frame rate */
    vx_play_draw(game);
    return vx_canvas_write_png(&game->canvas, options->screenshot);
}
