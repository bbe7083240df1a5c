/* The two hot halves of generation. One source, kernel_*.h, is compiled for each vector path. */
#pragma once

#include "world/terrain/site.h"

enum {
    VX_LATTICE_STEP = 4,
    VX_LATTICE_SIDE = VX_CHUNK_SIDE / VX_LATTICE_STEP + 1,
    VX_LATTICE_POINTS = 128, /* 125, and repeats of the last to fill whole vectors */
};

/* After the four fields: a block is hollow where |A| + |B| < WIDTH, which makes winding tunnels. */
enum { VX_CAVE_A = VX_NOISE_FIELDS, VX_CAVE_B, VX_CAVE_WIDTH, VX_CHANNELS };

/* Levels at every fourth block of a chunk and of its far faces; x runs fastest, then y, then z. */
typedef struct vx_lattice {
    _Alignas(64) int16_t levels[VX_CHANNELS][VX_LATTICE_POINTS];
    vx_levels bounds;
    bool has_caves; /* if not, the cave channels are unset */
} vx_lattice;

/* The level `part` quarters of the way from a to b. Blocks go along x, then y, then z. */
static inline int vx_level_between(int a, int b, int part) {
    return a + ((b - a) * part >> 2);
}

/* A rule, ready for vectors. Each number is held twice, as 32 bits are quicker to broadcast.
 * A level qualifies when level + shift < limit, in signed 16-bit arithmetic that wraps. */
typedef struct vx_candidate {
    uint32_t shift[VX_NOISE_FIELDS], limit[VX_NOISE_FIELDS];
    bool depends_on[VX_NOISE_FIELDS]; /* false where the whole chunk qualifies */
    uint32_t weight;
    uint32_t next_choice; /* 1 if the next candidate, or the air after the last, is another type */
} vx_candidate;

typedef struct vx_candidates {
    size_t count;
    int16_t lowest_solidity;
    uint64_t random_key;
    vx_candidate items[VX_MAX_RULES]; /* their weights add up to less than 2^16 */
} vx_candidates;

/* The points round one column of the lattice's cells, and repeats to fill whole vectors. */
enum { VX_COLUMN_POINTS = 4 * VX_LATTICE_SIDE, VX_PROBE_POINTS = 32 };

typedef struct vx_probe {
    _Alignas(64) int32_t offsets[3][VX_PROBE_POINTS]; /* in blocks, within the chunk */
    bool only_solidity;
} vx_probe;

typedef struct vx_kernel {
    void (*sample)(const vx_recipe *recipe, const vx_site *site, vx_lattice *lattice);
    /* The same levels for a few points, in the order asked for. */
    void (*probe)(const vx_recipe *recipe, const vx_site *site, const vx_probe *wanted,
                  vx_lattice *lattice);
    /* Numbers the candidates' types from 0 and air after them, and picks one for each block. */
    void (*choose)(const vx_lattice *lattice, const vx_candidates *candidates, uint8_t air,
                   uint8_t choices[VX_CHUNK_VOLUME]);
} vx_kernel;

extern const vx_kernel vx_kernel_portable, vx_kernel_avx2, vx_kernel_avx512;

const vx_kernel *vx_kernel_in_use(void);
