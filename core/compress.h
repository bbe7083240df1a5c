/* zstd, with one reused context per thread. */
#pragma once

#include "core/buffer.h"

/* Both append to `out`. */
void vx_compress(vx_writer *out, vx_bytes plain);
/* Refuses a frame that is damaged, or whose content is over `max_size`, before allocating. */
vx_err vx_decompress(vx_writer *out, vx_bytes frame, size_t max_size);
