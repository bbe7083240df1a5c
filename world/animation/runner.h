/* Runs one model's state machine, step by step. It knows nothing of actors, and poses nothing. */
#pragma once

#include "world/animation/model.h"

typedef struct vx_runner {
    const vx_model *model;
    const vx_clip *leader; /* the clip with the most weight, whose events fire; or NULL */
    uint32_t played;       /* phase since the state began, not wrapped */
    uint32_t triggers;     /* a bit each; the next step uses or drops them */
    uint32_t next_event;   /* the phase before which the leader has no event left */
    uint16_t phase, rate;
    float speed;
    bool loops;
    bool stale; /* `playback` no longer describes it */
    uint8_t blend[2];
    uint8_t faded;
    vx_playback playback; /* as of the latest step */
    float parameters[VX_MAX_PARAMETERS];
} vx_runner;

/* `number` is what playbacks call the model. */
void vx_runner_start(vx_runner *runner, const vx_model *model, uint16_t number);
void vx_runner_set_speed(vx_runner *runner, float speed);
/* Starts a state from its beginning, and fades to it over `fade` steps. */
void vx_runner_play(vx_runner *runner, uint8_t state, uint8_t fade);
/* Takes at most one transition, then advances. Returns a bit for each event of `leader` passed. */
uint32_t vx_runner_step(vx_runner *runner, uint64_t tick);
/* Instead of a step, for a tick in which it stands still. */
void vx_runner_hold(vx_runner *runner, uint64_t tick);
