/* What the benchmarks share. Each prints `name value` lines on standard output. */
#pragma once

#include "core/args.h"

/* CPU time of the whole process, which other programs on the machine hardly disturb. */
double vx_bench_cpu_seconds(void);

vx_err vx_bench_generate(const vx_args *args);
