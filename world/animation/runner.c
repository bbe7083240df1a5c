#include "world/animation/runner.h"

#include "world/blocks/position.h"

enum {
    BLEND_SLACK = 3, /* of 255: a parameter that trembles by less is no news for clients */
    /* So that a clip that plays once ends before `since` can wrap, and no step passes a cycle. */
    MIN_RATE = 4,
    MAX_RATE = VX_PHASE_CYCLE / 2,
};

static const vx_state *current_state(const vx_runner *runner) {
    return &runner->model->machine->states[runner->playback.now.state];
}

static bool has_ended(const vx_runner *runner) {
    return !runner->loops && runner->played >= VX_PHASE_CYCLE;
}

/* The clips of a blend share one phase, and a cycle takes their weighted duration. */
static void retime(vx_runner *runner) {
    const vx_state *state = current_state(runner);
    float weights[VX_MAX_BLEND_SAMPLES], seconds = 0, heaviest = 0;
    vx_state_weights(state, runner->blend, weights);
    runner->leader = NULL;
    for (size_t i = 0; i < state->sample_count; i++) {
        const vx_clip *clip = vx_model_clip(runner->model, state, i);
        seconds += weights[i] * clip->duration;
        if (weights[i] > heaviest) {
            heaviest = weights[i];
            runner->leader = clip;
        }
    }
    float pace = seconds > 0 && !has_ended(runner) ? runner->speed * state->speed / seconds : 0;
    float rate = pace * VX_PHASE_CYCLE * VX_STEP_MS / 1000 + 0.5f;
    runner->rate = pace > 0 ? (uint16_t)VX_CLAMP(rate, MIN_RATE, MAX_RATE) : 0;
    runner->next_event = 0;
    runner->stale = true;
}

static bool follow_parameters(vx_runner *runner, int slack) {
    const vx_state *state = current_state(runner);
    bool moved = false;
    for (size_t axis = 0; axis < state->axes; axis++) {
        float along =
            (runner->parameters[state->parameters[axis]] - state->low[axis]) / state->span[axis];
        int place = (int)(VX_CLAMP(along, 0, 1) * UINT8_MAX + 0.5f);
        bool at_an_end = place == 0 || place == UINT8_MAX;
        if (abs(place - runner->blend[axis]) > (at_an_end ? 0 : slack)) {
            runner->blend[axis] = (uint8_t)place;
            moved = true;
        }
    }
    return moved;
}

static vx_frame current_frame(const vx_runner *runner) {
    return (vx_frame){.phase = runner->phase,
                      .blend = {runner->blend[0], runner->blend[1]},
                      .state = runner->playback.now.state};
}

void vx_runner_play(vx_runner *runner, uint8_t state, uint8_t fade) {
    vx_playback *playback = &runner->playback;
    /* Early in a fade, the older state is still most of what is seen. */
    if (runner->faded * 2 >= playback->fade)
        playback->from = current_frame(runner);
    playback->fade = fade;
    playback->now.state = state;
    playback->now.entries++;
    runner->faded = runner->blend[0] = runner->blend[1] = 0;
    runner->played = runner->phase = 0;
    runner->loops = vx_model_loops(runner->model, current_state(runner));
    follow_parameters(runner, 0);
    retime(runner);
}

void vx_runner_start(vx_runner *runner, const vx_model *model, uint16_t number) {
    *runner = (vx_runner){.model = model, .speed = 1, .playback.model = number};
    memcpy(runner->parameters, model->machine->defaults, sizeof runner->parameters);
    vx_runner_play(runner, model->machine->start, 0);
}

void vx_runner_set_speed(vx_runner *runner, float speed) {
    runner->speed = speed;
    retime(runner);
}

static bool is_open(const vx_runner *runner, const vx_transition *transition) {
    if (transition->trigger & ~runner->triggers)
        return false;
    if (runner->played < transition->after && !has_ended(runner))
        return false;
    for (size_t i = 0; i < transition->condition_count; i++) {
        const vx_condition *condition = &transition->conditions[i];
        float value = runner->parameters[condition->parameter];
        int outcome = 1 << ((value >= condition->value) + (value > condition->value));
        if (!(condition->outcomes & outcome))
            return false;
    }
    return true;
}

static void take_transition(vx_runner *runner) {
    const vx_transition *transitions = runner->model->machine->transitions;
    for (uint64_t exits = current_state(runner)->exits; exits; exits &= exits - 1) {
        const vx_transition *transition = &transitions[__builtin_ctzll(exits)];
        if (is_open(runner, transition)) {
            vx_runner_play(runner, transition->to, transition->fade);
            break;
        }
    }
    runner->triggers = 0;
}

/* The events from the present phase up to `end`, which may lie in the next cycle. */
static uint32_t pass_events(vx_runner *runner, uint32_t end) {
    uint32_t passed = 0, rest = runner->loops ? end % VX_PHASE_CYCLE : end;
    runner->next_event = VX_PHASE_CYCLE;
    for (size_t i = 0; runner->leader && i < runner->leader->events.count; i++) {
        uint32_t at = runner->leader->events.items[i].phase;
        if (at >= rest)
            runner->next_event = VX_MIN(runner->next_event, at);
        if (at < runner->phase)
            at += VX_PHASE_CYCLE;
        passed |= (uint32_t)(at < end) << i;
    }
    return passed;
}

static void publish(vx_runner *runner, uint64_t tick, uint16_t rate) {
    vx_playback *playback = &runner->playback;
    uint8_t entries = playback->now.entries;
    playback->now = current_frame(runner);
    playback->now.entries = entries;
    playback->since = (uint16_t)tick;
    playback->rate = rate;
    if (runner->faded >= playback->fade) {
        playback->fade = runner->faded = 0;
        playback->from = (vx_frame){0};
    }
    playback->faded = runner->faded;
    runner->stale = false;
}

uint32_t vx_runner_step(vx_runner *runner, uint64_t tick) {
    take_transition(runner);
    if (follow_parameters(runner, BLEND_SLACK))
        retime(runner);
    uint32_t end = (uint32_t)runner->phase + runner->rate;
    if (!runner->loops)
        end = VX_MIN(end, VX_PHASE_CYCLE);
    uint32_t passed =
        end > runner->next_event || end == VX_PHASE_CYCLE ? pass_events(runner, end) : 0;
    runner->played = VX_MIN(runner->played + runner->rate, INT32_MAX);
    runner->phase = (uint16_t)end;
    if (has_ended(runner)) {
        runner->phase = UINT16_MAX;
        runner->rate = 0;
    }
    if (runner->playback.fade && ++runner->faded >= runner->playback.fade)
        runner->stale = true;
    if (runner->stale || runner->playback.rate != runner->rate)
        publish(runner, tick, runner->rate);
    return passed;
}

void vx_runner_hold(vx_runner *runner, uint64_t tick) {
    /* A playback cannot hold a fade still, so that is cut short. */
    runner->faded = runner->playback.fade;
    if (runner->stale || runner->playback.rate || runner->playback.fade)
        publish(runner, tick, 0);
}
