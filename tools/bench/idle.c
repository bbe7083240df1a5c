/* A daemon that nobody visits, measured as the Luanti figures are, and with many worlds. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "bench.h"
#include "core/file.h"
#include "daemon.h"

enum { MAX_PLOTS = 1000, STARTS = 15, PATIENCE_SECONDS = 120 };

static vx_err ask(const vx_bench_daemon *daemon, const char *const *words, json_t **answer) {
    vx_bench_question question;
    VX_TRY(vx_bench_pose(daemon, words, &question));
    return vx_bench_answer(&question, answer);
}

static vx_err watch(const vx_bench_daemon *daemon, double seconds, const char *prefix) {
    uv_sleep((unsigned)(seconds * 200));
    const double cpu_before = vx_bench_process_cpu_seconds(daemon->process);
    const uint64_t began_ns = uv_hrtime();
    uv_sleep((unsigned)(seconds * 1000));
    const double cpu = vx_bench_process_cpu_seconds(daemon->process) - cpu_before;
    const double elapsed = (double)(uv_hrtime() - began_ns) * 1e-9;
    printf("%sidle_cpu_pct %.4f\n", prefix, 100 * cpu / elapsed);
    printf("%sidle_rss_mib %.2f\n", prefix, vx_bench_resident_bytes(daemon->process) / (1 << 20));

    json_t *status;
    VX_TRY(ask(daemon, VX_WORDS("status"), &status));
    const double skipped = vx_bench_figure(status, "steps_skipped");
    json_decref(status);
    printf("%ssteps_skipped %.0f\n", prefix, skipped);
    return VX_OK;
}

static vx_err run(const vx_args *args, const char *folder, vx_bench_size size) {
    vx_bench_daemon daemon;
    double start_ms;
    VX_TRY(vx_bench_time_start(args, folder, 1, &start_ms));
    printf("start_new_world_ms %.2f\n", start_ms);
    VX_TRY(vx_bench_time_start(args, folder, size.count, &start_ms));
    printf("start_existing_world_ms %.2f\n", start_ms);
    VX_TRY(vx_bench_daemon_start(args, &(vx_bench_daemon_def){.folder = folder}, &daemon));
    return vx_bench_daemon_stop(&daemon, watch(&daemon, size.seconds, ""));
}

vx_err vx_bench_idle(const vx_args *args) {
    vx_bench_size size; /* the count is of starts */
    char *folder;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){9, 10.6}, (vx_bench_size){1, 0.2},
                              VX_BENCH_MAX_STARTS, &size));
    VX_TRY(vx_bench_make_folder(&folder));
    vx_err err = run(args, folder, size);
    vx_bench_remove_folder(folder);
    return err;
}

/* ---- With many worlds ---- */

static vx_err build_plots(const vx_bench_daemon *daemon, const char *number) {
    VX_TRY(ask(daemon, VX_WORDS("plots", number), NULL));
    for (int tenths = 0; tenths < PATIENCE_SECONDS * 10; tenths++) {
        json_t *answer;
        VX_TRY(ask(daemon, VX_WORDS("plots-built"), &answer));
        const char *built = json_string_value(json_object_get(answer, "text"));
        const bool done = built && strcmp(built, number) == 0;
        json_decref(answer);
        if (done)
            return VX_OK;
        uv_sleep(100);
    }
    return vx_fail(VX_ERR_TIMEOUT, "the worlds were not built within %d s", PATIENCE_SECONDS);
}

/* Each has been loaded and built in. The mod goes afterwards, since it works in every step. */
static vx_err make_plots(const vx_args *args, const char *folder, uint32_t count) {
    char number[16];
    snprintf(number, sizeof number, "%u", count);
    vx_bench_daemon daemon;
    VX_TRY(
        vx_bench_daemon_start(args, &(vx_bench_daemon_def){folder, NULL, VX_BENCH_MOD}, &daemon));
    VX_TRY(vx_bench_daemon_stop(&daemon, build_plots(&daemon, number)));
    char *link = vx_format("%s/mods/bench", folder);
    const vx_err err = unlink(link) ? vx_file_fail("remove", link) : VX_OK;
    free(link);
    return err;
}

static vx_err print_unloaded(const vx_bench_daemon *daemon, const char *prefix) {
    json_t *list, *world;
    size_t index, unloaded = 0;
    VX_TRY(ask(daemon, VX_WORDS("world", "list"), &list));
    json_array_foreach (list, index, world) {
        unloaded += json_is_false(json_object_get(world, "loaded"));
    }
    printf("%sunloaded_worlds %zu\n", prefix, unloaded);
    json_decref(list);
    return VX_OK;
}

static vx_err measure_plots(const vx_args *args, const char *folder, vx_bench_size size,
                            const char *prefix) {
    vx_bench_daemon daemon;
    double start_ms;
    VX_TRY(vx_bench_time_start(args, folder, vx_args_has(args, "quick") ? 1 : STARTS, &start_ms));
    printf("%sstart_ms %.2f\n", prefix, start_ms);
    VX_TRY(vx_bench_daemon_start(args, &(vx_bench_daemon_def){.folder = folder}, &daemon));
    const vx_err err = watch(&daemon, size.seconds, prefix);
    return vx_bench_daemon_stop(&daemon, err ? err : print_unloaded(&daemon, prefix));
}

static vx_err compare_plots(const vx_args *args, vx_bench_size size, char **one, char **many) {
    VX_TRY(vx_bench_make_folder(one));
    VX_TRY(vx_bench_make_folder(many));
    VX_TRY(make_plots(args, *one, 0));
    VX_TRY(make_plots(args, *many, size.count));
    VX_TRY(measure_plots(args, *one, size, "one_"));
    return measure_plots(args, *many, size, "many_");
}

vx_err vx_bench_unloaded(const vx_args *args) {
    vx_bench_size size;
    char *one = NULL, *many = NULL;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){1000, 5}, (vx_bench_size){3, 0.2}, MAX_PLOTS,
                              &size));
    const vx_err err = compare_plots(args, size, &one, &many);
    vx_bench_remove_folder(one);
    vx_bench_remove_folder(many);
    return err;
}
