#include "process.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/text.h"

enum {
    PROC_TEXT_SIZE = 4096,
    FIELDS_BEFORE_TIMES = 11 /* in a thread's `stat`, after its name */
};

typedef VX_ARRAY(pid_t) thread_list;

static thread_list threads_of(pid_t process) {
    thread_list threads = {0};
    char *path = vx_format("/proc/%d/task", (int)process);
    DIR *folder = opendir(path);
    free(path);
    if (!folder)
        return threads;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (isdigit((unsigned char)entry->d_name[0]))
            vx_array_push(&threads, (pid_t)strtol(entry->d_name, NULL, 10));
    closedir(folder);
    return threads;
}

/* Frees `path`. The text is empty if the file cannot be read. */
static void read_proc(char *path, char text[PROC_TEXT_SIZE]) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    const ssize_t size = fd < 0 ? 0 : read(fd, text, PROC_TEXT_SIZE - 1);
    text[VX_MAX(size, 0)] = 0;
    if (fd >= 0)
        close(fd);
}

/* ---- Cores ---- */

static const cpu_set_t *given_cores(void) {
    static cpu_set_t given;
    if (CPU_COUNT(&given) == 0)
        sched_getaffinity(0, sizeof given, &given);
    return &given;
}

void vx_bench_take_core(vx_bench_core core) {
    const cpu_set_t *given = given_cores();
    int chosen = -1;
    for (int i = 0; i < CPU_SETSIZE; i++)
        if (CPU_ISSET(i, given) && (chosen < 0 || core == VX_CLIENT_CORE))
            chosen = i;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(chosen, &one);
    sched_setaffinity(0, sizeof one, &one);
}

void vx_bench_take_cores(unsigned count) {
    const cpu_set_t *given = given_cores();
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    for (int i = 0; i < CPU_SETSIZE && (unsigned)CPU_COUNT(&chosen) < count; i++)
        if (CPU_ISSET(i, given))
            CPU_SET(i, &chosen);
    thread_list threads = threads_of(getpid());
    VX_EACH (thread, &threads)
        sched_setaffinity(*thread, sizeof chosen, &chosen);
    vx_array_free(&threads);
}

/* ---- Use ---- */

double vx_bench_process_cpu_seconds(pid_t process) {
    clockid_t clock;
    struct timespec now;
    if (clock_getcpuclockid(process, &clock) || clock_gettime(clock, &now))
        return NAN;
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double vx_bench_resident_bytes(pid_t process) {
    char text[PROC_TEXT_SIZE];
    read_proc(vx_format("/proc/%d/smaps_rollup", (int)process), text);
    const char *line = strstr(text, "\nRss:");
    return line ? strtod(line + strlen("\nRss:"), NULL) * 1024 : NAN;
}

/* Without a name if the thread has ended. */
static struct vx_thread_time read_thread(pid_t process, pid_t thread) {
    struct vx_thread_time found = {0};
    char text[PROC_TEXT_SIZE];
    read_proc(vx_format("/proc/%d/task/%d/stat", (int)process, (int)thread), text);
    const char *name = strchr(text, '(');
    char *field = strrchr(text, ')');
    if (!name || !field)
        return found;
    vx_text_copy(found.name, VX_MIN((size_t)(field - name), sizeof found.name), name + 1);
    for (int i = 0; field && i <= FIELDS_BEFORE_TIMES; i++)
        field = strchr(field + 1, ' ');
    for (int i = 0; field && i < 2; i++) /* in the program, then in the kernel */
        found.seconds += strtod(field, &field) / (double)sysconf(_SC_CLK_TCK);
    return found;
}

static void add_time(vx_thread_times *times, const char *name, double seconds) {
    size_t at = 0;
    while (at < times->count && strcmp(times->items[at].name, name) != 0)
        at++;
    VX_ASSERT(at < VX_BENCH_THREAD_NAMES);
    times->count = VX_MAX(times->count, at + 1);
    vx_text_copy(times->items[at].name, VX_THREAD_NAME_SIZE, name);
    times->items[at].seconds += seconds;
}

vx_thread_times vx_thread_times_of(pid_t process) {
    vx_thread_times times = {0};
    const struct vx_thread_time loop = read_thread(process, process);
    add_time(&times, "loop", loop.seconds);
    thread_list threads = threads_of(process);
    VX_EACH (thread, &threads) {
        struct vx_thread_time other = read_thread(process, *thread);
        if (*thread == process || !other.name[0])
            continue;
        const bool named = strcmp(other.name, loop.name) != 0;
        other.name[strcspn(other.name, " -0123456789")] = 0;
        add_time(&times, named ? other.name : "other", other.seconds);
    }
    vx_array_free(&threads);
    return times;
}

vx_thread_times vx_thread_times_since(pid_t process, const vx_thread_times *before) {
    vx_thread_times times = vx_thread_times_of(process);
    for (size_t i = 0; i < before->count; i++)
        add_time(&times, before->items[i].name, -before->items[i].seconds);
    for (size_t i = 0; i < times.count; i++) /* a thread that has ended takes its time along */
        times.items[i].seconds = VX_MAX(times.items[i].seconds, 0);
    return times;
}

void vx_thread_times_print(const vx_thread_times *times, const char *prefix,
                           double cpu_us_per_player_step) {
    double all = 0;
    for (size_t i = 0; i < times->count; i++)
        all += times->items[i].seconds;
    for (size_t i = 0; i < times->count && all > 0; i++) {
        const double share = times->items[i].seconds / all;
        printf("%sthread_%s_pct %.1f\n", prefix, times->items[i].name, 100 * share);
        printf("%sthread_%s_us_per_player_step %.3f\n", prefix, times->items[i].name,
               share * cpu_us_per_player_step);
    }
}

/* ---- Children ---- */

typedef struct outcome {
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];
    unsigned char state[];
} outcome;

vx_err vx_bench_run_apart(vx_err (*work)(void *state), void *state, size_t size) {
    outcome *shared = mmap(NULL, sizeof *shared + size, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return vx_fail(VX_ERR_IO, "cannot share memory with a process: %s", strerror(errno));
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        shared->err = work(state);
        vx_text_copy(shared->message, sizeof shared->message, vx_error_message());
        memcpy(shared->state, state, size);
        _exit(0);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        kill(child, SIGKILL);
    vx_err err = VX_OK;
    if (status)
        err = vx_fail(VX_ERR_IO, "a process of the benchmark did not run to its end");
    else if (shared->err)
        err = vx_fail(shared->err, "%s", shared->message);
    else
        memcpy(state, shared->state, size);
    munmap(shared, sizeof *shared + size);
    return err;
}
