/* The keys of a terrain file that make no blocks: the sky and the uniform field. They are not part
 * of a recipe, since they hold for the whole world and may change. */
#pragma once

#include "world/light/sky.h"

enum {
    VX_MAX_UNIFORM_FIELD = 100, /* m/s² on each axis */
    VX_DEFAULT_MAX_FALL = 256,
    VX_LONGEST_MAX_FALL = 100000,
};

#define VX_ENVIRONMENT_KEYS "sky", "field", "max_fall"

typedef struct vx_environment {
    vx_sky sky;
    vx_vec3 field; /* m/s² */
    int max_fall;  /* metres along the field after which a player is brought back; 0 for never */
} vx_environment;

/* From the top level of a terrain file. */
vx_err vx_environment_read(const vx_json *root, vx_environment *environment);
/* VX_ERR_NOT_FOUND only if no mod has that terrain. */
vx_err vx_environment_load(const vx_vfs *vfs, const vx_id *terrain, vx_environment *environment);
