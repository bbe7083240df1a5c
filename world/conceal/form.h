/* One chunk as clients are sent it, and a summary of its six faces, by which neighbours can be
 * compared without decoding either. Any thread may work on its own. */
#pragma once

#include "world/blocks/voxels.h"
#include "world/conceal/rules.h"

/* A bit for each square of 4 × 4 blocks in a chunk's face. Opposite faces use the same bits. */
typedef uint16_t vx_face_mask;

/* Only the coordinates within the chunk count. */
static inline vx_face_mask vx_face_bit(vx_side side, vx_ivec3 at) {
    const int u = side / 2 == 0 ? at.y : at.x, v = side / 2 == 2 ? at.y : at.z;
    return (vx_face_mask)(1u << ((u & 15) / 4 + (v & 15) / 4 * 4));
}

typedef struct vx_chunk_form {
    /* By side. Edits set bits and never clear them. */
    vx_face_mask open[VX_SIDE_COUNT];      /* a block that does not cover */
    vx_face_mask concealed[VX_SIDE_COUNT]; /* a block of a concealed type */
    bool differs;                          /* if not, clients get the chunk's own voxels */
    bool revealed; /* a concealed type has been shown in a face since the form was made */
    /* What clients get. NULL while that is still what the chunk's own voxels would give, which are
     * then a patch over its encoding unless they have been encoded since. */
    vx_voxels *voxels;
} vx_chunk_form;

/* As if all six neighbours covered the chunk. It encodes what clients get if that differs, and may
 * make `voxels` a patch. NULL if they are uniform and of no concealed type. */
vx_chunk_form *vx_chunk_form_create(const vx_conceal_rules *rules, vx_voxels *voxels);
/* For a form that differs and has no voxels: works them out from those that it was made of. */
void vx_chunk_form_fill(vx_chunk_form *form, const vx_conceal_rules *rules, const vx_voxels *real);
/* Accepts NULL. */
void vx_chunk_form_destroy(vx_chunk_form *form);
