#include "world/components/inputs.h"

void vx_inputs_offer(vx_inputs *inputs, const vx_input *input) {
    vx_input *slot = &inputs->queue[input->step % VX_INPUT_QUEUE];
    if (input->step <= inputs->step || input->step > inputs->step + VX_INPUT_QUEUE ||
        slot->step == input->step)
        return;
    *slot = *input;
    inputs->newest = VX_MAX(inputs->newest, input->step);
}

bool vx_inputs_take(vx_inputs *inputs, uint64_t tick, vx_input *input) {
    uint64_t next = inputs->step + 1;
    /* A gap below the newest input is not waited for: every message repeats all that it can. */
    bool worth_waiting = next > inputs->newest && tick - inputs->step <= VX_MAX_INPUT_LAG;
    if (next > tick || worth_waiting)
        return false;
    const vx_input *slot = &inputs->queue[next % VX_INPUT_QUEUE];
    *input = slot->step == next ? *slot : (vx_input){.step = next};
    inputs->step = next;
    return true;
}
