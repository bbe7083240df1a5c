/* The force field at a point. Each chunk keeps the sum of all the emitters that reach it, so a
 * look-up costs the same however many there are. Main thread only. */
#pragma once

#include "world/field/patch.h"

enum {
    VX_FIELD_LATTICE_SIDE = (VX_CHUNK_SIDE >> VX_FIELD_LATTICE_BITS) + 1,
    VX_FIELD_LATTICE_POINTS = VX_FIELD_LATTICE_SIDE * VX_FIELD_LATTICE_SIDE * VX_FIELD_LATTICE_SIDE,
    /* Radial fields that reach no further are kept per block: the lattice is too coarse. */
    VX_FIELD_SHORT_REACH = 16,
    VX_FIELD_CELL_MAX_ENCODED = 52000,
};

/* One chunk's field, in VX_FIELD_UNITS. One allocation: release it with free(). */
typedef struct vx_field_cell {
    /* Differs from that of every other cell, past or present, of the same vx_fields. Never zero,
     * except in a decoded cell. */
    uint64_t revision;
    bool asked_for;    /* since it was last looked at for expiry */
    vx_ivec3 uniform;  /* the value in every block, when `blocks` is NULL */
    vx_ivec3 *blocks;  /* by vx_block_index(), or NULL */
    vx_ivec3 *lattice; /* added on top: points 4 m apart, x fastest, then y, then z; or NULL */
    vx_ivec3 storage[];
} vx_field_cell;

/* Copies the parts. Either array may be NULL. */
vx_field_cell *vx_field_cell_create(vx_ivec3 uniform, const vx_ivec3 *blocks,
                                    const vx_ivec3 *lattice);
/* m/s² at a vx_pos offset within the cell's chunk. */
vx_vec3 vx_field_cell_sample(const vx_field_cell *cell, vx_ivec3 offset);

/* The revision is not part of it. */
void vx_field_cell_encode(const vx_field_cell *cell, vx_writer *writer);
/* Trusts nothing. A client frees its chunk's old `field` and hangs the new cell there. */
vx_err vx_field_cell_decode(vx_bytes bytes, vx_field_cell **cell);

/* Builds the cell on first use, if the world has `fields`. NULL while the chunk is not loaded, a
 * region within reach is not known, or a client has not been sent it. Good until the chunk goes,
 * the emitters change, or vx_fields_expire_some() is called. */
const vx_field_cell *vx_field_cell_of(vx_world *world, vx_ivec3 chunk);

/* m/s². False when vx_field_cell_of() gives NULL. */
static inline bool vx_field_at(vx_world *world, vx_pos pos, vx_vec3 *acceleration) {
    const vx_chunk *chunk = vx_world_chunk(world, pos.chunk);
    const vx_field_cell *cell =
        chunk && chunk->field ? chunk->field : vx_field_cell_of(world, pos.chunk);
    if (cell)
        *acceleration = vx_field_cell_sample(cell, pos.offset);
    return cell;
}
