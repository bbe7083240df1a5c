/* The scene of `players`, recorded once and then replayed as fast as it goes: on one core, and on
 * several. A replay seals its output and drops it, and fails if its world differs before the timed
 * steps. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#include "core/file.h"
#include "core/log.h"
#include "core/team.h"
#include "daemon.h"
#include "scene.h"
#include "server/replay/replay.h"

/* Callgrind is told to count only the timed steps. Outside it, these do nothing. */
#ifdef VX_HAS_CALLGRIND
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION (void)0
#define CALLGRIND_STOP_INSTRUMENTATION (void)0
#endif

enum { MAX_PLAYERS = 10000, LEAST_OUTPUT_PERCENT = 95 };

typedef struct replay {
    const vx_bench_scene *scene;
    unsigned cores;
    bool began, ended;
    /* Readings at first, and what the timed steps took once they have ended. */
    double seconds, cpu_seconds;
    vx_thread_times threads;
} replay;

static double now_seconds(void) {
    return (double)uv_hrtime() * 1e-9;
}

static vx_err time_steady_steps(void *user, const vx_replay_summary *summary) {
    replay *self = user;
    if (!self->began && summary->tick >= self->scene->steady_tick) {
        self->began = true;
        vx_bench_take_cores(self->cores);
        self->threads = vx_thread_times_of(getpid());
        self->cpu_seconds = vx_bench_cpu_seconds();
        self->seconds = now_seconds();
        CALLGRIND_START_INSTRUMENTATION;
    } else if (!self->ended && summary->tick >= self->scene->steady_tick + self->scene->steps) {
        CALLGRIND_STOP_INSTRUMENTATION;
        self->ended = true;
        self->seconds = now_seconds() - self->seconds;
        self->cpu_seconds = vx_bench_cpu_seconds() - self->cpu_seconds;
        self->threads = vx_thread_times_since(getpid(), &self->threads);
    }
    return VX_OK;
}

static vx_err replay_in(replay *self, const char *root) {
    const vx_bench_scene *scene = self->scene;
    const vx_replay_def def = {.descriptor = open(scene->path, O_RDONLY | O_CLOEXEC),
                               .name = "the scene",
                               .root = root,
                               .vector_path = vx_args_string(scene->args, "vector-path", NULL),
                               .threads = VX_POOL_DEFAULT_THREADS,
                               .cores = self->cores,
                               .last_checked_tick = scene->steady_tick,
                               .progress = time_steady_steps,
                               .user = self};
    if (def.descriptor < 0)
        return vx_file_fail("read", scene->path);
    vx_replay_summary summary;
    const vx_err err = vx_replay_run(&def, &summary);
    close(def.descriptor);
    VX_TRY(err);
    if (!self->ended)
        return vx_fail(VX_ERR_TRUNCATED, "the recording ends at step %" PRIu64, summary.tick);
    if (summary.bytes_sent * 100 < scene->bytes_sent * LEAST_OUTPUT_PERCENT)
        return vx_fail(VX_ERR_INVALID,
                       "the replay sealed %" PRIu64 " bytes, and the recorded run %" PRIu64,
                       summary.bytes_sent, scene->bytes_sent);
    return VX_OK;
}

static vx_err run_replay(void *state) {
    char *root;
    VX_TRY(vx_bench_make_folder(&root));
    const vx_err err = replay_in(state, root);
    vx_bench_remove_folder(root);
    return err;
}

static vx_err measure(const vx_bench_scene *scene, unsigned cores, double *seconds) {
    replay self = {.scene = scene, .cores = cores};
    VX_TRY(vx_bench_run_apart(run_replay, &self, sizeof self));
    char prefix[32];
    snprintf(prefix, sizeof prefix, "cores_%u_", cores);
    const double player_steps = (double)scene->players * scene->steps;
    printf("%ssteps_per_s %.2f\n", prefix, scene->steps / self.seconds);
    printf("%sus_per_player_step %.3f\n", prefix, self.seconds * 1e6 / player_steps);
    printf("%scpu_us_per_player_step %.3f\n", prefix, self.cpu_seconds * 1e6 / player_steps);
    vx_thread_times_print(&self.threads, prefix, self.cpu_seconds * 1e6 / player_steps);
    *seconds = self.seconds;
    return VX_OK;
}

static vx_err record(void *scene) {
    return vx_bench_scene_record(scene);
}

static vx_err run(vx_bench_scene *scene, unsigned cores) {
    double on_one, on_all;
    VX_TRY(vx_bench_run_apart(record, scene, sizeof *scene));
    printf("steps %u\n", scene->steps);
    VX_TRY(measure(scene, 1, &on_one));
    if (cores > 1) {
        VX_TRY(measure(scene, cores, &on_all));
        printf("speed_ratio_to_one_core %.3f\n", on_one / on_all);
    }
    return VX_OK;
}

vx_err vx_bench_scale(const vx_args *args) {
    vx_bench_size size;
    int64_t cores = 2;
    char *folder;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){2000, 4}, (vx_bench_size){4, 1}, MAX_PLAYERS,
                              &size));
    VX_TRY(vx_args_int(args, "cores", 1, VX_TEAM_MAX_THREADS, &cores));
    VX_TRY(vx_bench_make_folder(&folder));
    vx_log_set_level(VX_LOG_ERROR);
    char *path = vx_format("%s/scene.vxrec", folder);
    vx_bench_scene scene = {.args = args,
                            .folder = folder,
                            .path = path,
                            .players = size.count,
                            .steps = (uint32_t)lround(size.seconds / VX_BENCH_STEP_SECONDS)};
    const vx_err err = run(&scene, (unsigned)cores);
    free(path);
    vx_bench_remove_folder(folder);
    return err;
}
