/* A state machine: which clips play when. It names its clips, so models can share it. */
#pragma once

#include "core/resource.h"
#include "world/animation/names.h"

enum {
    VX_MAX_CLIPS = 32,
    VX_MAX_PARAMETERS = 16, /* with the built-in ones */
    VX_MAX_TRIGGERS = 16,
    VX_MAX_TRANSITIONS = 64,
    VX_MAX_CONDITIONS = 4,
    VX_MAX_BLEND_SAMPLES = 12,
    VX_MAX_PARAMETER_VALUE = 1000000,
    VX_MAX_FADE_SECONDS = 4,
};

/* Every machine's first parameters, which follow the actor's body. */
enum {
    VX_PARAMETER_SPEED,
    VX_PARAMETER_FORWARD,
    VX_PARAMETER_SIDEWAYS,
    VX_PARAMETER_RISE,
    VX_PARAMETER_GROUNDED,
    VX_PARAMETER_AIR_TIME,
    VX_BUILTIN_PARAMETERS
};

/* A condition holds if the comparison's outcome is among its `outcomes`. */
enum { VX_IF_LESS = 1, VX_IF_EQUAL = 2, VX_IF_GREATER = 4 };

typedef struct vx_condition {
    uint8_t parameter, outcomes;
    float value;
} vx_condition;

typedef struct vx_transition {
    uint32_t from;    /* a bit for each state */
    uint32_t trigger; /* its bit, or 0 */
    uint32_t after;   /* phase that the state must have played */
    int priority;
    uint8_t to, fade; /* the fade in steps */
    uint8_t condition_count;
    vx_condition conditions[VX_MAX_CONDITIONS];
} vx_transition;

typedef struct vx_blend_sample {
    float at[2];
    uint8_t clip; /* in the machine's clip_names */
} vx_blend_sample;

/* A state that plays one clip has no axes and one sample; with none it is the rest pose. */
typedef struct vx_state {
    uint64_t exits; /* a bit for each transition that may leave it */
    uint8_t axes, sample_count;
    uint8_t parameters[2];
    float low[2], span[2]; /* the samples' extent */
    float speed;
    vx_blend_sample samples[VX_MAX_BLEND_SAMPLES];
} vx_state;

typedef struct vx_machine {
    vx_names state_names, parameter_names, trigger_names, clip_names;
    float defaults[VX_MAX_PARAMETERS];
    uint8_t start;
    vx_state states[VX_MAX_STATES];
    size_t transition_count;
    vx_transition transitions[VX_MAX_TRANSITIONS]; /* highest priority first */
} vx_machine;

/* game/MOD/animations/NAME.json */
extern const vx_resource_type vx_machine_resource;

vx_err vx_machine_read(const vx_json *node, vx_machine **machine);
/* For a model that names no machine: a state for each clip, and no transitions. */
vx_machine *vx_machine_of_clips(const vx_names *clips);
void vx_machine_free(vx_machine *machine);

/* Each sample's share at a frame's blend position. They add up to 1. */
void vx_state_weights(const vx_state *state, const uint8_t blend[2],
                      float weights[VX_MAX_BLEND_SAMPLES]);
uint8_t vx_fade_steps(float seconds);
