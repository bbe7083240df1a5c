/* The server within the benchmark's process, on a clock that moves one step at a time. */
#pragma once

#include "core/args.h"
#include "server/server.h"

typedef struct vx_bench_host_def {
    const char *folder;          /* its user directory */
    const char *const *settings; /* each SECTION.KEY=VALUE; may be NULL. --set comes after them. */
    bool with_mod;               /* the one in the game data's bench folder */
    bool repeatable;             /* no threads, so that the same calls give the same run */
    const char *record_path;     /* or NULL */
} vx_bench_host_def;

/* Clients reach it by vx_memory_client_create(def.transport). */
typedef struct vx_bench_host {
    vx_server_def def;
    vx_dirs dirs;
    vx_server *server;
    vx_time now;
} vx_bench_host;

/* Close it after a failure too. It must not move meanwhile. */
vx_err vx_bench_host_open(vx_bench_host *host, const vx_args *args, const vx_bench_host_def *def);
/* Returns `err` if that is a failure, and otherwise whether the world was saved. */
vx_err vx_bench_host_close(vx_bench_host *host, vx_err err);
void vx_bench_host_step(vx_bench_host *host);
