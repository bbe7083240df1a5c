/* A recipe in memory. Private to the terrain. */
#pragma once

#include "world/terrain/structure.h"

enum {
    /* Names both the bytes and the arithmetic. Worlds keep recipes in place of blocks, so whatever
     * changes a single block needs a new version beside this one. Hashes in test_generator.c pin
     * version 1. Version 2 has the same ground, and adds all from `terrain` on. */
    VX_RECIPE_VERSION = 2,
    VX_MAX_WAVES = 4,
    VX_MAX_WAVE_BITS = 12,
    VX_MAX_AMPLITUDE = 64,
    VX_MAX_PLANETOID_SIZES = 16,
    VX_MIN_PLANETOID_RADIUS = 8,
    VX_MAX_PLANETOID_RADIUS = 120,
    VX_MAX_FIXTURES = 8,
    VX_MAX_FIXTURE_SPACING = 4096,
    VX_MAX_RULES = 512,
    VX_MAX_RULE_TYPES = 224, /* with air and the stamped blocks, a choice still fits a byte */
    VX_MAX_BIOMES = 1024,
    VX_MAX_ACCEPTED_MODS = 64,
};

typedef struct vx_wave {
    uint8_t size_bits; /* its cells are 2^size_bits blocks wide, and never less than a chunk */
    float amplitude;
} vx_wave;

typedef struct vx_terrain_noise {
    float base;
    float grain;  /* amplitude of a random number at each lattice point */
    float spread; /* how far a planetoid's own base may lie from `base` */
    uint8_t wave_count;
    vx_wave waves[VX_MAX_WAVES];
} vx_terrain_noise;

enum { VX_CAVE_NOISE = VX_NOISE_FIELDS, VX_NOISES };

typedef struct vx_planetoid_size {
    int32_t radius;
    uint16_t core;
    bool major; /* may stand at a corner of the grid */
} vx_planetoid_size;

/* A block that repeats both ways along x and z, and downward. A spacing of 0 does not repeat. */
typedef struct vx_fixture {
    uint16_t type;
    vx_ivec3 at, spacing;
} vx_fixture;

typedef struct vx_rule {
    uint16_t type, weight;
    vx_levels levels;
} vx_rule;

typedef struct vx_biome {
    vx_id id;
    vx_levels levels;
} vx_biome;

typedef enum vx_layout { VX_LAYOUT_PLANE, VX_LAYOUT_BODIES, VX_LAYOUTS } vx_layout;

typedef struct vx_accepted_mod {
    char name[VX_NAMESPACE_SIZE];
} vx_accepted_mod;

typedef struct vx_recipe {
    uint64_t seed;
    vx_layout layout;
    /* The rows of vx_terrain_numbers. */
    float relief, cave_width, cave_swell, cave_roof, open_share, spacing, jitter, gap, link_share;
    vx_terrain_noise noises[VX_NOISES];
    VX_ARRAY(vx_planetoid_size) sizes; /* smallest first */
    VX_ARRAY(vx_fixture) fixtures;
    VX_ARRAY(vx_rule) rules;
    VX_ARRAY(vx_biome) biomes; /* those of other terrains too, with levels that nothing has */
    vx_id terrain;
    bool exclusive; /* of the entries that name no terrain, it takes only those of `accepted` */
    VX_ARRAY(vx_accepted_mod) accepted;
    vx_structures structures;
    /* Not stored: the block of air on the ground at spawn number 0, and which way is up there. */
    vx_ivec3 home;
    vx_side home_up;
    uint64_t hash; /* of its bytes */
} vx_recipe;

/* One number of a terrain file, and the float at `offset` that holds it. */
typedef struct vx_terrain_number {
    const char *key; /* NULL ends a table */
    size_t offset;
    float initial, min, max;
    const char *help;
} vx_terrain_number;

extern const vx_terrain_number vx_terrain_numbers[]; /* in a vx_recipe */
extern const vx_terrain_number vx_noise_numbers[];   /* in a vx_terrain_noise */

static inline float *vx_terrain_number_in(const vx_terrain_number *number, const void *owner) {
    return (float *)(void *)((char *)owner + number->offset);
}

/* The message names the nearest. */
vx_err vx_recipe_find_biome(const vx_recipe *recipe, const vx_id *id, size_t *place);
/* See vx_generator_admits(). */
bool vx_recipe_admits(const vx_recipe *recipe, const char *mod, const vx_terrain_list *terrains);
/* The rules that span several values. */
vx_err vx_recipe_check(const vx_recipe *recipe);
void vx_recipe_write(const vx_recipe *recipe, vx_writer *writer);
/* `recipe` starts as all zeroes, and must be freed even after a failure. */
vx_err vx_recipe_read(vx_bytes bytes, vx_recipe *recipe);
void vx_recipe_free(vx_recipe *recipe);

static inline bool vx_levels_overlap(const vx_levels *a, const vx_levels *b) {
    bool overlap = true;
    for (int field = 0; field < VX_NOISE_FIELDS; field++)
        overlap &= VX_MAX(a->min[field], b->min[field]) <= VX_MIN(a->max[field], b->max[field]);
    return overlap;
}

/* The first that fits, or NULL. */
static inline const vx_biome *vx_recipe_biome(const vx_recipe *recipe, const vx_levels *levels) {
    VX_EACH (biome, &recipe->biomes)
        if (vx_levels_overlap(&biome->levels, levels))
            return biome;
    return NULL;
}
