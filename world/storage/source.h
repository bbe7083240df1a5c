/* Where the blocks of a chunk come from: its record if it was ever edited, else its region's
 * recipe. Counted, because the tasks that read it may outlive the loader and the store. */
#pragma once

#include "world/storage/store.h"
#include "world/terrain/generator.h"

typedef struct vx_source vx_source;

typedef struct vx_region_plan {
    uint64_t recipe;               /* its hash */
    const vx_generator *generator; /* lasts as long as the source; NULL after damage */
    const vx_seam *seam;           /* likewise; NULL if there is none */
    uint32_t rank;                 /* see vx_elder */
    vx_chunk_set stored;           /* the chunks that have a record, or must have one */
    vx_chunk_set unwritable;       /* their records are, or would be, in a bad page */
    bool decorates;                /* there was a decorator when the region was first explored */
    vx_chunk_set decorated;        /* if so, the chunks that have had their pass */
    bool recorded;                 /* the store has this plan */
} vx_region_plan;

/* Whether a failure to read is final, and not a passing fault of the disk. */
static inline bool vx_is_damage(vx_err err) {
    return err && err != VX_ERR_IO && err != VX_ERR_CANCELLED;
}

/* The two records. A chunk's has every edit made before its `tick`. */
vx_err vx_region_record_decode(vx_bytes value, vx_region_plan *plan, vx_seam *seam);
vx_err vx_chunk_record_decode(vx_bytes value, size_t type_count, vx_voxels *voxels, uint64_t *tick);

void vx_region_record_encode(vx_writer *value, const vx_region_plan *plan);
/* `encoded` is vx_voxels_encode() of `voxels`. */
void vx_chunk_record_encode(vx_writer *value, const vx_voxels *voxels, vx_bytes encoded,
                            uint64_t tick);

/* Main thread. `recipe` is for the regions that have none yet, and is put in the store. */
vx_err vx_source_create(vx_store *store, vx_bytes recipe, size_t type_count, vx_source **source);
/* Before any read. Renamed blocks then get their new types, and not those that are stored. */
void vx_source_follow_renames(vx_source *source, const vx_block_types *types);
/* Main thread. Replaces it. It fails only for a recipe that gives no generator for these types. */
vx_err vx_source_set_recipe(vx_source *source, vx_bytes recipe, size_t type_count);

/* Any thread. */
vx_source *vx_source_retain(vx_source *source);
void vx_source_release(vx_source *source);
vx_store *vx_source_store(const vx_source *source);
/* Reports damage, and leaves it to show when a chunk is read. */
vx_err vx_source_plan(vx_source *source, vx_ivec3 region, vx_region_plan *plan);
/* The same in two halves, so that it does not matter when a worker gets to the second. */
uint64_t vx_source_recipe(const vx_source *source);
vx_err vx_source_plan_by(vx_source *source, uint64_t recipe, vx_ivec3 region, vx_region_plan *plan);
/* `type_count` is the length of the world's block table. */
vx_err vx_source_read(vx_source *source, const vx_region_plan *plan, vx_ivec3 chunk,
                      size_t type_count, vx_voxels *voxels);
/* Likewise, with the record's tick, or 0 for generated terrain. */
vx_err vx_source_read_dated(vx_source *source, const vx_region_plan *plan, vx_ivec3 chunk,
                            size_t type_count, vx_voxels *voxels, uint64_t *tick);
/* Adds the chunks of a region that have records in `table`, whose keys start with a chunk's. */
vx_err vx_source_list(vx_source *source, vx_table table, vx_ivec3 region, vx_chunk_set *chunks);

/* The chunks that may hold one of `types`, which has a bit for each type number. */
vx_err vx_source_chunks_with(vx_source *source, const vx_region_plan *plan, vx_ivec3 region,
                             const uint64_t *types, vx_chunk_set *chunks);
/* Main thread. Fixes a region's recipe for ever, if that is not done yet. */
void vx_source_record(vx_source *source, vx_region_plan *plan, vx_ivec3 region);
/* Main thread. `encoded` is vx_voxels_encode() of `voxels`, and has every edit made before `tick`.
 */
void vx_source_write(vx_source *source, vx_region_plan *plan, vx_ivec3 chunk,
                     const vx_voxels *voxels, vx_bytes encoded, uint64_t tick);
