#include "daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "core/dirs.h"
#include "core/file.h"
#include "core/number.h"
#include "core/vfs.h"

enum {
    START_SECONDS = 120,
    LOG_POLL_US = 100,
    MAX_OUTPUT = 64 << 20,
    QUOTED_LOG_BYTES = 300,
    OPEN_FOLDERS = 16,
};

typedef VX_ARRAY(const char *) word_list;

vx_err vx_bench_make_folder(char **folder) {
    const char *parent = getenv("TMPDIR");
    char *name = vx_format("%s/voxel-bench.XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(name)) {
        vx_err err = vx_file_fail("make", name);
        free(name);
        return err;
    }
    *folder = name;
    return VX_OK;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void vx_bench_remove_folder(char *folder) {
    if (folder)
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

/* fork() would copy the page tables of all the bots, and make each of their pages fault again, just
 * as a measurement begins. posix_spawn() can set neither the core nor the signal. */
/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static pid_t spawn(const char *path, char *const *words, int output, vx_bench_core core) {
    const pid_t child = vfork();
    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    vx_bench_take_core(core);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execv(path, words);
    perror(path);
    _exit(1);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

/* Runs the program words[0] from the daemon's folder of programs, writing to the file `output`. It
 * does not outlive this process. */
static vx_err launch(const vx_bench_daemon *daemon, word_list *words, const char *output,
                     vx_bench_core core, pid_t *child) {
    char own[4096];
    size_t size = sizeof own;
    if (uv_exepath(own, &size))
        return vx_fail(VX_ERR_IO, "cannot tell where the programs are");
    int fd = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return vx_file_fail("create", output);
    *strrchr(own, '/') = 0;
    char *path = vx_format("%s/%s", daemon->programs ? daemon->programs : own, words->items[0]);
    vx_array_push(words, NULL);
    const pid_t forked = spawn(path, (char *const *)words->items, fd, core);
    vx_err err = forked < 0 ? vx_file_fail("run", path) : VX_OK;
    *child = VX_MAX(forked, 0);
    close(fd);
    free(path);
    return err;
}

static vx_err fail_with_output(const char *program, const char *output) {
    vx_file text = {0};
    VX_TRY(vx_file_read(output, MAX_OUTPUT, &text));
    size_t start = text.size - VX_MIN(text.size, QUOTED_LOG_BYTES);
    vx_err err = vx_fail(VX_ERR_IO, "%s failed: %s", program, (const char *)text.data + start);
    vx_file_free(&text);
    return err;
}

static bool find_address(const char *log, char address[VX_ADDRESS_TEXT_SIZE]) {
    vx_file text = {0};
    if (vx_file_read(log, MAX_OUTPUT, &text))
        return false;
    const char *line = strstr((const char *)text.data, "listening on ");
    bool found = line && strchr(line, '\n') && sscanf(line, "listening on %21s", address) == 1;
    vx_file_free(&text);
    return found;
}

static vx_err await_listening(vx_bench_daemon *daemon, const char *log, uint64_t launched_ns) {
    while (!find_address(log, daemon->address)) {
        if (waitpid(daemon->process, NULL, WNOHANG) != 0) {
            daemon->process = 0;
            return fail_with_output(daemon->name, log);
        }
        if (uv_hrtime() - launched_ns > START_SECONDS * (uint64_t)1e9)
            return vx_fail(VX_ERR_TIMEOUT, "%s did not listen within %d s", daemon->name,
                           START_SECONDS);
        usleep(LOG_POLL_US);
    }
    daemon->start_seconds = (double)(uv_hrtime() - launched_ns) * 1e-9;
    return VX_OK;
}

static void add_words(word_list *list, const char *const *words) {
    for (; *words; words++)
        vx_array_push(list, *words);
}

/* Links each mod of a folder of the game data into the user directory's mods. */
static vx_err link_mods(const vx_dirs *dirs, const char *folder) {
    char *source = vx_format("%s/%s", dirs->data, folder);
    vx_vfs_listing listing = {0};
    vx_err err = vx_vfs_list_host(source, &listing);
    if (!err)
        err = vx_file_make_dirs(dirs->mods);
    VX_EACH (entry, &listing) {
        char *from = vx_format("%s/%s", source, entry->name);
        char *to = vx_format("%s/%s", dirs->mods, entry->name);
        if (!err && symlink(from, to) != 0)
            err = vx_file_fail("link", to);
        free(from);
        free(to);
    }
    vx_vfs_listing_free(&listing);
    free(source);
    return err;
}

vx_err vx_bench_daemon_start(const vx_args *args, const vx_bench_daemon_def *def,
                             vx_bench_daemon *daemon) {
    *daemon = (vx_bench_daemon){.name = "voxeld",
                                .folder = def->folder,
                                .programs = vx_args_string(args, "programs", NULL)};
    vx_dirs dirs;
    VX_TRY(vx_dirs_resolve(def->folder, vx_args_string(args, "data-dir", NULL), NULL, &dirs));
    char *log = vx_format("%s/log", def->folder);
    word_list words = {0};
    add_words(&words, VX_WORDS("voxeld", "--bind", "127.0.0.1", "--port", "0", "--user-dir",
                               def->folder, "--data-dir", dirs.data));
    add_words(&words, VX_WORDS("--seed", vx_args_string(args, "seed", "1")));
    for (const char *const *setting = def->settings; setting && *setting; setting++)
        add_words(&words, VX_WORDS("--set", *setting));
    for (size_t i = 0; vx_args_nth(args, "set", i); i++)
        add_words(&words, VX_WORDS("--set", vx_args_nth(args, "set", i)));

    vx_err err = def->mods == VX_BENCH_NO_MOD ? VX_OK : link_mods(&dirs, "bench");
    if (!err && def->mods == VX_BENCH_SURVIVAL)
        err = link_mods(&dirs, "mods/survival");

    vx_bench_take_core(VX_CLIENT_CORE);
    uint64_t launched_ns = uv_hrtime();
    if (!err)
        err = launch(daemon, &words, log, VX_SERVER_CORE, &daemon->process);
    if (!err)
        err = await_listening(daemon, log, launched_ns);
    vx_array_free(&words);
    vx_dirs_free(&dirs);
    free(log);
    return err ? vx_bench_daemon_stop(daemon, err) : VX_OK;
}

vx_err vx_bench_web_start(const vx_args *args, const vx_bench_daemon *daemon, const char *folder,
                          vx_bench_daemon *web) {
    *web = (vx_bench_daemon){.name = "voxel-web", .folder = folder, .programs = daemon->programs};
    char *log = vx_format("%s/log", folder);
    word_list words = {0};
    add_words(&words, VX_WORDS(web->name, "--port", "0", "--user-dir", daemon->folder));
    if (vx_args_has(args, "data-dir"))
        add_words(&words, VX_WORDS("--data-dir", vx_args_string(args, "data-dir", NULL)));
    vx_err err = launch(web, &words, log, VX_CLIENT_CORE, &web->process);
    if (!err)
        err = await_listening(web, log, uv_hrtime());
    vx_array_free(&words);
    free(log);
    return err ? vx_bench_daemon_stop(web, err) : VX_OK;
}

vx_err vx_bench_daemon_stop(vx_bench_daemon *daemon, vx_err err) {
    if (!daemon->process)
        return err;
    int status = 0;
    kill(daemon->process, err ? SIGKILL : SIGTERM);
    while (waitpid(daemon->process, &status, 0) < 0 && errno == EINTR)
        continue;
    daemon->process = 0;
    if (err || status == 0)
        return err;
    char *log = vx_format("%s/log", daemon->folder);
    err = fail_with_output(daemon->name, log);
    free(log);
    return err;
}

vx_err vx_bench_time_start(const vx_args *args, const char *folder, uint32_t times, double *ms) {
    double sorted[VX_BENCH_MAX_STARTS] = {0};
    for (uint32_t i = 0; i < times; i++) {
        vx_bench_daemon daemon;
        VX_TRY(vx_bench_daemon_start(args, &(vx_bench_daemon_def){.folder = folder}, &daemon));
        VX_TRY(vx_bench_daemon_stop(&daemon, VX_OK));
        uint32_t place = i;
        for (; place > 0 && sorted[place - 1] > daemon.start_seconds; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = daemon.start_seconds;
    }
    *ms = sorted[times / 2] * 1000;
    return VX_OK;
}

vx_err vx_bench_pose(const vx_bench_daemon *daemon, const char *const *words,
                     vx_bench_question *question) {
    *question = (vx_bench_question){.daemon = daemon, .status = -1};
    char *output = vx_format("%s/answer", daemon->folder);
    word_list all = {0};
    add_words(&all, VX_WORDS("voxelctl", "--json", "--user-dir", daemon->folder));
    add_words(&all, words);
    vx_err err = launch(daemon, &all, output, VX_CLIENT_CORE, &question->process);
    vx_array_free(&all);
    free(output);
    return err;
}

bool vx_bench_answered(vx_bench_question *question) {
    if (question->process && waitpid(question->process, &question->status, WNOHANG) != 0)
        question->process = 0;
    return !question->process;
}

vx_err vx_bench_answer(vx_bench_question *question, json_t **answer) {
    if (question->process)
        waitpid(question->process, &question->status, 0);
    question->process = 0;
    char *output = vx_format("%s/answer", question->daemon->folder);
    json_t *parsed = question->status ? NULL : json_load_file(output, JSON_DECODE_ANY, NULL);
    vx_err err = parsed ? VX_OK : fail_with_output("voxelctl", output);
    if (answer)
        *answer = parsed;
    else
        json_decref(parsed);
    free(output);
    return err;
}

double vx_bench_figure(const json_t *answer, const char *path) {
    for (;;) {
        size_t length = strcspn(path, ".");
        answer = json_object_getn(answer, path, length);
        if (!path[length])
            return json_is_number(answer) ? json_number_value(answer) : NAN;
        path += length + 1;
    }
}

void vx_bench_print_steps(const json_t *profile, const char *prefix) {
    static const char *const figures[][2] = {
        {"steps_per_s", "steps_per_s"},         {"steps_skipped", "steps_skipped"},
        {"steps_degraded", "steps_degraded"},   {"step_cpu_median_ms", "step_cpu_ms.median"},
        {"step_cpu_p99_ms", "step_cpu_ms.p99"}, {"step_cpu_worst_ms", "step_cpu_ms.worst"},
    };
    for (size_t i = 0; i < VX_COUNT(figures); i++)
        printf("%s%s %s\n", prefix, figures[i][0],
               VX_NUMBER((float)vx_bench_figure(profile, figures[i][1])));
    const double share =
        vx_bench_figure(profile, "process_cpu_s") / vx_bench_figure(profile, "seconds");
    printf("%sdaemon_cpu_share %s\n", prefix, VX_NUMBER((float)share));
}
