/* A browser with a page of the console open, as voxel-web sees it. Each has a thread. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "map_screen.h"

typedef struct vx_bench_console {
    vx_bench_caller caller;
    unsigned number; /* which chooses its page: the map, health, players, or chat and log */
    pthread_t thread;
    atomic_bool loaded, closing; /* the first is also set when it fails */

    /* The thread's own, until it is closed. */
    vx_map_screen screen;
    unsigned commands;
    uint64_t event_bytes;
    char failure[VX_ERROR_MESSAGE_SIZE];
} vx_bench_console;

vx_err vx_bench_console_open(vx_bench_console *console);
/* Fails if any of its requests did. */
vx_err vx_bench_console_close(vx_bench_console *console);
