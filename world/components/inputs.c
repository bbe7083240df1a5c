#include "world/components/inputs.h"

void vx_inputs_offer(vx_inputs *inputs, const vx_input *input) {
    vx_input *slot = &inputs->queue[input->step % VX_INPUT_QUEUE];
    if (!vx_inputs_has_room(inputs, input->step) || slot->step == input->step)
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
    while (inputs->plan_count && inputs->plans[0].after_step < next) {
        inputs->gait = inputs->plans[0].gait;
        memmove(inputs->plans, inputs->plans + 1, --inputs->plan_count * sizeof inputs->plans[0]);
    }
    return true;
}

void vx_inputs_plan_gait(vx_inputs *inputs, uint64_t after_step, vx_gait gait) {
    unsigned count = inputs->plan_count;
    if (count &&
        (count == VX_COUNT(inputs->plans) || inputs->plans[count - 1].after_step >= after_step))
        after_step = inputs->plans[--inputs->plan_count].after_step;
    inputs->plans[inputs->plan_count++] = (vx_gait_plan){after_step, .gait = gait};
}

vx_gait vx_inputs_latest_gait(const vx_inputs *inputs) {
    return inputs->plan_count ? inputs->plans[inputs->plan_count - 1].gait : inputs->gait;
}

vx_physique vx_gait_apply(vx_gait gait, vx_physique physique) {
    if (gait.walk.set)
        physique.walk_speed = gait.walk.speed;
    if (gait.jump.set)
        physique.jump_speed = gait.jump.speed;
    return physique;
}
