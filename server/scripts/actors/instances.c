/* The engine's life cycle, passed on to a mod's objects. An object is made when it is first needed,
 * and an onAttach or beginPlay that the time budget did not reach comes in a later step. */
#include "server/scripts/actors/classes.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/share.h"
#include "world/level/blame.h"

#define CALLBACK_NAME(NAME, name) #name,
const char *const vx_js_callback_names[VX_JS_CALLBACKS] = {VX_JS_CALLBACK_TABLE(CALLBACK_NAME)};

enum { MAX_SERIES = 64 }; /* calls, after which the mod's time is counted */

__attribute__((noinline)) static void add_instances(vx_js_definition *definition, size_t count) {
    while (definition->by_slot.count < count)
        vx_array_push(&definition->by_slot, (vx_js_instance){.object = JS_UNDEFINED});
}

vx_js_instance *vx_js_instance_at(vx_js_definition *definition, const vx_actor *actor) {
    if (definition->by_slot.count <= actor->pool_slot)
        add_instances(definition, (size_t)actor->pool_slot + 1);
    return &definition->by_slot.items[actor->pool_slot];
}

/* A class field of a declared property's name would hide it. */
static void uncover_properties(const vx_js_definition *definition, JSValueConst object) {
    JSContext *js = definition->script->js;
    for (size_t i = 0; i < definition->component.property_count; i++) {
        JSAtom name = JS_NewAtom(js, definition->names[i]);
        JS_DeleteProperty(js, object, name, 0);
        JS_FreeAtom(js, name);
    }
}

static void make(vx_js_definition *definition, vx_actor *actor) {
    vx_script *script = definition->script;
    if (!definition->live || !vx_script_enter(script))
        return;
    const vx_world_scope world = vx_world_scope_begin(script->scripts, vx_game_of(actor));
    vx_level *level = actor->level;
    vx_level_lock(level);
    vx_js_instance_at(definition, actor)->made = true;
    vx_js_instance_at(definition, actor)->player = script->scripts->causes.player;
    JSValue object = JS_UNDEFINED;
    JSValue outcome = vx_js_construct(script, definition->type, definition->base, actor,
                                      definition->component.kind, &object);
    vx_js_instance *instance = vx_js_instance_at(definition, actor);
    instance->object = object;
    instance->broken = JS_IsException(outcome);
    if (!instance->broken)
        uncover_properties(definition, object);
    char *label =
        instance->broken ? vx_format("the constructor of %s", definition->component.id.text) : NULL;
    vx_script_leave(script, outcome, label ? label : "a constructor");
    free(label);
    vx_world_scope_end(&world);
    vx_level_unlock(level);
}

JSValueConst vx_js_instance_object(vx_js_definition *definition, vx_actor *actor) {
    if (!vx_js_instance_at(definition, actor)->made)
        make(definition, actor);
    return vx_js_instance_at(definition, actor)->object;
}

/* Between vx_script_enter() and vx_script_leave(). Takes over `argument`. */
static inline JSValue invoke(vx_js_definition *definition, JSValueConst target,
                             vx_js_callback callback, JSValue argument) {
    JSContext *js = definition->script->js;
    JSValue object = JS_DupValue(js, target);
    JSValue method = JS_IsException(argument)
                         ? JS_EXCEPTION
                         : JS_GetProperty(js, object, definition->callbacks[callback]);
    JSValue outcome = method;
    if (!JS_IsException(method) && !vx_js_absent(method)) {
        outcome = JS_Call(js, method, object, !JS_IsUndefined(argument), &argument);
        JS_FreeValue(js, method);
    }
    JS_FreeValue(js, argument);
    JS_FreeValue(js, object);
    return outcome;
}

/* Enters the script, unless the object cannot be called now. */
static bool enter(vx_js_definition *definition, vx_actor *actor) {
    return definition->live && !JS_IsUndefined(vx_js_instance_object(definition, actor)) &&
           !vx_js_instance_at(definition, actor)->broken && vx_script_enter(definition->script);
}

static void finish(vx_js_definition *definition, const vx_actor *actor, vx_js_callback callback,
                   JSValue argument) {
    const JSValueConst object = vx_js_instance_at(definition, actor)->object;
    const vx_world_scope world =
        vx_world_scope_begin(definition->script->scripts, vx_game_of(actor));
    vx_script_leave(definition->script, invoke(definition, object, callback, argument),
                    definition->labels[callback]);
    vx_world_scope_end(&world);
}

/* The player who caused its callbacks, or 0. */
static inline uint32_t causing_player(vx_js_definition *definition, const vx_actor *actor) {
    const uint32_t player = vx_blame_player(actor->level, actor);
    return player || !actor->possessed ? player : vx_js_instance_at(definition, actor)->player;
}

void vx_js_instance_call(vx_js_definition *definition, vx_actor *actor, vx_js_callback callback,
                         JSValue argument) {
    const vx_cause_scope cause =
        vx_cause_begin(definition->script, causing_player(definition, actor), VX_CAUSE_FOLLOW_UP);
    if (enter(definition, actor)) {
        vx_js_instance *instance = vx_js_instance_at(definition, actor);
        instance->attached |= callback == VX_JS_ON_ATTACH;
        instance->begun |= callback == VX_JS_BEGIN_PLAY;
        finish(definition, actor, callback, argument);
    }
    vx_cause_end(&cause);
}

static void on_attach(const vx_component *component) {
    vx_js_definition *definition = component->type->user;
    if (!vx_js_instance_at(definition, component->actor)->attached)
        vx_js_instance_call(definition, component->actor, VX_JS_ON_ATTACH, JS_UNDEFINED);
}

