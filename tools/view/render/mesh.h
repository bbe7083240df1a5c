/* Turns a chunk's blocks into the faces that can be seen, with the light at their corners. */
#pragma once

#include "view/render/block_looks.h"

/* Lengths are in sixteenths of a block, and corners go as in vx_side_corner(). */
typedef struct vx_face {
    int16_t corners[3][4]; /* by axis, from the chunk's lowest corner */
    uint16_t type;
    uint8_t u[2], v[2];
    /* 0 to 255 at each corner: the light from blocks, and how much ambient light and starlight
     * gets there. */
    uint8_t light[4], openness[4], exposure[4];
    uint8_t own_side; /* of the unturned block, which picks the texture */
    bool glows, cut_out;
} vx_face;

/* All zeroes is an empty one. */
typedef struct vx_mesh {
    VX_ARRAY(vx_face) sides[VX_SIDE_COUNT]; /* by the way they face in the world */
    size_t count;
    vx_ivec3 min, max; /* of all corners */
} vx_mesh;

/* Any thread. Meshes the middle chunk; no face is made toward a neighbour that is NULL. */
vx_mesh vx_mesh_build(const vx_block_looks *looks, const vx_voxels *const around[VX_LIGHT_CHUNKS]);
/* A quick test that spares most of empty space and solid rock the above. */
bool vx_mesh_is_surely_empty(const vx_block_looks *looks,
                             const vx_voxels *const around[VX_LIGHT_CHUNKS]);
void vx_mesh_free(vx_mesh *mesh);
