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
    vx_voxels voxels;
} vx_chunk_form;

/* As if all six neighbours covered the chunk. Its voxels are encoded and shrunk. NULL if `voxels`
 * are uniform and of no concealed type. */
vx_chunk_form *vx_chunk_form_create(const vx_conceal_rules *rules, const vx_voxels *voxels);
/* Accepts NULL. */
void vx_chunk_form_destroy(vx_chunk_form *form);
