/* Processes and their threads: which cores they run on, and what they use. */
#pragma once

#include <sys/types.h>

#include "core/array.h"

typedef enum vx_bench_core { VX_SERVER_CORE, VX_CLIENT_CORE } vx_bench_core;
/* Confines the calling thread and its future threads and children to the first or the last core
 * that the program was given. */
void vx_bench_take_core(vx_bench_core core);
/* Confines every thread of this process to the first `count` of those cores, or all that there are.
 */
void vx_bench_take_cores(unsigned count);

/* Of all the threads of a process. */
double vx_bench_process_cpu_seconds(pid_t process);
double vx_bench_resident_bytes(pid_t process);

enum { VX_BENCH_THREAD_NAMES = 16, VX_THREAD_NAME_SIZE = 16 };

/* CPU time by the threads' names. The main thread is "loop" and comes first, and those without a
 * name of their own are "other". */
typedef struct vx_thread_times {
    size_t count;
    struct vx_thread_time {
        char name[VX_THREAD_NAME_SIZE];
        double seconds;
    } items[VX_BENCH_THREAD_NAMES];
} vx_thread_times;

vx_thread_times vx_thread_times_of(pid_t process);
/* What they have used since `before`. */
vx_thread_times vx_thread_times_since(pid_t process, const vx_thread_times *before);
/* Prints each name's share, and its part of `cpu_us_per_player_step`. */
void vx_thread_times_print(const vx_thread_times *times, const char *prefix,
                           double cpu_us_per_player_step);

/* Runs `work` in a process of its own, so that it finds no memory that earlier work has freed. What
 * it leaves in the `size` bytes of `state` comes back, and so does its error. */
vx_err vx_bench_run_apart(vx_err (*work)(void *state), void *state, size_t size);
