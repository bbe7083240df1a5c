/* A target is a few related decoders, of which an input's first byte chooses one. Whatever ends the
 * process is a finding: a sanitizer, an assertion of the product's, or one of the target's. */
#pragma once

#include "core/array.h"
#include "core/buffer.h"

typedef struct fuzz_decoder {
    void (*run)(vx_bytes input);
    void (*sow)(void); /* calls fuzz_seed() */
} fuzz_decoder;

typedef struct fuzz_target {
    const char *name;
    size_t max_size;           /* of a mutated input */
    unsigned quick_mutations;  /* about a second's worth */
    fuzz_decoder decoders[12]; /* findings start with an index, so add only at the end */
} fuzz_target;

/* Each is targets/NAME.c. */
/* clang-format off */
#define FUZZ_TARGETS(X) \
    X(bundles) X(client) X(cluster) X(commands) X(config) X(content) X(core) \
    X(datagrams) X(imports) X(levels) X(recordings) X(records) X(server) \
    X(shared_accounts) X(web)
/* clang-format on */

#define FUZZ_DECLARE(name) extern const fuzz_target fuzz_##name##_target;
FUZZ_TARGETS(FUZZ_DECLARE)

typedef VX_ARRAY(vx_writer) fuzz_inputs;

/* ---- For drivers ---- */

/* Readies the process for the target. An unknown name ends it. */
const fuzz_target *fuzz_start(const char *name);
void fuzz_run(const fuzz_target *target, vx_bytes input);
fuzz_inputs fuzz_seeds_of(const fuzz_target *target);
void fuzz_inputs_free(fuzz_inputs *inputs);

/* ---- For targets ---- */

/* For what must succeed whatever the input was. */
#define FUZZ_OK(call) \
    ((call) ? vx_panic("%s:%d: %s: %s", __FILE__, __LINE__, #call, vx_error_message()) : (void)0)

/* Whether the call succeeded. A refusal must come with a message. */
#define FUZZ_ACCEPTS(call) (vx_error_set("%s", ""), fuzz_accepted(call))
bool fuzz_accepted(vx_err err);

void fuzz_seed(vx_bytes seed);
void fuzz_seed_text(const char *text);
/* Empties the writer too. */
void fuzz_seed_written(vx_writer *seed);
/* Every file that matches a pattern such as "config/server.conf" in the source tree. */
void fuzz_seed_files(const char *pattern);

/* A copy with a NUL after it, for the caller to free. */
char *fuzz_text_of(vx_bytes bytes);
/* Takes one byte off the front; 0 if there is none. */
uint8_t fuzz_take_byte(vx_bytes *input);

/* An input of several pieces has a mark after each. Unlike a length, that survives insertions. */
void fuzz_end_piece(vx_writer *input);
bool fuzz_take_piece(vx_bytes *input, vx_bytes *piece);
