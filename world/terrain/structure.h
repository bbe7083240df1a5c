/* The structures of a recipe: boxes of blocks, and the rules that scatter them. Private to the
 * terrain. */
#pragma once

#include "world/terrain/levels.h"

enum {
    VX_MAX_SCATTERS = 64,
    VX_MAX_VARIANTS = 32,
    VX_MAX_SCATTER_CONDITIONS = 64, /* biomes, and likewise ground blocks and soft ones */
    VX_MAX_SPAWN_OFFSETS = 16,
    VX_MAX_SCATTER_SPACING = 4096,
    /* About a region, so that all regions which one structure touches are neighbours. */
    VX_MAX_STRUCTURE_SIDE = 128,
    VX_MAX_STRUCTURE_PALETTE = 1024,
    VX_MAX_STRUCTURE_BLOCKS = 1 << 21, /* in all shapes of a recipe */
    VX_CERTAIN = 1 << 16,              /* a chance */
    VX_MAX_SINK = 128,
    VX_MAX_SLOPE = 15,
    VX_DEFAULT_CLEARING = 4,
    VX_ANY_SLOPE = -1,
};

typedef enum vx_cell_effect {
    VX_CELL_KEEPS,
    VX_CELL_FILLS_AIR,
    VX_CELL_REPLACES,
    VX_CELL_EFFECTS
} vx_cell_effect;

typedef struct vx_structure_block {
    vx_block block;
    vx_cell_effect effect;
    bool turns; /* false where that would make no difference, and only lengthen palettes */
} vx_structure_block;

typedef struct vx_structure_shape {
    vx_ivec3 size;
    VX_ARRAY(vx_structure_block) palette;
    uint16_t *cells; /* places in the palette; x runs fastest, then z, then y */
} vx_structure_shape;

static inline size_t vx_structure_volume(vx_ivec3 size) {
    return (size_t)size.x * (size_t)size.y * (size_t)size.z;
}

/* How far a structure may reach from its root, the block of air on the ground. One that is buried
 * has a negative `above`. */
typedef struct vx_extent {
    int32_t across, below, above;
} vx_extent;

typedef struct vx_variant {
    uint16_t weight, shape;
    int32_t sink;
    vx_extent extent; /* derived */
} vx_variant;

typedef struct vx_spawn_offset {
    int32_t x, z;
} vx_spawn_offset;

typedef VX_ARRAY(uint16_t) vx_number_list;

/* One root at most in each square of a grid, on the plane or on each side of a planetoid. */
typedef struct vx_scatter {
    uint64_t salt;
    int32_t spacing, apart, chance, clearing, slope;
    bool turns;
    bool in_caves;                 /* on their floors, and not on the surface */
    vx_levels levels;              /* at the ground under the root */
    vx_number_list ground, biomes; /* type numbers and places in the recipe; empty for any */
    VX_ARRAY(vx_spawn_offset) near_spawn;
    VX_ARRAY(vx_variant) variants;
    /* Derived. */
    vx_extent extent;
    uint32_t total_weight;
} vx_scatter;

typedef struct vx_structures {
    VX_ARRAY(vx_structure_shape) shapes;
    VX_ARRAY(vx_scatter) scatters; /* a later one is drawn over an earlier */
} vx_structures;

/* Of a shape that stands on the middle of its lowest layer, and has sunk so far. */
vx_extent vx_extent_of(vx_ivec3 size, int32_t sink);
/* Closer roots would have many structures overlap, and cost as much. */
static inline int32_t vx_least_spacing(vx_extent extent) {
    return VX_MAX(extent.across, 1);
}
/* Where the spacing allows, far enough that no two overlap. */
static inline int32_t vx_default_apart(const vx_scatter *scatter) {
    return VX_CLAMP(scatter->spacing / 2, 1, 2 * scatter->extent.across + 1);
}
/* Also derives the scatter's extent and weight. */
void vx_scatter_add_variant(vx_scatter *scatter, vx_variant variant);
void vx_scatter_free(vx_scatter *scatter);

void vx_structures_write(const vx_structures *structures, vx_writer *writer);
/* Trusts nothing. Free them after a failure too. */
void vx_structures_read(vx_reader *reader, size_t biome_count, vx_structures *structures);
void vx_structures_free(vx_structures *structures);
