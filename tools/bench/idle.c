/* A daemon that nobody visits, measured as the Luanti figures are. */
#include <stdio.h>
#include <uv.h>

#include "bench.h"
#include "daemon.h"

static vx_err watch(const vx_bench_daemon *daemon, double seconds) {
    uv_sleep((unsigned)(seconds * 200));
    const double cpu_before = vx_bench_process_cpu_seconds(daemon->process);
    const uint64_t began_ns = uv_hrtime();
    uv_sleep((unsigned)(seconds * 1000));
    const double cpu = vx_bench_process_cpu_seconds(daemon->process) - cpu_before;
    const double elapsed = (double)(uv_hrtime() - began_ns) * 1e-9;
    printf("idle_cpu_pct %.4f\n", 100 * cpu / elapsed);
    printf("idle_rss_mib %.2f\n", vx_bench_resident_bytes(daemon->process) / (1 << 20));

    vx_bench_question question;
    json_t *status;
    VX_TRY(vx_bench_pose(daemon, VX_WORDS("status"), &question));
    VX_TRY(vx_bench_answer(&question, &status));
    const double skipped = vx_bench_figure(status, "steps_skipped");
    json_decref(status);
    printf("steps_skipped %.0f\n", skipped);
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
    return vx_bench_daemon_stop(&daemon, watch(&daemon, size.seconds));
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
