#include "fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>

#include "core/file.h"
#include "core/log.h"

static const char mark[] = "\n~~\n";

static fuzz_inputs sown;
static size_t sowing; /* the decoder */

static void drop_line(void *user, vx_log_level level, const char *line) {
    (void)user, (void)level, (void)line;
}

const fuzz_target *fuzz_start(const char *name) {
#define ADDRESS(name) &fuzz_##name##_target,
    static const fuzz_target *const targets[] = {FUZZ_TARGETS(ADDRESS)};
    if (!getenv("VX_FUZZ_LOG"))
        vx_log_set_sink(drop_line, NULL);
    for (size_t i = 0; i < VX_COUNT(targets); i++)
        if (strcmp(targets[i]->name, name) == 0)
            return targets[i];
    fprintf(stderr, "voxel-fuzz: \"%s\" is not a file's name in tests/fuzz/targets\n", name);
    exit(2);
}

void fuzz_run(const fuzz_target *target, vx_bytes input) {
    const uint8_t choice = fuzz_take_byte(&input);
    if (choice < VX_COUNT(target->decoders) && target->decoders[choice].run)
        target->decoders[choice].run(input);
}

fuzz_inputs fuzz_seeds_of(const fuzz_target *target) {
    for (sowing = 0; sowing < VX_COUNT(target->decoders); sowing++)
        if (target->decoders[sowing].sow)
            target->decoders[sowing].sow();
    const fuzz_inputs seeds = sown;
    sown = (fuzz_inputs){0};
    return seeds;
}

void fuzz_inputs_free(fuzz_inputs *inputs) {
    VX_EACH (input, inputs)
        vx_writer_free(input);
    vx_array_free(inputs);
}

bool fuzz_accepted(vx_err err) {
    VX_ASSERT(!err || vx_error_message()[0]);
    return !err;
}

void fuzz_seed(vx_bytes seed) {
    vx_writer input = {0};
    vx_write_u8(&input, (uint8_t)sowing);
    vx_write_raw(&input, seed.data, seed.size);
    vx_array_push(&sown, input);
}

void fuzz_seed_text(const char *text) {
    fuzz_seed(vx_text_bytes(text));
}

void fuzz_seed_written(vx_writer *seed) {
    fuzz_seed(vx_writer_bytes(seed));
    vx_writer_free(seed);
}

void fuzz_seed_files(const char *pattern) {
    char *whole = vx_format("%s/%s", VX_SOURCE_DIR, pattern);
    glob_t found;
    VX_ASSERT(glob(whole, GLOB_BRACE, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        vx_file file;
        FUZZ_OK(vx_file_read(found.gl_pathv[i], 1 << 20, &file));
        fuzz_seed(vx_file_bytes(&file));
        vx_file_free(&file);
    }
    globfree(&found);
    free(whole);
}

char *fuzz_text_of(vx_bytes bytes) {
    char *text = vx_alloc(bytes.size + 1, 1);
    return bytes.size ? memcpy(text, bytes.data, bytes.size) : text;
}

uint8_t fuzz_take_byte(vx_bytes *input) {
    if (!input->size)
        return 0;
    input->size--;
    return *input->data++;
}

void fuzz_end_piece(vx_writer *input) {
    vx_write_raw(input, mark, strlen(mark));
}

bool fuzz_take_piece(vx_bytes *input, vx_bytes *piece) {
    if (!input->size)
        return false;
    const uint8_t *end = memmem(input->data, input->size, mark, strlen(mark));
    *piece = (vx_bytes){input->data, end ? (size_t)(end - input->data) : input->size};
    const size_t used = piece->size + (end ? strlen(mark) : 0);
    *input = (vx_bytes){input->data + used, input->size - used};
    return true;
}
