/* The 4096 blocks of one chunk, uniform or palette-packed. Any thread may work on its own. */
#pragma once

#include "world/blocks/block.h"

/* All zeroes is all air. */
typedef struct vx_voxels {
    uint8_t bits;   /* per block: 0 when uniform, else 1, 2, 4, 8 or 16 */
    bool canonical; /* known to be packed just as it is encoded */
    uint16_t palette_count;
    vx_block uniform;
    vx_block *palette; /* may hold entries that no block uses any more */
    uint8_t *indices;  /* packed from the low bits of each byte up; in the palette's allocation */
} vx_voxels;

enum { VX_VOXELS_MAX_ENCODED = 32768 };

/* `index` is a vx_block_index(). */
static inline vx_block vx_voxels_get(const vx_voxels *voxels, unsigned index) {
    if (voxels->bits == 0)
        return voxels->uniform;
    unsigned bit = index * voxels->bits;
    const uint8_t *byte = &voxels->indices[bit / 8];
    if (voxels->bits == 16)
        return voxels->palette[byte[0] | byte[1] << 8];
    return voxels->palette[*byte >> bit % 8 & ((1u << voxels->bits) - 1)];
}

/* For voxels that are packed tightly, as a generator's are. */
static inline bool vx_voxels_are_air(const vx_voxels *voxels) {
    return voxels->bits == 0 && voxels->uniform == VX_AIR;
}

void vx_voxels_set(vx_voxels *voxels, unsigned index, vx_block block);
void vx_voxels_unpack(const vx_voxels *voxels, vx_block blocks[VX_CHUNK_VOLUME]);
/* Packs one choice of `palette` per block as tightly as it goes. For generators. The palette
 * has 1 to 256 entries, which may repeat or go unused. */
vx_voxels vx_voxels_pack(const vx_block *palette, size_t palette_count,
                         const uint8_t choices[VX_CHUNK_VOLUME]);
vx_voxels vx_voxels_copy(const vx_voxels *voxels);
void vx_voxels_free(vx_voxels *voxels);

/* The form on disk and on the wire. Equal blocks give equal bytes, however they came to be. */
void vx_voxels_encode(const vx_voxels *voxels, vx_writer *writer);
/* Trusts nothing. Every type's number must be under `type_count`. `voxels` is overwritten, not
 * freed, and only on success. */
vx_err vx_voxels_decode(vx_bytes bytes, size_t type_count, vx_voxels *voxels);
