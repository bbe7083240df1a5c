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
    return true;
}

vx_vec3 vx_inputs_follow_plans(vx_inputs *inputs) {
    vx_vec3 knock_back = {0};
    while (inputs->plan_count && inputs->plans[0].after_step < inputs->step) {
        inputs->gait = inputs->plans[0].gait;
        knock_back = inputs->plans[0].knock_back;
        memmove(inputs->plans, inputs->plans + 1, --inputs->plan_count * sizeof inputs->plans[0]);
    }
    return knock_back;
}

static vx_gait_plan *open_plan(vx_inputs *inputs, uint64_t after_step) {
    const unsigned count = inputs->plan_count;
    if (!count ||
        (count < VX_COUNT(inputs->plans) && inputs->plans[count - 1].after_step < after_step)) {
        inputs->plans[count] = (vx_gait_plan){after_step, .gait = vx_inputs_latest_gait(inputs)};
        inputs->plan_count++;
    }
    vx_gait_plan *plan = &inputs->plans[inputs->plan_count - 1];
    plan->announced = false;
    return plan;
}

void vx_inputs_plan_gait(vx_inputs *inputs, uint64_t after_step, vx_gait gait) {
    open_plan(inputs, after_step)->gait = gait;
}

void vx_inputs_plan_knock_back(vx_inputs *inputs, uint64_t after_step, vx_vec3 velocity,
                               uint8_t warps) {
    vx_inputs_drop_knock_backs(inputs, warps);
    vx_gait_plan *plan = open_plan(inputs, after_step);
    plan->knock_back = vx_speed_limited(vx_v3_add(plan->knock_back, velocity));
    plan->warps = warps;
}

void vx_inputs_drop_knock_backs(vx_inputs *inputs, uint8_t warps) {
    bool dropped = false;
    for (unsigned i = 0; i < inputs->plan_count; i++) {
        vx_gait_plan *plan = &inputs->plans[i];
        if (plan->warps != warps && vx_v3_dot(plan->knock_back, plan->knock_back) > 0) {
            plan->knock_back = vx_v3(0, 0, 0);
            dropped = true;
        }
        /* Announcing a plan again cancels those after it. */
        plan->announced &= !dropped;
    }
}

vx_gait vx_inputs_latest_gait(const vx_inputs *inputs) {
    return inputs->plan_count ? inputs->plans[inputs->plan_count - 1].gait : inputs->gait;
}

vx_physique vx_gait_apply(vx_gait gait, vx_physique physique) {
    if (gait.flying)
        physique = vx_physique_flying(&physique);
    if (gait.walk.set)
        physique.walk_speed = gait.walk.value;
    if (gait.jump.set)
        physique.jump_speed = gait.jump.value;
    if (gait.field.set)
        physique.field_strength = gait.field.value;
    return physique;
}
