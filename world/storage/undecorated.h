/* The passes that decorators have missed, as the world keeps them: for a region, the chunks that
 * each mod has yet to decorate, and for such a chunk, what has been edited in it meanwhile. */
#pragma once

#include "core/id.h"
#include "world/storage/store.h"
#include "world/terrain/generator.h"

typedef struct vx_decorator_name {
    char text[VX_NAMESPACE_SIZE];
} vx_decorator_name;
typedef VX_ARRAY(vx_decorator_name) vx_decorator_names;

typedef struct vx_missed_passes {
    vx_decorator_name mod;
    vx_chunk_set chunks;
    vx_chunk_set due; /* those to try next, if they are loaded; not stored */
} vx_missed_passes;

/* One region's. All zeroes is none. */
typedef struct vx_undecorated {
    VX_ARRAY(vx_missed_passes) mods;
    vx_chunk_set edited; /* the chunks that have a vx_edited_blocks */
} vx_undecorated;

/* All zeroes is none. */
typedef struct vx_edited_blocks {
    uint64_t bits[VX_CHUNK_VOLUME / 64];
    vx_voxels originals; /* what those blocks were before their first edit */
} vx_edited_blocks;

static inline bool vx_block_was_edited(const vx_edited_blocks *edited, unsigned index) {
    return edited->bits[index / 64] >> index % 64 & 1;
}

/* Reading is for any thread, and writing for the main one. */

/* Damage is logged, and reads as none. */
vx_err vx_undecorated_read(vx_store *store, vx_ivec3 region, vx_undecorated *undecorated);
void vx_undecorated_write(vx_store *store, vx_ivec3 region, const vx_undecorated *undecorated);
/* Whether any mod has yet to decorate the chunk of that index. */
bool vx_undecorated_has(const vx_undecorated *undecorated, unsigned index);

vx_err vx_edited_blocks_read(vx_store *store, vx_ivec3 chunk, size_t type_count,
                             vx_edited_blocks *edited);
void vx_edited_blocks_write(vx_store *store, vx_ivec3 chunk, const vx_edited_blocks *edited);
void vx_edited_blocks_delete(vx_store *store, vx_ivec3 chunk);

/* Whether a key of the meta table is that of a chunk's vx_edited_blocks. Its value is this many
 * varints, and then a blob of encoded blocks. */
bool vx_is_edited_blocks_key(vx_bytes key);
enum { VX_EDITED_BLOCKS_WORDS = VX_CHUNK_VOLUME / 64 };

/* The mods that had a decorator when they last ran. Damage is logged, and reads as none. */
vx_err vx_decorating_mods_read(vx_store *store, vx_decorator_names *mods);
void vx_decorating_mods_write(vx_store *store, const vx_decorator_names *mods);
