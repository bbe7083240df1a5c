/* The blocks that give out fields. They are kept by region, apart from the loaded chunks, because
 * a field reaches much further than the chunks around a body. Main thread only, unless stated. */
#pragma once

#include "world/field/emitter.h"
#include "world/field/field.h"

/* Edits cannot take a region past this. Generated terrain is taken as it comes. */
enum { VX_MAX_REGION_EMITTERS = 4096 };

static inline bool vx_block_emits(const vx_block_types *types, vx_block block) {
    return vx_block_type_of(types, block)->emission.kind != VX_EMITS_NOTHING;
}

typedef VX_ARRAY(vx_emitter) vx_emitter_list;

/* Whether it gives out a field that is felt in any of those blocks. */
bool vx_emitter_reaches(const vx_block_types *types, vx_emitter emitter, vx_field_extent blocks);

/* One bit for each type number: a copy that a worker can own. */
typedef struct vx_emitting_types {
    uint64_t bits[VX_MAX_BLOCK_TYPES / 64];
} vx_emitting_types;

static inline bool vx_type_emits(const vx_emitting_types *emitting, uint16_t type) {
    return emitting->bits[type / 64] >> type % 64 & 1;
}

void vx_emitting_types_of(const vx_block_types *types, vx_emitting_types *emitting);
/* Any thread. Appends the emitters among one chunk's blocks. */
void vx_emitters_collect(const vx_voxels *voxels, vx_ivec3 chunk, const vx_emitting_types *emitting,
                         vx_emitter_list *list);

typedef struct vx_fields vx_fields;

/* Sets world->fields. Destroy it before the world; that clears the pointer again. */
vx_fields *vx_fields_create(vx_world *world);
void vx_fields_destroy(vx_fields *fields);

/* Adds this many m/s² everywhere, in place of what an earlier call added. */
void vx_fields_set_uniform(vx_fields *fields, vx_vec3 acceleration);

/* Makes a region known, with a copy of all its emitters in any order. A chunk has a field once its
 * own region and the 26 around it are known; those outside the world always are. Setting a known
 * region again discards the cells around it. */
void vx_fields_set_region(vx_fields *fields, vx_ivec3 region, const vx_emitter *emitters,
                          size_t count);
/* After types have been redefined: the emitters that are known give out their new fields, or none.
 * Blocks whose type has only now begun to emit are not known until their region is set again. */
void vx_fields_follow_types(vx_fields *fields);
/* How many emitters it knows there. */
size_t vx_fields_count(const vx_fields *fields, vx_ivec3 region);
void vx_fields_drop_region(vx_fields *fields, vx_ivec3 region);

/* Once a step. Discards cells that have not been asked for in one to two times VX_SWEEP_STEPS, or
 * else every chunk that a body ever crossed would keep one. */
void vx_fields_expire_some(vx_fields *fields);
/* Counts as asking for the cells that exist in and around the chunk. */
void vx_fields_keep_around(vx_fields *fields, vx_ivec3 centre);

/* The way from a block to the nearest field, and the metres to its edge. False if the block's
 * region and those around it have no emitter. */
bool vx_fields_nearest(const vx_fields *fields, vx_ivec3 from, vx_vec3 *way, float *gap);

/* Call it before an edit. VX_ERR_LIMIT if `block` would be one emitter too many for its region. */
vx_err vx_fields_check_edit(const vx_fields *fields, vx_ivec3 at, vx_block block);
/* Follows edits, and updates the cells in their reach. Seeing a list twice does no harm. */
void vx_fields_apply(vx_fields *fields, const vx_block_change *changes, size_t count);
