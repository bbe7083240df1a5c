/* A MagicaVoxel file between its two steps: vox.c reads the chunks, and vox_scene.c places the
 * models. All of this is in the file's own axes, in which z is up. */
#pragma once

#include "core/map.h"
#include "import/readers.h"

enum {
    VX_VOX_MAX_NODES = 1 << 18, /* a shared one counts at each use */
    VX_VOX_MAX_DEPTH = 128,
    VX_VOX_MAX_VOXELS = 1 << 25, /* placed, with those that overlap */
    VX_VOX_MAX_TRANSLATION = 1000000,
};

typedef struct vx_vox_model {
    vx_ivec3 size, low, high; /* the last two bound its voxels, inclusively */
    vx_bytes voxels;          /* x, y, z and colour index of each */
} vx_vox_model;

/* A rotation, which may mirror too, and then a translation. */
typedef struct vx_vox_transform {
    vx_ivec3 rows[3], shift;
} vx_vox_transform;

#define VX_VOX_IDENTITY ((vx_vox_transform){.rows = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}})

/* A transform has one child, a group has any number, and a shape has a model. */
typedef struct vx_vox_node {
    size_t offset; /* of its chunk */
    int32_t id, layer, model;
    bool is_shape, hidden;
    bool entered; /* while the walk is below it */
    vx_vox_transform transform;
    vx_bytes children; /* their ids */
} vx_vox_node;

typedef struct vx_vox_scene {
    VX_ARRAY(vx_vox_model) models;
    VX_ARRAY(vx_vox_node) nodes;
    vx_map hidden_layers; /* a set */
} vx_vox_scene;

/* Makes the model's cells, each of which is a colour index. */
vx_err vx_vox_place(vx_vox_scene *scene, vx_import_model *model);
