#include "world/animation/remodel.h"

vx_err vx_model_load_again(vx_level *level, const vx_id *id, const vx_model **model) {
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(id, mod);
    char *path = vx_format("game/%s/models/%s.json", mod, vx_id_path(id));
    bool gone = !vx_vfs_exists(vx_resources_vfs(level->resources), path);
    free(path);
    *model = NULL;
    if (gone)
        return VX_OK;
    VX_TRY(vx_model_load(level->resources, id, model));
    return vx_model_require_sounds(level, *model);
}

static void follow(vx_level *level, vx_animator *animator) {
    const vx_name state = animator->state;
    animator->runner = (vx_runner){0};
    animator->state = (vx_name){0};
    if (vx_animator_type.configure(level, animator) || !animator->runner.model)
        return;
    int index = vx_names_index(&animator->runner.model->machine->state_names, state.text);
    if (index < 0 || index == animator->runner.playback.now.state)
        return;
    vx_runner_play(&animator->runner, (uint8_t)index, 0);
    animator->state = state;
}

static void follow_in(vx_level *level) {
    const vx_component_store *store = &level->stores[VX_ANIMATOR];
    for (size_t i = 0; i < store->entries.count; i++) {
        follow(level, vx_component_data(store, i));
        vx_level_note_animation(level, store->entries.items[i].owner);
    }
}

void vx_animators_follow_models(vx_level *level) {
    VX_EACH (each, &level->factory->levels)
        follow_in(*each);
    VX_MAP_EACH (entry, &level->factory->classes)
        VX_EACH (prototype, &((vx_class *)entry->value)->components)
            if (prototype->kind == VX_ANIMATOR)
                follow(level, prototype->data);
    level->factory->redefinitions++;
}
