/* Moving a level on to new versions of its models, after its resources have been exchanged. */
#pragma once

#include "world/animation/animator.h"

/* Loads a model for use, or gives NULL if its file is gone. */
vx_err vx_model_load_again(vx_level *level, const vx_id *id, const vx_model **model);
/* Once level->models has the new ones, and while the old still exist. Each animator starts its
 * state again, or the model's first if that state is gone. One whose model is gone shows none. */
void vx_animators_follow_models(vx_level *level);
