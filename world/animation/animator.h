/* An animator gives an actor a model, and runs that model's state machine. Main thread only. */
#pragma once

#include "world/animation/runner.h"
#include "world/level/builtin.h"
#include "world/level/component.h"

typedef struct vx_animator {
    bool paused;
    uint32_t revision; /* the actor's, when its health was last looked at */
    vx_runner runner;  /* its model is NULL if there is none */
    float health;
    float speed;
    vx_name state, event;
    vx_id model;
    char parameters[VX_VALUE_TEXT_SIZE]; /* "NAME=NUMBER ...", which is how they are saved */
} vx_animator;

extern const vx_component_type vx_animator_type;

static inline vx_animator *vx_animator_of(const vx_level *level, const vx_actor *actor) {
    return vx_component_get(level, actor, VX_ANIMATOR);
}

/* Fails for an actor without an animator or without a model, as do the next three. */
vx_err vx_animator_require(const vx_level *level, const vx_actor *actor, vx_animator **animator);
/* Starts a state from its beginning. The transitions out of it apply as usual. */
vx_err vx_animator_play(vx_level *level, vx_actor *actor, const char *state, float fade_seconds);
/* It counts for the next step only. */
vx_err vx_animator_trigger(vx_level *level, vx_actor *actor, const char *trigger);
vx_err vx_animator_set(vx_level *level, vx_actor *actor, const char *parameter, float value);

/* Fails if one of its clips names a sound that cannot be read. */
vx_err vx_model_require_sounds(vx_level *level, const vx_model *model);

/* For the engine, after physics and controllers. */
void vx_animators_step(vx_level *level, bool playing);
