/* The pages of an Ogg file. libsndfile skips a damaged one and takes what is left of a cut file. */
#pragma once

#include "core/memory.h"

/* Fails unless the file begins with one whole stream of Vorbis and has no other. `size` gets the
 * stream's, without any tag that follows it. */
vx_err vx_ogg_check(vx_bytes file, size_t *size);
