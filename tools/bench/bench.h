/* What the benchmarks share. Each prints `name value` lines on standard output. */
#pragma once

#include "core/args.h"
#include "core/vfs.h"
#include "world/blocks/position.h"

#define VX_BENCH_STEP_SECONDS (VX_STEP_MS / 1000.0)

/* CPU time of the whole process, which other programs on the machine hardly disturb. */
double vx_bench_cpu_seconds(void);
/* The game data alone, with no user's files or mods. */
vx_err vx_bench_open_data(const vx_args *args, vx_vfs **vfs);

typedef struct vx_bench_size {
    uint32_t count;
    double seconds;
} vx_bench_size;

/* One of the two, as --quick says, and then --count and --seconds. */
vx_err vx_bench_read_size(const vx_args *args, vx_bench_size full, vx_bench_size quick,
                          uint32_t max_count, vx_bench_size *size);

enum { VX_BENCH_CREATURES_PER_PLAYER = 5 };

/* Of each of those, in `players` and `scale`. */
static inline const char *vx_bench_creature_class(int index) {
    return index == 0 ? "base:floater" : "base:walker";
}

vx_err vx_bench_players(const vx_args *args);
vx_err vx_bench_survival(const vx_args *args);
vx_err vx_bench_web(const vx_args *args);
vx_err vx_bench_scale(const vx_args *args);
vx_err vx_bench_gather(const vx_args *args);
vx_err vx_bench_join(const vx_args *args);
vx_err vx_bench_creatures(const vx_args *args);
vx_err vx_bench_generate(const vx_args *args);
vx_err vx_bench_storage(const vx_args *args);
vx_err vx_bench_idle(const vx_args *args);
vx_err vx_bench_unloaded(const vx_args *args);
vx_err vx_bench_arena(const vx_args *args);
vx_err vx_bench_history(const vx_args *args);
vx_err vx_bench_transfer(const vx_args *args);
vx_err vx_bench_drain(const vx_args *args);
vx_err vx_bench_database(const vx_args *args);
