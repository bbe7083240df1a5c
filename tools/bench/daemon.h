/* The real daemon as a child process, on loopback, with a core to itself. */
#pragma once

#include <jansson.h>

#include "core/args.h"
#include "process.h"
#include "proto/transport.h"

/* A list that NULL ends. */
#define VX_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A new folder under $TMPDIR. The second removes it with all that it holds, and frees the name. */
vx_err vx_bench_make_folder(char **folder);
void vx_bench_remove_folder(char *folder);

typedef enum vx_bench_mods {
    VX_BENCH_NO_MOD,
    VX_BENCH_MOD,      /* the one in the game data's bench folder */
    VX_BENCH_SURVIVAL, /* that, and the survival game */
} vx_bench_mods;

typedef struct vx_bench_daemon_def {
    const char *folder;          /* its user directory */
    const char *const *settings; /* each SECTION.KEY=VALUE; may be NULL. --set comes after them. */
    vx_bench_mods mods;
} vx_bench_daemon_def;

/* All zeroes is one that is not running. */
typedef struct vx_bench_daemon {
    pid_t process;
    const char *name, *folder;
    const char *programs; /* the folder with voxeld and voxelctl, or NULL for this program's */
    char address[VX_ADDRESS_TEXT_SIZE];
    double start_seconds; /* from its launch until it listened */
} vx_bench_daemon;

vx_err vx_bench_daemon_start(const vx_args *args, const vx_bench_daemon_def *def,
                             vx_bench_daemon *daemon);
/* Returns `err` with its message if that is a failure, and otherwise how the daemon ended. */
vx_err vx_bench_daemon_stop(vx_bench_daemon *daemon, vx_err err);

/* Its voxel-web, on the bots' core, with the log in `folder`. It is stopped as a daemon is. */
vx_err vx_bench_web_start(const vx_args *args, const vx_bench_daemon *daemon, const char *folder,
                          vx_bench_daemon *web);

enum { VX_BENCH_MAX_STARTS = 99 };
/* Starts and stops a daemon so many times, and yields the median time until it listened. */
vx_err vx_bench_time_start(const vx_args *args, const char *folder, uint32_t times, double *ms);

/* One run of `voxelctl --json`. A daemon takes one at a time. */
typedef struct vx_bench_question {
    const vx_bench_daemon *daemon;
    pid_t process; /* 0 once it has ended */
    int status;
} vx_bench_question;

vx_err vx_bench_pose(const vx_bench_daemon *daemon, const char *const *words,
                     vx_bench_question *question);
bool vx_bench_answered(vx_bench_question *question);
/* Waits for it. The caller owns the answer; `answer` may be NULL. */
vx_err vx_bench_answer(vx_bench_question *question, json_t **answer);

/* The number at a path such as "step_cpu_ms.p99"; NaN if there is none. */
double vx_bench_figure(const json_t *answer, const char *path);
/* The step rate, step times and CPU share in the answer to `profile`. */
void vx_bench_print_steps(const json_t *profile, const char *prefix);
