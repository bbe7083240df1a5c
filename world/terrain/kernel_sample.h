/* The first half of the kernel: the fields at a chunk's lattice points. */
#pragma once

#include "world/terrain/kernel_vectors.h"
#include "world/terrain/wave.h"

enum {
    POINT_VECTORS = VX_LATTICE_POINTS / FLOAT_LANES,
    CORE_SHELL = 6, /* blocks round a core that caves leave alone */
    CAVE_TAPER = 4, /* blocks over which a cave narrows to nothing at its roof or the shell */
};

#define POINT(i) ((i) < 124 ? (i) : 124)
#define POINT_X(i) (POINT(i) % 5 * VX_LATTICE_STEP)
#define POINT_Y(i) (POINT(i) / 5 % 5 * VX_LATTICE_STEP)
#define POINT_Z(i) (POINT(i) / 25 * VX_LATTICE_STEP)
#define POINTS_4(f, i) f(i), f((i) + 1), f((i) + 2), f((i) + 3)
#define POINTS_16(f, i) \
    POINTS_4(f, i), POINTS_4(f, (i) + 4), POINTS_4(f, (i) + 8), POINTS_4(f, (i) + 12)
#define POINTS_64(f, i) \
    POINTS_16(f, i), POINTS_16(f, (i) + 16), POINTS_16(f, (i) + 32), POINTS_16(f, (i) + 48)

static const _Alignas(64) int32_t point_offsets[3][VX_LATTICE_POINTS] = {
    {POINTS_64(POINT_X, 0), POINTS_64(POINT_X, 64)},
    {POINTS_64(POINT_Y, 0), POINTS_64(POINT_Y, 64)},
    {POINTS_64(POINT_Z, 0), POINTS_64(POINT_Z, 64)},
};

/* The lattice points to sample: all of a chunk's, or a few. */
typedef struct points {
    const int32_t *offsets[3];
    int vectors;
} points;

KERNEL uints point_blocks(const points *at, int axis, int vector, int32_t corner) {
    return ((const uints *)at->offsets[axis])[vector] + (uint32_t)corner;
}

KERNEL floats point_floats(const points *at, int axis, int vector, int32_t corner) {
    return __builtin_convertvector((ints)point_blocks(at, axis, vector, corner), floats);
}

KERNEL floats corner_at(const vx_wave_cell *cell, int corner, floats x, floats y, floats z) {
    const float *slope = cell->slope[corner];
    return (cell->value[corner] + slope[0] * x) + (slope[1] * y + slope[2] * z);
}

KERNEL floats blend(floats a, floats b, floats share) {
    return a + (b - a) * share;
}

KERNEL floats ease(floats t) {
    return t * t * (3 - 2 * t);
}

/* Gradient noise. A chunk lies within one cell, so its points share eight hashes. Each wave's
 * cells are moved by some chunks, so that those of different waves do not line up. */
KERNEL void add_wave(const points *at, const vx_recipe *recipe, unsigned salt, vx_wave wave,
                     vx_ivec3 chunk, floats sums[POINT_VECTORS]) {
    uint64_t moves = vx_mix64(recipe->seed + salt);
    vx_ivec3 move = vx_i3((uint8_t)moves, (uint8_t)(moves >> 8), (uint8_t)(moves >> 16));
    vx_ivec3 corner = vx_i3_scale(vx_i3_add(chunk, move), VX_CHUNK_SIDE);
    const vx_wave_cell cell =
        *vx_wave_cell_at(recipe, salt, vx_i3_shift_down(corner, wave.size_bits));
    int32_t mask = (1 << wave.size_bits) - 1;
    float scale = 1 / (float)(mask + 1);
    for (int i = 0; i < at->vectors; i++) {
        floats x = point_floats(at, 0, i, corner.x & mask) * scale;
        floats y = point_floats(at, 1, i, corner.y & mask) * scale;
        floats z = point_floats(at, 2, i, corner.z & mask) * scale;
        floats edges[4];
#pragma GCC unroll 4
        for (int edge = 0; edge < 4; edge++)
            edges[edge] = blend(corner_at(&cell, 2 * edge, x, y, z),
                                corner_at(&cell, 2 * edge + 1, x, y, z), ease(x));
        sums[i] += wave.amplitude * blend(blend(edges[0], edges[1], ease(y)),
                                          blend(edges[2], edges[3], ease(y)), ease(z));
    }
}

KERNEL uints scramble(uints bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return bits ^ bits >> 16;
}

