#include "world/animation/model.h"

vx_err vx_model_bind(vx_model *model, const vx_machine *machine) {
    for (size_t i = 0; i < machine->clip_names.count; i++)
        VX_TRY(vx_names_find(&model->clip_names, "clip", machine->clip_names.items[i].text,
                             &model->clip_of[i]));
    for (size_t i = 0; i < machine->state_names.count; i++) {
        const vx_state *state = &machine->states[i];
        for (size_t sample = 1; sample < state->sample_count; sample++)
            if (vx_model_clip(model, state, sample)->loops != vx_model_loops(model, state))
                return vx_fail(VX_ERR_INVALID, "state %s blends clips of which only some loop",
                               machine->state_names.items[i].text);
    }
    model->machine = machine;
    return VX_OK;
}

static vx_err bind_named_machine(vx_resources *resources, vx_model *model) {
    const void *machine = NULL;
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(&model->id, mod);
    VX_TRY(vx_context(
        vx_resource_load_pinned(resources, &vx_machine_resource, &model->animation, &machine),
        "model %s", model->id.text));
    return vx_context(vx_model_bind(model, machine), "game/%s/models/%s.json: animation %s", mod,
                      vx_id_path(&model->id), model->animation.text);
}

vx_err vx_model_load(vx_resources *resources, const vx_id *id, const vx_model **model) {
    vx_resource *resource;
    VX_TRY(vx_resource_load(resources, &vx_model_resource, id, &resource));
    vx_model *loaded = vx_resource_instance(resource);
    vx_err err = loaded->machine ? VX_OK : bind_named_machine(resources, loaded);
    if (!err) {
        vx_resource_pin(resource);
        *model = loaded;
    }
    vx_resource_release(resource);
    return err;
}
