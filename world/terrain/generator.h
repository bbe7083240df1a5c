/* Terrain. A recipe is self-contained bytes made from the game's data and a seed. A generator
 * made from it gives the same blocks for ever, on every machine and every vector path. */
#pragma once

#include "core/vfs.h"
#include "world/blocks/voxels.h"
#include "world/terrain/seam.h"

enum {
    VX_REGION_CHUNKS = VX_REGION_SIDE * VX_REGION_SIDE * VX_REGION_SIDE,
    VX_SPAWN_HEADROOM = 2, /* blocks, so that a body on a slope starts clear of it */
    VX_SPAWN_RANGE = 32,   /* metres for vx_physics_find_footing() to search from a spawn hint */
};

/* Appends the recipe for game/NAMESPACE/terrains/NAME.json, the biomes and structures of `mods` and
 * the generation ranges of `types`. Equal inputs give equal bytes. Main thread. */
vx_err vx_recipe_build(const vx_vfs *vfs, const vx_block_types *types, const vx_id *terrain,
                       const char *const *mods, size_t mod_count, uint64_t seed, vx_writer *recipe);

/* Never changes once made, so every function below may be called from any thread. */
typedef struct vx_generator vx_generator;

/* Trusts nothing. VX_ERR_VERSION for a recipe from a newer release. */
vx_err vx_generator_create(vx_bytes recipe, vx_generator **generator);
/* Accepts NULL. */
void vx_generator_destroy(vx_generator *generator);
/* One more than the highest type number it can yield. The world's table must be this long. */
size_t vx_generator_type_count(const vx_generator *generator);

vx_voxels vx_generate_chunk(const vx_generator *generator, vx_ivec3 chunk);

vx_voxels vx_generate_chunk_at_seam(const vx_generator *generator, const vx_seam *seam,
                                    vx_ivec3 chunk);

/* One bit for each chunk of a region. */
typedef struct vx_chunk_set {
    uint64_t words[VX_REGION_CHUNKS / 64];
} vx_chunk_set;

/* A chunk's place within its region: x runs fastest, then y, then z. */
static inline unsigned vx_chunk_index(vx_ivec3 chunk) {
    return (unsigned)((chunk.x & 7) | (chunk.y & 7) << 3 | (chunk.z & 7) << 6);
}

static inline vx_ivec3 vx_chunk_at_index(vx_ivec3 region, unsigned index) {
    return vx_i3_add(vx_i3_scale(region, VX_REGION_SIDE),
                     vx_i3((int)index & 7, (int)index >> 3 & 7, (int)index >> 6));
}

static inline bool vx_chunk_set_has(const vx_chunk_set *set, unsigned index) {
    return set->words[index / 64] >> index % 64 & 1;
}

static inline void vx_chunk_set_add(vx_chunk_set *set, unsigned index) {
    set->words[index / 64] |= (uint64_t)1 << index % 64;
}

/* The chunks that are certainly all air. This and the next sample no noise. */
vx_chunk_set vx_generator_empty_chunks(const vx_generator *generator, const vx_seam *seam,
                                       vx_ivec3 region);
/* The chunks that may hold one of `types`, a set of VX_MAX_BLOCK_TYPES bits in which type n is bit
 * n % 64 of word n / 64. */
vx_chunk_set vx_generator_chunks_with(const vx_generator *generator, const vx_seam *seam,
                                      vx_ivec3 region, const uint64_t *types);

/* The first biome whose ranges hold at the block, or NULL. It lasts as long as the generator. */
const vx_id *vx_generator_biome(const vx_generator *generator, vx_ivec3 block);

/* VX_ERR_NOT_FOUND, naming the nearest, unless it has such a biome. */
vx_err vx_generator_check_biome(const vx_generator *generator, const vx_id *id);

/* Whether an entry of `mod`, limited to `terrains`, takes part in this terrain. */
bool vx_generator_admits(const vx_generator *generator, const char *mod,
                         const vx_terrain_list *terrains);

/* A point in the open, just above safe ground. Number 0 is the world's spawn; higher numbers
 * spread out from it, for crowds. */
vx_pos vx_generator_spawn(const vx_generator *generator, uint32_t number);
/* Metres from the untouched ground up to such a point. */
float vx_generator_spawn_height(const vx_generator *generator);

/* The vector paths, slowest first and ended by NULL: "portable", "avx2", "avx512". */
extern const char *const vx_vector_path_names[];
/* The path in use, for the whole process: the fastest that the processor has, unless forced. */
const char *vx_vector_path(void);
/* Takes one of the names, or "auto". VX_ERR_REFUSED if the processor lacks it. */
vx_err vx_vector_path_force(const char *name);
