/* What `players` and `survival` share. */
#pragma once

#include "bench.h"
#include "session.h"

/* Opens a session in which each player has a spawn spot, once they are spread over so many worlds.
 * Close it after a failure too. */
vx_err vx_bench_players_open(const vx_args *args, uint32_t count, uint32_t worlds,
                             vx_bench_mods mods, vx_bench_session **session);
/* The players join, leave their creatures, and get their terrain. */
vx_err vx_bench_players_arrive(vx_bench_session *session, vx_bench_size size,
                               const vx_scenario *scenario);
/* Measures, and prints the figures. */
vx_err vx_bench_players_measure(vx_bench_session *session, vx_bench_size size, double *cpu_share);
