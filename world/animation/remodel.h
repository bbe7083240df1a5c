/* Moving all levels of a factory on to new versions of their models, after the resources have been
 * exchanged. */
#pragma once

#include "world/animation/animator.h"

/* Loads a model for use, or gives NULL if its file is gone. */
vx_err vx_model_load_again(vx_level *level, const vx_id *id, const vx_model **model);
/* Once the factory has the new ones, and while the old still exist. Each animator starts its
 * state again, or the model's first if that state is gone. One whose model is gone shows none. */
void vx_animators_follow_models(vx_level *level);
