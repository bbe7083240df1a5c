/* The second half of the kernel: from the lattice to a choice of type at every block. */
#pragma once

#include "world/terrain/kernel_vectors.h"

/* The 16 blocks along x, whatever the path's own width. */
typedef uint16_t row VECTOR_OF(2 * VX_CHUNK_SIDE);
typedef int16_t signed_row VECTOR_OF(2 * VX_CHUNK_SIDE);

enum { LAYER_BLOCKS = VX_CHUNK_SIDE * VX_CHUNK_SIDE, LAYER_VECTORS = LAYER_BLOCKS / WORD_LANES };

/* One channel at every block of the five layers that hold lattice points. */
typedef union layers {
    row rows[VX_LATTICE_SIDE][VX_CHUNK_SIDE];
    words vectors[VX_LATTICE_SIDE][LAYER_VECTORS];
} layers;

/* vx_level_between() in each lane. A macro, because a row may be too wide to pass in registers. */
#define BETWEEN(signed_type, a, b, part) \
    ((a) + (__typeof__(a))((signed_type)(((b) - (a)) * (part)) >> 2))

KERNEL void fill_layers(const int16_t *levels, layers *out) {
    static const row quarters = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
    uint64_t fourfold[VX_LATTICE_POINTS];
    for (int i = 0; i < VX_LATTICE_POINTS; i++)
        fourfold[i] = (uint16_t)levels[i] * 0x0001000100010001u;
    const uint64_t *next = fourfold;
    for (int z = 0; z < VX_LATTICE_SIDE; z++) {
        row lines[VX_LATTICE_SIDE];
        for (int y = 0; y < VX_LATTICE_SIDE; y++, next += VX_LATTICE_SIDE) {
            row left, right;
            memcpy(&left, next, sizeof left);
            memcpy(&right, next + 1, sizeof right);
            lines[y] = BETWEEN(signed_row, left, right, quarters);
        }
#pragma GCC unroll 16
        for (int y = 0; y < VX_CHUNK_SIDE; y++) {
            uint16_t part = (uint16_t)(y % 4);
            out->rows[z][y] = BETWEEN(signed_row, lines[y / 4], lines[y / 4 + 1], part);
        }
    }
}

/* `layer` counts from 0 to 3 within a slab, the space between two layers of the lattice. */
KERNEL words levels_at(const layers *channel, int slab, int layer, int vector) {
    uint16_t part = (uint16_t)layer;
    return BETWEEN(shorts, channel->vectors[slab][vector], channel->vectors[slab + 1][vector],
                   part);
}

/* Caves take a solidity that no rule accepts. */
KERNEL words solidity_at(const layers *channels, bool has_caves, int slab, int layer, int vector) {
    words solidity = levels_at(&channels[VX_SOLIDITY], slab, layer, vector);
    if (!has_caves)
        return solidity;
    words distance = magnitude(levels_at(&channels[VX_CAVE_A], slab, layer, vector)) +
                     magnitude(levels_at(&channels[VX_CAVE_B], slab, layer, vector));
    words hollow = (words)((shorts)distance <
                           (shorts)levels_at(&channels[VX_CAVE_WIDTH], slab, layer, vector));
    return solidity - (hollow & (4 * VX_LEVEL_LIMIT));
}

KERNEL words random_at(uint64_t key, words index) {
    words bits = (index ^ (uint16_t)key) * 0x9e37;
    bits = ((bits ^ bits >> 8) + (uint16_t)(key >> 16)) * 0x88b5;
    bits = ((bits ^ bits >> 7) + (uint16_t)(key >> 32)) * 0xdb2d;
    return bits ^ bits >> 9;
}

/* The blocks at one place of four layers in a row. They share the work of reading a candidate. */
enum { BATCH = VX_LATTICE_STEP };

typedef struct batch {
    words levels[VX_NOISE_FIELDS][BATCH];
    words random[BATCH];
} batch;

#define UNROLLED _Pragma("GCC unroll 4")

