#include "world/components/controller.h"

#include "world/components/body.h"

const vx_component_type vx_controller_type = {
    .id = {"base:controller"},
    .size = sizeof(vx_controller),
};

void vx_controller_possess(vx_level *level, const vx_actor *actor, vx_inputs *inputs) {
    vx_controller *controller = vx_component_get(level, actor, VX_CONTROLLER);
    vx_body *body = vx_body_of(level, actor);
    VX_ASSERT(controller && body);
    controller->inputs = inputs;
    body->driven = true;
}

static void drive(vx_level *level, vx_actor *actor, vx_inputs *inputs, bool moving) {
    vx_body *body = vx_body_of(level, actor);
    inputs->step_before = inputs->step;
    vx_input input;
    while (vx_inputs_take(inputs, level->tick, &input)) {
        if (vx_v3_dot(input.look, input.look) > 0)
            actor->look = vx_v3_unit(input.look);
        if (body && moving && !inputs->held) {
            body->intent = input.intent;
            vx_body_step(level, actor, body);
        }
    }
}

void vx_controllers_drive(vx_level *level, bool moving) {
    const vx_component_store *store = &level->stores[VX_CONTROLLER];
    for (size_t i = 0; i < store->entries.count; i++) {
        const vx_component_entry *entry = &store->entries.items[i];
        const vx_controller *controller = vx_component_data(store, i);
        if (controller->inputs && entry->owner->state == VX_ACTOR_ALIVE)
            drive(level, entry->owner, controller->inputs, moving && vx_component_active(entry));
    }
}