static void begin_play(const vx_component *component) {
    vx_js_definition *definition = component->type->user;
    if (vx_js_instance_at(definition, component->actor)->begun)
        return;
    if (definition->base == VX_JS_COMPONENT)
        on_attach(component);
    vx_js_instance_call(definition, component->actor, VX_JS_BEGIN_PLAY, JS_UNDEFINED);
}

/* Takes over the last call's `outcome`. */
static void end_series(vx_js_definition *definition, JSValue outcome) {
    if (!definition->series)
        return;
    definition->series = 0;
    const vx_world_scope world =
        vx_world_scope_begin(definition->script->scripts, definition->series_game);
    vx_script_leave(definition->script, outcome, definition->labels[definition->series_callback]);
    vx_world_scope_end(&world);
}

static void end_of_pass(const vx_component_type *type) {
    end_series(type->user, JS_UNDEFINED);
}

/* Like vx_js_instance_call(), but it stays in the script for the next actor if it can. */
static inline void call_in_series(vx_js_definition *definition, vx_actor *actor,
                                  JSValueConst object, vx_js_callback callback, JSValue argument) {
    if (!definition->series && !enter(definition, actor))
        return;
    definition->series++;
    definition->series_callback = callback;
    definition->series_game = vx_game_of(actor);
    const vx_world_scope world =
        vx_world_scope_begin(definition->script->scripts, definition->series_game);
    const JSValue outcome = invoke(definition, object, callback, argument);
    vx_world_scope_end(&world);
    if (JS_IsException(outcome)) {
        end_series(definition, outcome);
        return;
    }
    JS_FreeValue(definition->script->js, outcome);
    if (definition->series == MAX_SERIES || !vx_script_may_go_on(definition->script))
        end_series(definition, JS_UNDEFINED);
}

static void pass_time(const vx_component *component, vx_js_callback callback) {
    vx_js_definition *definition = component->type->user;
    vx_script *script = definition->script;
    vx_actor *actor = component->actor;
    if (script->share.rest || actor->state != VX_ACTOR_ALIVE)
        return;
    const JSValue seconds = JS_NewFloat64(script->js, vx_share_seconds(&script->share));
    const uint32_t player = causing_player(definition, actor);
    const vx_js_instance *instance = vx_js_instance_at(definition, actor);
    if (!player && !instance->broken && !JS_IsUndefined(instance->object)) {
        call_in_series(definition, actor, instance->object, callback, seconds);
        return;
    }
    end_series(definition, JS_UNDEFINED);
    if (vx_cause_check(script->scripts, player, VX_CAUSE_FOLLOW_UP) == VX_OK)
        vx_js_instance_call(definition, actor, callback, seconds);
}

static void update(const vx_component *component) {
    vx_js_definition *definition = component->type->user;
    if (!vx_js_instance_at(definition, component->actor)->attached) {
        end_series(definition, JS_UNDEFINED);
        on_attach(component);
    }
    pass_time(component, VX_JS_UPDATE);
}

static void tick(const vx_component *component) {
    vx_js_definition *definition = component->type->user;
    if (!vx_js_instance_at(definition, component->actor)->begun) {
        end_series(definition, JS_UNDEFINED);
        begin_play(component);
    }
    pass_time(component, definition->base == VX_JS_COMPONENT ? VX_JS_TICK : VX_JS_UPDATE);
}

static void end_play(const vx_component *component) {
    vx_js_definition *definition = component->type->user;
    vx_js_instance *instance = vx_js_instance_at(definition, component->actor);
    if (!instance->begun)
        return;
    instance->begun = false;
    vx_js_instance_call(definition, component->actor, VX_JS_END_PLAY, JS_UNDEFINED);
}

static void destroy(const vx_component *component) {
    vx_js_definition *definition = component->type->user;
    if (vx_js_instance_at(definition, component->actor)->attached)
        vx_js_instance_call(definition, component->actor, VX_JS_ON_DESTROY, JS_UNDEFINED);
    vx_js_instance *instance = vx_js_instance_at(definition, component->actor);
    JSValue object = instance->object;
    *instance = (vx_js_instance){.object = JS_UNDEFINED};
    if (!JS_IsUndefined(object))
        vx_js_handle_of(object)->detached = true;
    JS_FreeValue(definition->script->js, object);
}

static void use(const vx_component *component, vx_actor *user) {
    vx_js_definition *definition = component->type->user;
    vx_script *script = definition->script;
    const uint32_t player = vx_cause_of_actor(user);
    if (vx_cause_check(script->scripts, player, VX_CAUSE_DIRECT))
        return;
    const vx_cause_scope cause = vx_cause_begin(script, player, VX_CAUSE_DIRECT);
    if (enter(definition, component->actor))
        finish(definition, component->actor, VX_JS_ON_USE, vx_js_actor(script, user));
    vx_cause_end(&cause);
}

void vx_js_bind_life_cycle(vx_js_definition *definition) {
    vx_component_type *type = &definition->component;
    type->user = definition;
    type->begin_play = begin_play;
    type->tick = tick;
    type->end_of_pass = end_of_pass;
    type->end_play = end_play;
    type->destroy = destroy;
    type->use = use;
    if (definition->base == VX_JS_COMPONENT) {
        type->on_attach = on_attach;
        type->update = update;
    }
}

vx_js_definition *vx_js_definition_of(const vx_script *script, const vx_component_type *type) {
    vx_js_definition *definition = type->tick == tick ? type->user : NULL;
    return definition && definition->script == script ? definition : NULL;
}
