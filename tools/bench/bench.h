/* What the benchmarks share. Each prints `name value` lines on standard output. */
#pragma once

#include "core/args.h"
#include "core/vfs.h"

/* CPU time of the whole process, which other programs on the machine hardly disturb. */
double vx_bench_cpu_seconds(void);
/* The game data alone, with no user's files or mods. */
vx_err vx_bench_open_data(const vx_args *args, vx_vfs **vfs);

vx_err vx_bench_crowd(const vx_args *args);
vx_err vx_bench_generate(const vx_args *args);
