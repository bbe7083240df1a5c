/* voxel-fuzz --target=NAME [LIBFUZZER'S ARGUMENTS]
 * voxel-fuzz --target=NAME --seeds=FOLDER       writes the seeds, and prints a value for -max_len
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/file.h"
#include "fuzz/fuzz.h"
#include "fuzz/mutate.h"
#include "fuzz/scratch.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const fuzz_target *target;

static const char *option(int argc, char **argv, const char *prefix) {
    for (int i = 1; i < argc; i++)
        if (strncmp(argv[i], prefix, strlen(prefix)) == 0)
            return argv[i] + strlen(prefix);
    return "";
}

static void write_seeds(const char *folder) {
    fuzz_inputs seeds = fuzz_seeds_of(target);
    for (size_t i = 0; i < seeds.count; i++) {
        char *path = vx_format("%s/seed-%zu", folder, i);
        FUZZ_OK(vx_file_write(path, vx_writer_bytes(&seeds.items[i]), 0666));
        free(path);
    }
    fuzz_inputs_free(&seeds);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    target = fuzz_start(option(*argc, *argv, "--target="));
    const char *folder = option(*argc, *argv, "--seeds=");
    if (folder[0]) {
        write_seeds(folder);
        printf("%zu\n", target->max_size);
        exit(0);
    }
    return 0;
}

/* libFuzzer times an input by the wall clock. By this count, its supervisor can use CPU time. */
static void count_run(void) {
    static int file = -1;
    static uint64_t runs;
    if (file < 0)
        file = open(fuzz_path("runs"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    runs++;
    VX_ASSERT(pwrite(file, &runs, sizeof runs, 0) == sizeof runs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    count_run();
    fuzz_run(target, (vx_bytes){data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    vx_random random = {.state = seed};
    if (size < 2 || max_size < 2)
        return LLVMFuzzerMutate(data, size, max_size);
    if (vx_random_next(&random) % 3)
        return 1 + LLVMFuzzerMutate(data + 1, size - 1, max_size - 1);
    vx_writer input = {0};
    vx_write_raw(&input, data, size);
    fuzz_mutate_number(&input, &random);
    size = VX_MIN(input.size, max_size);
    memcpy(data, input.data, size);
    vx_writer_free(&input);
    return size;
}
