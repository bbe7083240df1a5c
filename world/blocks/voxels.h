/* The 4096 blocks of one chunk, uniform or palette-packed. Any thread may work on its own, and
 * several may read the same.
 *
 * Most loaded chunks are only ever sent, and their encoding is a fifth of their indices. So voxels
 * can keep their encoding and *shrink* to it. Reading a block brings the indices back. */
#pragma once

#include "world/blocks/block.h"

typedef enum vx_packing {
    VX_PACKED_LOOSELY,
    VX_PACKED_CANONICALLY, /* just as they would be encoded */
    VX_PACKED_AND_ENCODED, /* the encoding follows the palette, in its allocation */
    VX_PACKED_AS_PATCH, /* that of similar voxels does, and then the runs in which these differ */
} vx_packing;

/* All zeroes is all air. Assigning it moves it. */
typedef struct vx_voxels {
    uint8_t bits;    /* per block: 0 when uniform, else 1, 2, 4, 8 or 16 */
    uint8_t packing; /* a vx_packing */
    uint16_t palette_count;
    vx_block uniform;
    vx_block *palette; /* may hold entries that no block uses any more */
    uint8_t *expanded; /* the indices; NULL while shrunk, so use vx_voxels_indices() */
} vx_voxels;

enum { VX_VOXELS_MAX_ENCODED = 32768 };

/* The slow half of the next. It takes some 5 µs. */
__attribute__((cold)) const uint8_t *vx_voxels_expand(const vx_voxels *voxels);

/* For voxels that are not uniform. They are packed from the low bits of each byte up, and good
 * until the voxels are changed, encoded or shrunk. */
static inline const uint8_t *vx_voxels_indices(const vx_voxels *voxels) {
    const uint8_t *indices = __atomic_load_n(&voxels->expanded, __ATOMIC_ACQUIRE);
    return indices ? indices : vx_voxels_expand(voxels);
}

static inline unsigned vx_index_at(const uint8_t *indices, unsigned bits, unsigned index) {
    const uint8_t *byte = &indices[index * bits / 8];
    return bits == 16 ? byte[0] | (unsigned)byte[1] << 8
                      : *byte >> index * bits % 8 & ((1u << bits) - 1);
}

/* `index` is a vx_block_index(). */
static inline vx_block vx_voxels_get(const vx_voxels *voxels, unsigned index) {
    if (voxels->bits == 0)
        return voxels->uniform;
    const uint8_t *indices = vx_voxels_indices(voxels);
    return voxels->palette[vx_index_at(indices, voxels->bits, index)];
}

/* For voxels that are packed tightly, as a generator's are. */
static inline bool vx_voxels_are_air(const vx_voxels *voxels) {
    return voxels->bits == 0 && voxels->uniform == VX_AIR;
}

/* By the palette alone, so it can be true in vain. `types` is indexed by type number. */
static inline bool vx_voxels_may_hold(const vx_voxels *voxels, const bool *types) {
    bool found = voxels->bits == 0 && types[vx_block_type_number(voxels->uniform)];
    for (size_t i = 0; voxels->bits && !found && i < voxels->palette_count; i++)
        found = types[vx_block_type_number(voxels->palette[i])];
    return found;
}

void vx_voxels_set(vx_voxels *voxels, unsigned index, vx_block block);
/* This and vx_voxels_copy() leave shrunk voxels shrunk. */
void vx_voxels_unpack(const vx_voxels *voxels, vx_block blocks[VX_CHUNK_VOLUME]);
/* Packs one choice of `palette` per block as tightly as it goes. For generators. The palette
 * has 1 to 256 entries, which may repeat or go unused. */
vx_voxels vx_voxels_pack(const vx_block *palette, size_t palette_count,
                         const uint8_t choices[VX_CHUNK_VOLUME]);
vx_voxels vx_voxels_copy(const vx_voxels *voxels);
void vx_voxels_free(vx_voxels *voxels);
/* Replaces the blocks of renamed types. Voxels that have none stay as they are. */
void vx_voxels_follow_renames(vx_voxels *voxels, const vx_successors *successors);

/* The form on disk and on the wire. Equal blocks give equal bytes, however they came to be. */
void vx_voxels_encode(const vx_voxels *voxels, vx_writer *writer);
/* Trusts nothing. Every type's number must be under `type_count`. `voxels` is overwritten, not
 * freed, and only on success. */
vx_err vx_voxels_decode(vx_bytes bytes, size_t type_count, vx_voxels *voxels);

static inline bool vx_voxels_are_encoded(const vx_voxels *voxels) {
    return voxels->packing == VX_PACKED_AND_ENCODED;
}

/* Encodes them unless that is done, and keeps the result until they change. It may repack them,
 * but never makes them uniform. */
vx_bytes vx_voxels_encoded(vx_voxels *voxels);
/* The same without the work, for voxels that have just been decoded from `encoding`. */
void vx_voxels_keep_encoding(vx_voxels *voxels, vx_bytes encoding);
/* Frees the indices, if the voxels are encoded or a patch. */
void vx_voxels_shrink(vx_voxels *voxels);
/* Of voxels that are shrunk. So is the copy. */
vx_voxels vx_voxels_copy_shrunk(const vx_voxels *voxels);

/* In place of an encoding of their own, keeps that of `similar` and the blocks at `differing`,
 * which are ascending and include all that differ. That lasts until they are changed or encoded.
 * False, with nothing done, if either is uniform or 16 bits wide, or the patch would be large. */
bool vx_voxels_keep_as_patch(vx_voxels *voxels, vx_voxels *similar, const uint16_t *differing,
                             size_t count);

static inline bool vx_voxels_are_patch(const vx_voxels *voxels) {
    return voxels->packing == VX_PACKED_AS_PATCH;
}

/* Both are for a patch, and return what it was made of. They leave it shrunk. */
vx_bytes vx_voxels_similar_encoded(const vx_voxels *voxels);
size_t vx_voxels_differing(const vx_voxels *voxels, uint16_t differing[VX_CHUNK_VOLUME]);
