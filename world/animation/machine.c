#include "world/animation/machine.h"

#include "world/blocks/position.h"

/* A sample counts fully at its own place, and not at all from any other sample on. */
static float influence(const vx_state *state, size_t index, const float point[2]) {
    const float *own = state->samples[index].at;
    float weight = 1;
    for (size_t other = 0; other < state->sample_count; other++) {
        if (other == index)
            continue;
        float x = state->samples[other].at[0] - own[0], y = state->samples[other].at[1] - own[1];
        float way = ((point[0] - own[0]) * x + (point[1] - own[1]) * y) / (x * x + y * y);
        weight = VX_MIN(weight, 1 - way);
    }
    return VX_MAX(weight, 0);
}

void vx_state_weights(const vx_state *state, const uint8_t blend[2],
                      float weights[VX_MAX_BLEND_SAMPLES]) {
    float point[2], total = 0;
    for (int axis = 0; axis < 2; axis++)
        point[axis] = state->low[axis] + state->span[axis] * (float)blend[axis] / UINT8_MAX;
    /* The nearest sample has at least a half, so the total is never zero. */
    for (size_t i = 0; i < state->sample_count; i++) {
        weights[i] = influence(state, i, point);
        total += weights[i];
    }
    for (size_t i = 0; i < state->sample_count; i++)
        weights[i] /= total;
}

uint8_t vx_fade_steps(float seconds) {
    return (uint8_t)(VX_CLAMP(seconds, 0, VX_MAX_FADE_SECONDS) * 1000 / VX_STEP_MS + 0.5f);
}

void vx_machine_free(vx_machine *machine) {
    if (!machine)
        return;
    vx_array_free(&machine->state_names);
    vx_array_free(&machine->parameter_names);
    vx_array_free(&machine->trigger_names);
    vx_array_free(&machine->clip_names);
    free(machine);
}