KERNEL void add_grain(const points *at, uint32_t key, float amplitude, vx_ivec3 chunk,
                      floats sums[POINT_VECTORS]) {
    vx_ivec3 corner = vx_i3_scale(chunk, VX_CHUNK_SIDE);
    for (int i = 0; i < at->vectors; i++) {
        uints bits = scramble(point_blocks(at, 0, i, corner.x) ^ key);
        bits = scramble(bits + point_blocks(at, 1, i, corner.y));
        bits = scramble(bits + point_blocks(at, 2, i, corner.z));
        sums[i] += __builtin_convertvector((ints)bits >> 8, floats) * (amplitude * 0x1p-23f);
    }
}

KERNEL void sample_noise(const points *at, const vx_recipe *recipe, int channel, vx_ivec3 chunk,
                         floats sums[POINT_VECTORS]) {
    const vx_terrain_noise *noise = &recipe->noises[VX_MIN(channel, VX_CAVE_NOISE)];
    unsigned salt = VX_SALT_NOISE + (unsigned)channel * (VX_MAX_WAVES + 1);
    for (int i = 0; i < at->vectors; i++)
        sums[i] = all_floats(noise->base);
    if (noise->grain > 0)
        add_grain(at, (uint32_t)vx_mix64(recipe->seed + salt), noise->grain, chunk, sums);
    for (unsigned wave = 0; wave < noise->wave_count; wave++)
        add_wave(at, recipe, salt + 1 + wave, noise->waves[wave], chunk, sums);
}

/* The bare shape under the noise, and the ways of the nearest planetoid, at each point. */
typedef struct ground {
    floats depth[POINT_VECTORS];
    floats next_depth[POINT_VECTORS]; /* in the second nearest planetoid */
    floats room[POINT_VECTORS];       /* blocks from here down to the core's shell */
    floats roof[POINT_VECTORS];
    /* For solidity, a factor on the noise; for the other fields, a term. */
    floats traits[VX_NOISE_FIELDS][POINT_VECTORS];
} ground;

KERNEL void start_ground(const points *at, const vx_recipe *recipe, vx_ivec3 chunk, ground *shape) {
    const floats far = all_floats(-1000);
    int32_t bottom = VX_CLAMP(chunk.y, -64, 64) * VX_CHUNK_SIDE;
    for (int i = 0; i < at->vectors; i++) {
        shape->depth[i] = shape->next_depth[i] = far;
        if (recipe->layout == VX_LAYOUT_PLANE)
            shape->depth[i] = -0.5f - point_floats(at, 1, i, bottom);
        shape->room[i] = -far;
        shape->roof[i] = all_floats(recipe->cave_roof);
        for (int field = 0; field < VX_NOISE_FIELDS; field++)
            shape->traits[field][i] = all_floats(field == VX_SOLIDITY ? 1 : 0);
    }
}

KERNEL void add_planetoid(const points *at, const vx_recipe *recipe, vx_planetoid planetoid,
                          vx_ivec3 chunk, ground *shape) {
    float traits[VX_NOISE_FIELDS];
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        float spread = planetoid.home ? 0 : recipe->noises[field].spread;
        traits[field] = vx_random_between(&planetoid.traits, -spread, spread);
    }
    /* Small planetoids get lower hills. */
    float size =
        (float)planetoid.radius / (float)recipe->sizes.items[recipe->sizes.count - 1].radius;
    traits[VX_SOLIDITY] = (1 + traits[VX_SOLIDITY]) * (0.4f + 0.6f * size);
    floats roof = all_floats(planetoid.open ? -VX_SKY_HEIGHT : recipe->cave_roof);
    vx_ivec3 corner = vx_i3_sub(vx_i3_scale(chunk, VX_CHUNK_SIDE), planetoid.centre);
    for (int i = 0; i < at->vectors; i++) {
        floats x = point_floats(at, 0, i, corner.x), y = point_floats(at, 1, i, corner.y);
        floats z = point_floats(at, 2, i, corner.z);
        floats distance = square_root(x * x + y * y + z * z),
               depth = (float)planetoid.radius - distance;
        ints nearest = depth > shape->depth[i];
        shape->next_depth[i] = greater(shape->next_depth[i], lesser(depth, shape->depth[i]));
        shape->depth[i] = pick(nearest, depth, shape->depth[i]);
        shape->room[i] = pick(nearest, distance - (float)CORE_SHELL, shape->room[i]);
        shape->roof[i] = pick(nearest, roof, shape->roof[i]);
        for (int field = 0; field < VX_NOISE_FIELDS; field++)
            shape->traits[field][i] =
                pick(nearest, all_floats(traits[field]), shape->traits[field][i]);
    }
}

KERNEL void store_levels(const points *at, const floats values[POINT_VECTORS], float scale,
                         int16_t *levels) {
    for (int i = 0; i < at->vectors; i++) {
        floats level = clamp(values[i] * scale, -VX_LEVEL_LIMIT, VX_LEVEL_LIMIT);
        ((narrowed_ints *)levels)[i] =
            __builtin_convertvector(__builtin_convertvector(level, ints), narrowed_ints);
    }
}

