/* Makes a recording of the scene of `players`, with light players and no clock or socket. The same
 * program, seed and size give the same scene. */
#pragma once

#include "bench.h"

typedef struct vx_bench_scene {
    const vx_args *args;
    const char *folder; /* for the world */
    const char *path;   /* of the recording */
    uint32_t players, steps;

    /* Set by recording. The `steps` after this tick are in a steady state, and end the recording.
     */
    uint64_t steady_tick;
    uint64_t bytes_sent; /* in the whole of it */
} vx_bench_scene;

/* Prints the workload of the steady steps, and fails if that falls short. */
vx_err vx_bench_scene_record(vx_bench_scene *scene);
