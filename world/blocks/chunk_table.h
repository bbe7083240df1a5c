/* Chunks by position. They lie in groups of 4³, so the map is small enough to stay in the cache,
 * neighbours are close in memory, and a chunk needs no allocation of its own. */
#pragma once

#include "core/map.h"
#include "world/blocks/voxels.h"

typedef struct vx_chunk {
    vx_ivec3 pos;
    bool present;   /* false only in a group's unused places, which are all zeroes */
    bool damaged;   /* a stand-in for a record that cannot be read; it cannot be changed */
    bool read_only; /* it is sound, but damage keeps it from being saved */
    vx_voxels voxels;
    /* Derived data that belongs to other modules. One allocation, freed with the chunk. */
    struct vx_field_cell *field;
    struct vx_chunk_form *form; /* belongs to world/conceal, which also frees it */
} vx_chunk;

enum {
    VX_GROUP_BITS = 2,
    VX_GROUP_SIDE = 1 << VX_GROUP_BITS,
    VX_GROUP_CHUNKS = VX_GROUP_SIDE * VX_GROUP_SIDE * VX_GROUP_SIDE,
};

typedef struct vx_chunk_group {
    vx_chunk chunks[VX_GROUP_CHUNKS]; /* x runs fastest, then y, then z */
    uint64_t present;                 /* a bit for each; never 0 */
} vx_chunk_group;

/* All zeroes is an empty one. A chunk keeps its address until it is removed. */
typedef struct vx_chunk_table {
    vx_map groups;
    size_t count;
} vx_chunk_table;

static inline unsigned vx_place_in_group(vx_ivec3 chunk) {
    return (unsigned)((chunk.x & 3) | (chunk.y & 3) << 2 | (chunk.z & 3) << 4);
}

static inline vx_key vx_key_of_group(vx_ivec3 chunk) {
    return vx_key_ivec3(vx_i3_shift_down(chunk, VX_GROUP_BITS));
}

/* The group that has a place for the chunk, or NULL. */
static inline vx_chunk_group *vx_chunk_table_group(const vx_chunk_table *table, vx_ivec3 chunk) {
    return vx_map_get(&table->groups, vx_key_of_group(chunk));
}

/* NULL if it is not there. */
static inline vx_chunk *vx_chunk_table_get(const vx_chunk_table *table, vx_ivec3 pos) {
    vx_chunk_group *group = vx_chunk_table_group(table, pos);
    vx_chunk *chunk = group ? &group->chunks[vx_place_in_group(pos)] : NULL;
    return chunk && chunk->present ? chunk : NULL;
}

/* For a position that has none. It is all air. */
vx_chunk *vx_chunk_table_add(vx_chunk_table *table, vx_ivec3 pos);
/* Both free what the chunks own. */
void vx_chunk_table_remove(vx_chunk_table *table, vx_chunk *chunk);
void vx_chunk_table_free(vx_chunk_table *table);

/* Every chunk has a place under this number. Places depend only on the calls made, and change
 * when chunks are added or removed. */
static inline size_t vx_chunk_table_places(const vx_chunk_table *table) {
    return table->groups.capacity * VX_GROUP_CHUNKS;
}

/* The first chunk from `*place` on and before `end`, or NULL. Moves `*place` past what it saw. */
static inline vx_chunk *vx_chunk_table_next(const vx_chunk_table *table, size_t *place,
                                            size_t end) {
    for (end = VX_MIN(end, vx_chunk_table_places(table)); *place < end;) {
        vx_chunk_group *group = table->groups.entries[*place / VX_GROUP_CHUNKS].value;
        const uint64_t rest = group ? group->present >> *place % VX_GROUP_CHUNKS : 0;
        *place =
            rest ? *place + (size_t)__builtin_ctzll(rest) : (*place | (VX_GROUP_CHUNKS - 1)) + 1;
        if (rest && *place < end)
            return &group->chunks[(*place)++ % VX_GROUP_CHUNKS];
    }
    return NULL;
}

/* No chunk may be added or removed meanwhile. */
#define VX_EACH_CHUNK(chunk, table)                              \
    for (size_t vx_place = 0, vx_once = 1; vx_once; vx_once = 0) \
        for (vx_chunk * chunk; (chunk = vx_chunk_table_next(table, &vx_place, SIZE_MAX));)

enum { VX_SWEEP_STEPS = 2048 };

/* Goes round a table in VX_SWEEP_STEPS shares. All zeroes at the start. */
typedef struct vx_chunk_sweep {
    size_t place, end;
} vx_chunk_sweep;

/* Moves on to the next share, whose chunks vx_chunk_sweep_next() then yields. */
void vx_chunk_sweep_advance(vx_chunk_sweep *sweep, const vx_chunk_table *table);

static inline vx_chunk *vx_chunk_sweep_next(vx_chunk_sweep *sweep, const vx_chunk_table *table) {
    return vx_chunk_table_next(table, &sweep->place, sweep->end);
}