KERNEL void find_bounds(const points *at, const int16_t *levels, int16_t *min, int16_t *max) {
    int16_t low = INT16_MAX, high = INT16_MIN;
    for (int i = 0; i < at->vectors * FLOAT_LANES; i++) {
        low = (int16_t)VX_MIN(low, levels[i]);
        high = (int16_t)VX_MAX(high, levels[i]);
    }
    *min = low;
    *max = high;
}

KERNEL void add_relief(const points *at, const vx_recipe *recipe, vx_ivec3 chunk, ground *shape) {
    floats noise[POINT_VECTORS];
    sample_noise(at, recipe, VX_SOLIDITY, chunk, noise);
    for (int i = 0; i < at->vectors; i++) {
        floats relief =
            clamp(noise[i] * shape->traits[VX_SOLIDITY][i], -recipe->relief, recipe->relief);
        floats share = (-shape->next_depth[i] - recipe->gap) * (1.0f / VX_CALM_DISTANCE);
        shape->depth[i] =
            greater(shape->depth[i] + relief * clamp(share, 0, 1), all_floats(-VX_SKY_HEIGHT));
    }
}

/* Tunnels swell into caverns where the rock is rich. */
KERNEL void sample_caves(const points *at, const vx_recipe *recipe, vx_ivec3 chunk,
                         const ground *shape, const floats richness[POINT_VECTORS],
                         vx_lattice *lattice) {
    floats values[POINT_VECTORS];
    for (int i = 0; i < at->vectors; i++) {
        floats inside = lesser(shape->depth[i] - shape->roof[i], shape->room[i]);
        values[i] = (recipe->cave_width + recipe->cave_swell * clamp(richness[i], 0, 1)) *
                    clamp(inside * (1.0f / CAVE_TAPER), -4, 1);
    }
    store_levels(at, values, VX_LEVELS_PER_UNIT, lattice->levels[VX_CAVE_WIDTH]);
    int16_t narrowest, widest;
    find_bounds(at, lattice->levels[VX_CAVE_WIDTH], &narrowest, &widest);
    lattice->has_caves = widest > 0;
    for (int channel = VX_CAVE_A; channel <= VX_CAVE_B && lattice->has_caves; channel++) {
        sample_noise(at, recipe, channel, chunk, values);
        store_levels(at, values, VX_LEVELS_PER_UNIT, lattice->levels[channel]);
        int16_t min, max;
        find_bounds(at, lattice->levels[channel], &min, &max);
        lattice->has_caves = min < widest && max > -widest;
    }
}

KERNEL void sample_points(const points *at, const vx_recipe *recipe, const vx_site *site,
                          bool only_solidity, vx_lattice *lattice) {
    ground shape;
    start_ground(at, recipe, site->chunk, &shape);
    for (size_t i = 0; i < site->near.count; i++)
        add_planetoid(at, recipe, site->near.items[i], site->chunk, &shape);
    add_relief(at, recipe, site->chunk, &shape);
    store_levels(at, shape.depth, VX_LEVELS_PER_BLOCK, lattice->levels[VX_SOLIDITY]);
    if (only_solidity)
        return;
    for (int field = VX_HUMIDITY; field < VX_NOISE_FIELDS; field++) {
        floats values[POINT_VECTORS];
        sample_noise(at, recipe, field, site->chunk, values);
        for (int i = 0; i < at->vectors; i++)
            values[i] += shape.traits[field][i];
        store_levels(at, values, VX_LEVELS_PER_UNIT, lattice->levels[field]);
        if (field == VX_RICHNESS)
            sample_caves(at, recipe, site->chunk, &shape, values, lattice);
    }
    for (int field = 0; field < VX_NOISE_FIELDS; field++)
        find_bounds(at, lattice->levels[field], &lattice->bounds.min[field],
                    &lattice->bounds.max[field]);
}

static TARGET __attribute__((flatten)) void sample(const vx_recipe *recipe, const vx_site *site,
                                                   vx_lattice *lattice) {
    const points all = {{point_offsets[0], point_offsets[1], point_offsets[2]}, POINT_VECTORS};
    sample_points(&all, recipe, site, false, lattice);
}

static TARGET __attribute__((flatten)) void probe(const vx_recipe *recipe, const vx_site *site,
                                                  const vx_probe *wanted, vx_lattice *lattice) {
    const points some = {{wanted->offsets[0], wanted->offsets[1], wanted->offsets[2]},
                         (VX_COLUMN_POINTS + FLOAT_LANES - 1) / FLOAT_LANES};
    sample_points(&some, recipe, site, wanted->only_solidity, lattice);
}
