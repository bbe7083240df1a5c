/* A player's numbered inputs. The player takes one step for each, never ahead of the server's tick
 * and never more than VX_MAX_INPUT_LAG behind it: so no timing of inputs gains speed or time. */
#pragma once

#include "world/physics/physics.h"

enum {
    VX_MAX_INPUT_LAG = 250 / VX_STEP_MS,
    VX_INPUT_QUEUE = 64, /* an input further ahead of the player than this is dropped */
};

typedef struct vx_input {
    uint64_t step;
    vx_intent intent;
    vx_vec3 look; /* zero for no change */
} vx_input;

typedef struct vx_override {
    bool set;
    float value;
} vx_override;

/* What stands in for the body's own values while these inputs drive it. It is not saved. */
typedef struct vx_gait {
    vx_override walk, jump, field;
    bool flying;
} vx_gait;

typedef struct vx_gait_plan {
    uint64_t after_step;
    vx_gait gait;
    vx_vec3 knock_back; /* m/s, added once before the next step */
    uint8_t warps;      /* the actor's, when it was knocked */
    bool announced;     /* the host's to set */
} vx_gait_plan;

typedef struct vx_inputs {
    uint64_t step;        /* the last one taken */
    uint64_t step_before; /* the same, before this tick's physics */
    uint64_t newest;      /* the highest number in the queue */
    bool held;            /* inputs are used up, but the player does not move */
    bool flying;          /* as an editor: see vx_physique_flying() */
    vx_gait gait;         /* for the step last taken */
    unsigned plan_count;
    vx_input queue[VX_INPUT_QUEUE];
    vx_gait_plan plans[VX_INPUT_QUEUE]; /* by rising step */
} vx_inputs;

/* False for a step that has been taken, or is too far ahead. */
static inline bool vx_inputs_has_room(const vx_inputs *inputs, uint64_t step) {
    return step > inputs->step && step <= inputs->step + VX_INPUT_QUEUE;
}

/* Drops an input that is late, repeated or too far ahead. */
void vx_inputs_offer(vx_inputs *inputs, const vx_input *input);
/* Takes the next step's input, which is empty if it was lost or is overdue. False if no step is
 * due at `tick`. */
bool vx_inputs_take(vx_inputs *inputs, uint64_t tick, vx_input *input);
/* Puts the plans for the step just taken into force, and returns its knock-back. */
vx_vec3 vx_inputs_follow_plans(vx_inputs *inputs);

/* Plans keep their order: one that is not after the last, or does not fit, is merged into it. */
void vx_inputs_plan_gait(vx_inputs *inputs, uint64_t after_step, vx_gait gait);
void vx_inputs_plan_knock_back(vx_inputs *inputs, uint64_t after_step, vx_vec3 velocity,
                               uint8_t warps);
/* Drops the planned knock-backs from before a teleport. `warps` is the actor's. */
void vx_inputs_drop_knock_backs(vx_inputs *inputs, uint8_t warps);
/* The one in force once every plan has come due. */
vx_gait vx_inputs_latest_gait(const vx_inputs *inputs);
vx_physique vx_gait_apply(vx_gait gait, vx_physique physique);
