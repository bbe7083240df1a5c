/* Posing a model. Any thread. */
#pragma once

#include "world/animation/model.h"

/* Takes a point of the rest pose to where it is now: the columns of a 3 × 4 matrix. */
typedef struct vx_transform {
    vx_vec3 axes[3], origin;
} vx_transform;

vx_vec3 vx_transform_point(const vx_transform *transform, vx_vec3 point);

/* Fills in a transform for each part of a bound model, at a `tick` that may lie between two. The
 * playback is not trusted: a state that the model lacks is the rest pose. */
void vx_model_pose(const vx_model *model, const vx_playback *playback, double tick,
                   vx_transform parts[VX_MAX_PARTS]);
