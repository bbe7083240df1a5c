#include <stdio.h>
#include <time.h>

#include "bench.h"
#include "bot/bot.h"
#include "core/text.h"

/* X(name, function, help) */
/* clang-format off */
#define BENCHMARKS(X) \
    X("players", vx_bench_players, "Players who roam and build among creatures, beside bare ENet") \
    X("survival", vx_bench_survival, "Such players in the survival game, among chests and crops") \
    X("web", vx_bench_web, "Such players, with open web consoles and without, and the map") \
    X("scale", vx_bench_scale, "A recording of such players, replayed on one core and on several") \
    X("gather", vx_bench_gather, "Players in one place") \
    X("join", vx_bench_join, "A rush of new players, and then of explorers") \
    X("creatures", vx_bench_creatures, "Native and scripted creatures in an arena") \
    X("generate", vx_bench_generate, "Terrain, in chunks per CPU-second") \
    X("storage", vx_bench_storage, "Memory, disk and loading time of chunks") \
    X("idle", vx_bench_idle, "Memory, CPU and time to start, with no players") \
    X("unloaded", vx_bench_unloaded, "The same with many worlds that nobody is in, and without") \
    X("arena", vx_bench_arena, "Temporary worlds for matches, from a level and from a world") \
    X("history", vx_bench_history, "Searches of a box in a long history") \
    X("transfer", vx_bench_transfer, "Players who are sent to another server, and back") \
    X("drain", vx_bench_drain, "A server that hands all its players to another") \
    X("database", vx_bench_database, "What simulated members of a cluster cost its database")
/* clang-format on */

enum { MAX_SECONDS = 600 };

static const struct {
    const char *name;
    vx_err (*run)(const vx_args *args);
} benchmarks[] = {
#define ROW(name, function, help) {name, function},
    BENCHMARKS(ROW)
#undef ROW
};

static const vx_option options[] = {
    {"quick", NULL, "Run at a tiny size, only to see that it works"},
    {"count", "N", "How many players, creatures, chunks, worlds or members, in place of the usual"},
    {"worlds", "N", "Over how many worlds `players` spreads them (default 1)"},
    {"seconds", "S", "How long to measure"},
    {"set", "SECTION.KEY=VALUE", "Change one of the daemon's settings; may be repeated"},
    {"cores", "N", "How many cores `scale` compares with one (default 2)"},
    {"seed", "N", "The world's seed (default 1)"},
    {"terrain", "ID", "The terrain (default base:planetoids)"},
    {"vector-path", "NAME", "auto (the default, as in the daemon), portable, avx2 or avx512"},
    {"database", "CONNECTION", "An empty database on this machine, for the last three"},
    {"programs", "DIR", "Where the voxeld and voxelctl to measure are (default: beside this)"},
    {"data-dir", "DIR", "Where the game data is"},
};

#define HELP_LINE(name, function, help) "\n  " name "\n      " help
static const vx_program program = {
    .name = "voxel-bench",
    .usage = "[OPTIONS] NAME",
    .summary = "Measures one part of the server and prints `name value` lines.",
    .options = options,
    .option_count = VX_COUNT(options),
    .takes_positionals = true,
    .epilogue = "Benchmarks:" BENCHMARKS(HELP_LINE),
};

double vx_bench_cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

vx_err vx_bench_read_size(const vx_args *args, vx_bench_size full, vx_bench_size quick,
                          uint32_t max_count, vx_bench_size *size) {
    *size = vx_args_has(args, "quick") ? quick : full;
    int64_t count = size->count;
    VX_TRY(vx_args_int(args, "count", VX_MIN(quick.count, max_count), max_count, &count));
    size->count = (uint32_t)count;
    return vx_args_float(args, "seconds", 1, MAX_SECONDS, &size->seconds);
}

vx_err vx_bench_open_data(const vx_args *args, vx_vfs **vfs) {
    vx_dirs dirs;
    VX_TRY(vx_dirs_resolve(NULL, vx_args_string(args, "data-dir", NULL), NULL, &dirs));
    vx_err err = vx_vfs_create(&(vx_dirs){.data = dirs.data}, vfs);
    vx_dirs_free(&dirs);
    return err;
}

static vx_err run(const vx_args *args) {
    if (args->positionals.count != 1)
        return vx_fail(VX_ERR_USAGE, "name one benchmark, such as %s", benchmarks[0].name);
    vx_nearest nearest = {.word = args->positionals.items[0]};
    for (size_t i = 0; i < VX_COUNT(benchmarks); i++) {
        if (strcmp(benchmarks[i].name, nearest.word) == 0)
            return benchmarks[i].run(args);
        vx_nearest_offer(&nearest, benchmarks[i].name);
    }
    return vx_fail(VX_ERR_USAGE, "there is no benchmark \"%s\"; did you mean %s?", nearest.word,
                   nearest.best);
}

int main(int argc, char **argv) {
    vx_bot_catch_signals();
    setvbuf(stdout, NULL, _IOLBF, 0);
    vx_err err = vx_args_run(&program, argc, argv, run);
    if (!err && fflush(stdout) != 0)
        err = vx_fail(VX_ERR_IO, "cannot write the results");
    return vx_exit_status(&program, err);
}
