/* Runs each seed in a process of its own, so that a crash or a hang also has its seed printed. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/args.h"
#include "simulation.h"

enum { CPU_SECONDS_PER_SEED = 120, SEEDS_THAT_TRY_EVERYTHING = 16 };

static const vx_option options[] = {
    {"first", "SEED", "The first seed (1)"},
    {"seeds", "N", "How many to run (1)"},
};

static const vx_program program = {
    .name = "simulation",
    .usage = "[OPTIONS]",
    .summary = "Runs a server and its clients on a made-up clock, network and disk.",
    .options = options,
    .option_count = VX_COUNT(options),
};

static vx_err run_seed(int64_t seed, sim_counts *counts) {
    const char *temporary = getenv("TMPDIR");
    char folder[4096];
    snprintf(folder, sizeof folder, "%s/simulation-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        return vx_file_fail("create", folder);
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS_PER_SEED, CPU_SECONDS_PER_SEED});
        sim_run((uint64_t)seed, folder, counts);
        exit(0);
    }
    int status = -1;
    if (child > 0)
        waitpid(child, &status, 0);
    vx_file_remove_tree(folder);
    return status == 0
               ? VX_OK
               : vx_fail(VX_ERR_INVALID,
                         "seed %" PRId64 " failed; run it again with --first %" PRId64, seed, seed);
}

static vx_err report(const sim_counts *counts, int64_t seeds) {
    const char *untried = NULL;
    printf("seeds %" PRId64 "\n", seeds);
#define SIM_PRINT(name)                           \
    printf(#name " %" PRIu64 "\n", counts->name); \
    untried = counts->name ? untried : #name;
    SIM_COUNTS(SIM_PRINT)
    return untried && seeds >= SEEDS_THAT_TRY_EVERYTHING
               ? vx_fail(VX_ERR_INVALID, "these seeds had no %s", untried)
               : VX_OK;
}

static vx_err run(const vx_args *args) {
    int64_t first = 1, seeds = 1;
    VX_TRY(vx_args_int(args, "first", 0, INT32_MAX, &first));
    VX_TRY(vx_args_int(args, "seeds", 1, INT32_MAX, &seeds));
    sim_counts *counts =
        mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    VX_ASSERT(counts != MAP_FAILED);
    for (int64_t seed = first; seed < first + seeds; seed++)
        VX_TRY(run_seed(seed, counts));
    return report(counts, seeds);
}

int main(int argc, char **argv) {
    vx_args args;
    vx_err err = vx_args_parse(&program, argc, argv, &args);
    if (!err) {
        err = args.answered ? VX_OK : run(&args);
        vx_args_free(&args);
    }
    return vx_exit_status(&program, err);
}
