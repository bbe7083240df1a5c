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

KERNEL words levels_at(const layers *channel, int z, int vector) {
    uint16_t part = (uint16_t)(z & 3);
    return BETWEEN(shorts, channel->vectors[z >> 2][vector], channel->vectors[(z >> 2) + 1][vector],
                   part);
}

/* Caves take a solidity that no rule accepts. */
KERNEL words solidity_at(const layers *channels, bool has_caves, int z, int vector) {
    words solidity = levels_at(&channels[VX_SOLIDITY], z, vector);
    if (!has_caves)
        return solidity;
    words distance = magnitude(levels_at(&channels[VX_CAVE_A], z, vector)) +
                     magnitude(levels_at(&channels[VX_CAVE_B], z, vector));
    words hollow =
        (words)((shorts)distance < (shorts)levels_at(&channels[VX_CAVE_WIDTH], z, vector));
    return solidity - (hollow & (4 * VX_LEVEL_LIMIT));
}

KERNEL words random_at(uint64_t key, words index) {
    words bits = (index ^ (uint16_t)key) * 0x9e37;
    bits = ((bits ^ bits >> 8) + (uint16_t)(key >> 16)) * 0x88b5;
    bits = ((bits ^ bits >> 7) + (uint16_t)(key >> 32)) * 0xdb2d;
    return bits ^ bits >> 9;
}

KERNEL shorts qualifies(const vx_candidate *candidate, const words *levels, int field) {
    return (shorts)(levels[field] + all_pairs(candidate->shift[field])) <
           (shorts)all_pairs(candidate->limit[field]);
}

/* Lays the weights of the qualifying candidates end to end, and finds where a random point falls.
 * Where none qualifies it falls past them all, on air. */
KERNEL words choose_by_weight(const vx_candidates *candidates, const words *levels, words random) {
    words ends[VX_MAX_RULES], total = {0}, choice = {0};
    const size_t count = candidates->count;
    for (size_t i = 0; i < count; i++) {
        const vx_candidate *candidate = &candidates->items[i];
        shorts fits = qualifies(candidate, levels, VX_SOLIDITY) &
                      qualifies(candidate, levels, VX_HUMIDITY) &
                      qualifies(candidate, levels, VX_TEMPERATURE) &
                      qualifies(candidate, levels, VX_RICHNESS);
        total += (words)fits & all_pairs(candidate->weight);
        ends[i] = total;
    }
    words point = multiply_high(random, total);
    for (size_t i = 0; i < count; i++)
        choice += (words)(ends[i] <= point) & all_pairs(candidates->items[i].next_choice);
    return choice;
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
    for (unsigned first = 0; first < VX_CHUNK_VOLUME; first += WORD_LANES) {
        int z = (int)(first / LAYER_BLOCKS), vector = (int)(first % LAYER_BLOCKS / WORD_LANES);
        words solidity = solidity_at(channels, lattice->has_caves, z, vector);
        if (!any_lane((shorts)solidity >= candidates->lowest_solidity))
            continue;
        const words levels[VX_NOISE_FIELDS] = {
            solidity,
            levels_at(&channels[VX_HUMIDITY], z, vector),
            levels_at(&channels[VX_TEMPERATURE], z, vector),
            levels_at(&channels[VX_RICHNESS], z, vector),
        };
        words random = random_at(candidates->random_key, lanes + (uint16_t)first);
        narrowed_words bytes =
            __builtin_convertvector(choose_by_weight(candidates, levels, random), narrowed_words);
        memcpy(&choices[first], &bytes, sizeof bytes);
    }
}