/* Adds the candidate's weight in the lanes where it qualifies. */
KERNEL void add_weight(const vx_candidate *candidate, const batch *blocks, words totals[BATCH]) {
    words weights[BATCH];
    UNROLLED
    for (int i = 0; i < BATCH; i++)
        weights[i] = all_pairs(candidate->weight);
    UNROLLED
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        if (!candidate->depends_on[field])
            continue;
        words shift = all_pairs(candidate->shift[field]);
        shorts limit = (shorts)all_pairs(candidate->limit[field]);
        UNROLLED
        for (int i = 0; i < BATCH; i++)
            weights[i] &= (words)((shorts)(blocks->levels[field][i] + shift) < limit);
    }
    UNROLLED
    for (int i = 0; i < BATCH; i++)
        totals[i] += weights[i];
}

/* Lays the weights of the qualifying candidates end to end, and finds where a random point falls.
 * Where none qualifies it falls past them all, on air. */
KERNEL void choose_by_weight(const vx_candidates *candidates, const batch *blocks,
                             uint8_t *choices) {
    shorts ends[VX_MAX_RULES][BATCH], points[BATCH];
    words totals[BATCH] = {{0}}, picks[BATCH] = {{0}};
    const size_t count = candidates->count;
    /* Flipping the top bits lets a signed comparison, which every processor has, do the job. */
    const uint16_t top = 0x8000;
    for (size_t n = 0; n < count; n++) {
        add_weight(&candidates->items[n], blocks, totals);
        UNROLLED
        for (int i = 0; i < BATCH; i++)
            ends[n][i] = (shorts)(totals[i] ^ top);
    }
    UNROLLED
    for (int i = 0; i < BATCH; i++)
        points[i] = (shorts)(multiply_high(blocks->random[i], totals[i]) ^ top);
    for (size_t n = 0; n < count; n++) {
        words step = all_pairs(candidates->items[n].next_choice);
        UNROLLED
        for (int i = 0; i < BATCH; i++)
            picks[i] += ~(words)(ends[n][i] > points[i]) & step;
    }
    UNROLLED
    for (size_t i = 0; i < BATCH; i++) {
        narrowed_words bytes = __builtin_convertvector(picks[i], narrowed_words);
        memcpy(&choices[i * LAYER_BLOCKS], &bytes, sizeof bytes);
    }
}

static TARGET void choose(const vx_lattice *lattice, const vx_candidates *candidates, uint8_t air,
                          uint8_t choices[VX_CHUNK_VOLUME]) {
    layers channels[VX_CHANNELS];
    for (int i = 0; i < (lattice->has_caves ? VX_CHANNELS : VX_NOISE_FIELDS); i++)
        fill_layers(lattice->levels[i], &channels[i]);
    words lanes = {0};
    for (int lane = 0; lane < WORD_LANES; lane++)
        lanes[lane] = (uint16_t)lane;
    memset(choices, air, VX_CHUNK_VOLUME);
    for (int slab = 0; slab < VX_LATTICE_SIDE - 1; slab++) {
        for (int vector = 0; vector < LAYER_VECTORS; vector++) {
            batch blocks;
            shorts solid = {0};
            UNROLLED
            for (int i = 0; i < BATCH; i++) {
                blocks.levels[VX_SOLIDITY][i] =
                    solidity_at(channels, lattice->has_caves, slab, i, vector);
                solid |= (shorts)blocks.levels[VX_SOLIDITY][i] >= candidates->lowest_solidity;
            }
            if (!any_lane(solid))
                continue;
            int first = slab * BATCH * LAYER_BLOCKS + vector * WORD_LANES;
            UNROLLED
            for (int i = 0; i < BATCH; i++) {
                UNROLLED
                for (int field = VX_HUMIDITY; field < VX_NOISE_FIELDS; field++)
                    blocks.levels[field][i] = levels_at(&channels[field], slab, i, vector);
                blocks.random[i] =
                    random_at(candidates->random_key, lanes + (uint16_t)(first + i * LAYER_BLOCKS));
            }
            choose_by_weight(candidates, &blocks, &choices[first]);
        }
    }
}
