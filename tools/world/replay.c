#include "server/replay/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "core/dates.h"
#include "core/log.h"
#include "core/progress.h"
#include "core/team.h"
#include "core/text.h"
#include "reading.h"
#include "server/tape/files.h"
#include "world/terrain/generator.h"

static vx_err show_progress(void *progress, const vx_replay_summary *summary) {
    vx_progress_update(progress, summary->bytes);
    return vx_tool_interrupted();
}

/* A step's lines come before the count has moved on. */
static void print_line(void *user, vx_log_level level, const char *line) {
    const vx_replay_summary *summary = user;
    char date[VX_DATE_TEXT_SIZE];
    fprintf(stderr, "%s step %" PRIu64 " %s: %s\n", vx_date_text(summary->unix_ms, date),
            summary->tick, vx_log_level_names[level], line);
}

static void report(vx_tool *tool, const vx_replay_summary *summary, double seconds) {
    vx_tool_answer(tool, "release", vx_tool_text(summary->release));
    vx_tool_answer(tool, "tick", json_integer((json_int_t)summary->tick));
    vx_tool_answer(tool, "steps", json_integer((json_int_t)summary->steps));
    vx_tool_answer(tool, "hashes", json_integer((json_int_t)summary->checks));
    vx_tool_answer(tool, "hash", json_sprintf("%016" PRIx64, summary->hash));
    vx_tool_answer(tool, "complete", json_boolean(summary->complete));
    vx_tool_answer(tool, "seconds", json_real(seconds));
}

static void say_success(const vx_tool *tool, const vx_replay_def *def,
                        const vx_replay_summary *summary, double seconds) {
    const double recorded = (double)summary->steps * VX_STEP_MS / 1000;
    vx_tool_say(tool, "replayed %" PRIu64 " steps (%.1f s) in %.1f s, up to step %" PRIu64,
                summary->steps, recorded, seconds, summary->tick);
    vx_tool_say(tool, "all %" PRIu64 " hashes agree; the last is %016" PRIx64, summary->checks,
                summary->hash);
    if (def->until_tick && summary->tick >= def->until_tick)
        return;
    if (!summary->complete)
        vx_tool_say(tool, "the recording ends here without a stop: the server crashed, was killed "
                          "or still runs, or its log says why it gave up recording");
    else if (def->until_tick)
        vx_tool_say(tool, "the server was stopped before step %" PRIu64, def->until_tick);
}

/* So that `voxeld --user-dir` finds the mods as well. */
static vx_err keep_world(const char *root, const char *target) {
    char *user = vx_format("%s/" VX_PACKED_USER, root);
    char *mods = vx_format("%s/" VX_PACKED_MODS, root), *kept_mods = vx_format("%s/mods", user);
    vx_err err = (vx_file_exists(mods) && rename(mods, kept_mods) != 0) || rename(user, target) != 0
                     ? vx_file_fail("create", target)
                     : VX_OK;
    free(user);
    free(mods);
    free(kept_mods);
    return err;
}

/* Shared with the process that replays. */
typedef struct outcome {
    vx_replay_summary summary;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];
} outcome;

static void replay(vx_replay_def def, bool logs, outcome *result) {
    struct stat info = {0};
    fstat(def.descriptor, &info);
    vx_progress progress = vx_progress_begin("replaying", (uint64_t)info.st_size);
    progress.on_terminal &= !logs;
    def.progress = show_progress;
    def.user = &progress;
    if (logs)
        vx_log_set_sink(print_line, &result->summary);
    result->err = vx_replay_run(&def, &result->summary);
    vx_text_copy(result->message, sizeof result->message, vx_error_message());
    vx_progress_end(&progress);
}

