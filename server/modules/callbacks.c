#include "server/modules/callbacks.h"

#include <inttypes.h>

#include "core/log.h"
#include "server/game/game.h"
#include "server/modules/host.h"
#include "world/level/blame.h"

vx_err vx_native_check_value(const vx_property *property, void *data) {
    const vx_value value = vx_property_get(property, data);
    return vx_property_put(property, data, &value);
}

/* Puts back values that are not allowed. True if a saved or replicated one has changed. */
static bool review(const vx_component *component, const uint8_t *before) {
    vx_native_type *native = component->type->user;
    bool changed = false;
    for (size_t i = 0; i < native->type.property_count; i++) {
        const vx_property *property = &native->properties[i];
        uint8_t *now = (uint8_t *)component->data + property->offset;
        if (memcmp(now, before + property->offset, property->size) == 0)
            continue;
        if (vx_native_check_value(property, component->data) == VX_OK) {
            changed |= (property->flags & (VX_SAVED | VX_REPLICATED | VX_OWNER_ONLY)) != 0;
            continue;
        }
        memcpy(now, before + property->offset, property->size);
        if (!(native->reported >> i & 1))
            vx_log_warning("module %s: %s of actor %" PRIu64 ": %s; such values are put back",
                           native->module->name, native->type.id.text, component->actor->id,
                           vx_error_message());
        native->reported |= UINT64_C(1) << i;
    }
    return changed;
}

/* Runs `callback`, or else `use` with `user`. */
static void run(const vx_component *component, vx_module_callback *callback, vx_actor_id user) {
    const vx_native_type *native = component->type->user;
    vx_game *game = component->level->host;
    const uint32_t cause = game->common->causing_player;
    const vx_module_context context = {
        .self = {.host = &vx_module_functions,
                 .actor = component->actor->id,
                 .data = component->data,
                 .seconds = VX_STEP_MS / 1000.0,
                 .tick = component->level->tick},
        .module = native->module,
        .game = game,
        .actor = component->actor,
        .player = cause ? cause : vx_blame_player(component->level, component->actor)};
    uint8_t before[VX_MAX_COMPONENT_SIZE];
    memcpy(before, component->data, native->type.size);
    if (native->module->before_callback)
        native->module->before_callback();
    if (callback)
        callback(&context.self);
    else
        native->declared->use(&context.self, user);
    /* An actor being destroyed is written as it leaves, and must not be reported to the actor store
     * afterwards. */
    if (review(component, before) && component->actor->state != VX_ACTOR_DOOMED)
        vx_actor_changed(component->level, component->actor);
}

#define CALLBACKS(X) X(on_attach) X(begin_play) X(update) X(tick) X(end_play) X(destroy)

#define DEFINE_CALLBACK(name)                                                               \
    static void call_##name(const vx_component *component) {                                \
        run(component, ((const vx_native_type *)component->type->user)->declared->name, 0); \
    }
CALLBACKS(DEFINE_CALLBACK)

static void call_use(const vx_component *component, vx_actor *user) {
    run(component, NULL, user->id);
}

void vx_native_bind_callbacks(vx_native_type *native) {
#define BIND_CALLBACK(name) native->type.name = native->declared->name ? call_##name : NULL;
    CALLBACKS(BIND_CALLBACK)
    BIND_CALLBACK(use)
}
