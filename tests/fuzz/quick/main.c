/* Runs one target without libFuzzer: its seeds, its findings, and mutations that are the same every
 * time. With VX_FUZZ_LOG set, the product's log is shown. */
#include <glob.h>
#include <stdio.h>

#include "core/args.h"
#include "fuzz/fuzz.h"
#include "fuzz/mutate.h"
#include "fuzz/scratch.h"

static const vx_option options[] = {
    {"mutations", "N", "How many mutated inputs to try"},
    {"seed", "N", "Chooses the mutations"},
};

static const vx_program program = {
    .name = "voxel-fuzz",
    .usage = "[OPTIONS] TARGET [FILE...]",
    .summary = "Feeds a target of tests/fuzz its seeds, findings and mutations, or only the FILEs.",
    .options = options,
    .option_count = VX_COUNT(options),
    .takes_positionals = true,
};

/* The input is in a file meanwhile, which a crash leaves behind, and in an allocation of its own
 * size, so that a read past its end is seen. */
static void run(const fuzz_target *target, vx_bytes input) {
    fuzz_write_file("input", input);
    uint8_t *copy = vx_copy(input.data, input.size);
    fuzz_run(target, (vx_bytes){copy, input.size});
    free(copy);
}

static vx_err run_file(const fuzz_target *target, const char *path) {
    vx_file file;
    VX_TRY(vx_file_read(path, 1 << 20, &file));
    fprintf(stderr, "%s\n", path);
    run(target, vx_file_bytes(&file));
    vx_file_free(&file);
    return VX_OK;
}

static void run_findings(const fuzz_target *target) {
    char *pattern = vx_format("%s/tests/fuzz/findings/%s/*", VX_SOURCE_DIR, target->name);
    glob_t found = {0};
    const int failure = glob(pattern, 0, NULL, &found);
    VX_ASSERT(!failure || failure == GLOB_NOMATCH);
    for (size_t i = 0; i < found.gl_pathc; i++)
        FUZZ_OK(run_file(target, found.gl_pathv[i]));
    globfree(&found);
    free(pattern);
}

static void run_seeds(const fuzz_target *target, int64_t mutations, vx_random random) {
    fuzz_inputs seeds = fuzz_seeds_of(target);
    VX_ASSERT(seeds.count);
    VX_EACH (seed, &seeds)
        run(target, vx_writer_bytes(seed));
    for (int64_t i = 0; i < mutations; i++) {
        const vx_writer *seed = &seeds.items[vx_random_next(&random) % seeds.count];
        vx_writer input = {0};
        vx_write_raw(&input, seed->data, seed->size);
        do
            (vx_random_next(&random) % 2 ? fuzz_mutate_number : fuzz_mutate_bytes)(&input, &random);
        while (vx_random_next(&random) % 2);
        run(target, vx_writer_bytes(&input));
        vx_writer_free(&input);
    }
    fprintf(stderr, "%zu seeds and %lld mutations passed\n", seeds.count, (long long)mutations);
    fuzz_inputs_free(&seeds);
}

static vx_err fuzz(const vx_args *args) {
    if (!args->positionals.count)
        return vx_fail(VX_ERR_USAGE, "name a target");
    const fuzz_target *target = fuzz_start(args->positionals.items[0]);
    int64_t mutations = target->quick_mutations, seed = 1;
    VX_TRY(vx_args_int(args, "mutations", 0, INT64_MAX, &mutations));
    VX_TRY(vx_args_int(args, "seed", 0, INT64_MAX, &seed));
    fprintf(stderr, "After a crash, its input is in %s\n", fuzz_path("input"));
    for (size_t i = 1; i < args->positionals.count; i++)
        VX_TRY(run_file(target, args->positionals.items[i]));
    if (args->positionals.count == 1) {
        run_findings(target);
        run_seeds(target, mutations, (vx_random){.state = (uint64_t)seed});
    }
    return VX_OK;
}

int main(int argc, char **argv) {
    vx_args args;
    vx_err err = vx_args_parse(&program, argc, argv, &args);
    if (!err) {
        err = args.answered ? VX_OK : fuzz(&args);
        vx_args_free(&args);
    }
    return vx_exit_status(&program, err);
}