/* A crash is what many a recording is made for, so it must leave somebody to report it. */
static vx_err replay_in_child(const vx_replay_def *def, bool logs, vx_replay_summary *summary) {
    outcome *result =
        mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = result == MAP_FAILED ? -1 : fork();
    if (child < 0)
        return vx_fail(VX_ERR_IO, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        replay(*def, logs, result);
        exit(0);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        kill(child, SIGKILL);
    *summary = result->summary;
    vx_err err = result->err ? vx_fail(result->err, "%s", result->message) : VX_OK;
    munmap(result, sizeof *result);
    VX_TRY(vx_tool_interrupted());
    if (!status)
        return err;
    return vx_fail(VX_ERR_INVALID, "%s: the server crashed after step %" PRIu64 " (%s)", def->name,
                   summary->tick, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave up");
}

static vx_err run(vx_tool *tool, const vx_replay_def *def, const char *keep) {
    vx_replay_summary summary = {0};
    const uint64_t begun_ns = uv_hrtime();
    const vx_err err = replay_in_child(def, vx_args_has(tool->args, "log"), &summary);
    const double seconds = (double)(uv_hrtime() - begun_ns) / 1e9;
    report(tool, &summary, seconds);
    if (!err)
        say_success(tool, def, &summary, seconds);
    else if (summary.older || (summary.release[0] && strcmp(summary.release, VX_VERSION) != 0))
        vx_error_set("%s; another release (%s) recorded it, and is the one to replay it. This one "
                     "can restore the world that it begins with",
                     vx_error_message(), summary.release);
    if (keep && (!err || summary.steps)) {
        VX_TRY(keep_world(def->root, keep));
        vx_tool_say(tool, "the world is in the user directory %s", keep);
    }
    return err;
}

/* Beside the folder that is to be kept, so that a rename can make that. */
static vx_err run_in_scratch(vx_tool *tool, vx_replay_def *def) {
    const char *keep = vx_args_string(tool->args, "keep", NULL);
    if (keep && vx_file_exists(keep))
        return vx_fail(VX_ERR_EXISTS, "%s exists; --keep makes a new folder", keep);
    size_t length = keep ? strlen(keep) : 0;
    while (length && keep[length - 1] == '/')
        length--;
    char *scratch = keep ? vx_format("%.*s.XXXXXX", (int)length, keep) : vx_scratch_pattern();
    vx_tool_defer_signals();
    char *root = mkdtemp(scratch) ? realpath(scratch, NULL) : NULL;
    vx_err err = root ? VX_OK : vx_file_fail("create the folder", keep ? keep : scratch);
    if (root) {
        def->root = root;
        err = run(tool, def, keep);
        vx_file_remove_tree(root);
    }
    free(root);
    free(scratch);
    return err;
}

vx_err vx_tool_replay(vx_tool *tool) {
    int64_t threads = 2, cores = 1, until = 0;
    VX_TRY(vx_args_int(tool->args, "cores", 1, VX_TEAM_MAX_THREADS, &cores));
    VX_TRY(vx_args_int(tool->args, "threads", 0, VX_POOL_MAX_THREADS, &threads));
    VX_TRY(vx_args_int(tool->args, "until", 1, INT64_MAX, &until));
    const char *vector_path = vx_args_string(tool->args, "vector-path", "auto");
    if (vx_vector_path_force(vector_path))
        return vx_context(VX_ERR_USAGE, "--vector-path");
    const char *named = vx_args_string(tool->args, "modules-dir", NULL);
    char *modules_dir = named ? realpath(named, NULL) : NULL;
    if (named && !modules_dir)
        return vx_file_fail("find", named);
    vx_replay_def def = {.descriptor = open(tool->file, O_RDONLY | O_CLOEXEC),
                         .name = tool->file,
                         .modules_dir = modules_dir,
                         .vector_path = vector_path,
                         .threads = (unsigned)threads,
                         .cores = (unsigned)cores,
                         .until_tick = (uint64_t)until};
    vx_err err = def.descriptor < 0 ? vx_file_fail("read", tool->file) : run_in_scratch(tool, &def);
    if (def.descriptor >= 0)
        close(def.descriptor);
    free(modules_dir);
    return err;
}
