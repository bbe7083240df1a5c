/* Changes to an input. None touches its first byte, which chooses the decoder. */
#pragma once

#include "core/buffer.h"
#include "core/random.h"

/* Puts a value from the edge of some range in place of a decimal number, a varint or a float.
 * Random bytes seldom spell those. */
void fuzz_mutate_number(vx_writer *input, vx_random *random);
/* Changes, drops or repeats a few bytes. */
void fuzz_mutate_bytes(vx_writer *input, vx_random *random);
