/* Passes over a chunk held as one byte per block: the inner loops of vx_voxels_pack(). Every
 * choice must be under `count`, which is at most VX_MAX_CHOICES. */
#pragma once

#include "world/blocks/position.h"

enum { VX_MAX_CHOICES = 256 };

/* Sets the entries of `used` that some block chose; the caller clears it first. */
void vx_choices_mark(const uint8_t choices[VX_CHUNK_VOLUME], unsigned count,
                     bool used[VX_MAX_CHOICES]);
/* Writes `table[choice]` for each block, in 1, 2, 4 or 8 bits. */
void vx_choices_pack(const uint8_t choices[VX_CHUNK_VOLUME], unsigned count,
                     const uint8_t table[VX_MAX_CHOICES], unsigned bits, uint8_t *packed);
/* Spreads values of 1, 2, 4 or 8 bits to a byte each. */
void vx_choices_unpack(const uint8_t *packed, unsigned bits, uint8_t choices[VX_CHUNK_VOLUME]);
/* Writes `table[value]`, which is 0 or 1, in one bit for each of such values. */
void vx_choices_select(const uint8_t *packed, unsigned bits, unsigned count,
                       const uint8_t table[VX_MAX_CHOICES], uint8_t selected[VX_CHUNK_VOLUME / 8]);
