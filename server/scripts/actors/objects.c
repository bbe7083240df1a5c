/* The classes Actor, Player, Script and Component, and the one object that each actor has. */
#include "server/scripts/actors/objects.h"

#include <inttypes.h>

#include "server/game/presence.h"
#include "server/scripts/actors/classes.h"
#include "server/scripts/runtime/part.h"
#include "world/level/builtin.h"

enum { SWEEP_STEPS = 16 }; /* an object is let go within this many steps of its actor */

typedef struct known_actor {
    vx_actor_ref ref;
    JSValue object;
} known_actor;

typedef struct construction {
    vx_js_handle handle;
    vx_js_base base;
    JSValue *made;
} construction;

typedef struct objects {
    JSValue prototypes[VX_JS_BASES], player_prototype;
    VX_ARRAY(known_actor) by_slot;
    known_actor mover;     /* the player who is between two worlds, with their old actor */
    construction *pending; /* until its super() is called */
} objects;

const char *const vx_js_base_names[VX_JS_BASES] = {"Actor", "Script", "Component"};

static JSClassID actor_class, behaviour_class;

static objects *objects_of(const vx_script *script) {
    return script->parts[VX_PART_ACTORS];
}

JSValueConst vx_js_base_prototype(const vx_script *script, vx_js_base base) {
    return objects_of(script)->prototypes[base];
}

vx_js_handle *vx_js_handle_of(JSValueConst value) {
    vx_js_handle *handle = JS_GetOpaque(value, actor_class);
    return handle ? handle : JS_GetOpaque(value, behaviour_class);
}

bool vx_js_is_actor(JSValueConst value) {
    return JS_GetOpaque(value, actor_class) != NULL;
}

bool vx_js_is_player(const vx_actor *actor) {
    return strcmp(actor->type->id.text, VX_PLAYER_CLASS) == 0;
}

static vx_err find_actor(vx_actor_ref ref, vx_actor **actor) {
    *actor = vx_actor_deref(ref);
    return *actor ? VX_OK
                  : vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " is gone; check `alive` first",
                            ref.id);
}

vx_err vx_js_owner(vx_js_call *call, const vx_js_handle *handle, vx_actor **actor) {
    const vx_avatar *avatar = handle->follows_player && !vx_actor_deref(handle->owner)
                                  ? vx_avatar_get(&call->game->common->avatars, handle->player)
                                  : NULL;
    VX_TRY(find_actor(avatar && avatar->actor.id ? avatar->actor : handle->owner, actor));
    vx_js_work_in(call, vx_game_of(*actor));
    return VX_OK;
}

vx_err vx_js_check_here(const vx_js_call *call, const vx_actor *actor, const char *what) {
    if (actor && vx_game_of(actor) != call->game)
        return vx_fail(VX_ERR_REFUSED, "%s is in the world %s, and not in %s", what,
                       vx_game_of(actor)->record->name, call->game->record->name);
    return VX_OK;
}

vx_err vx_js_to_actor(vx_js_call *call, JSValueConst value, const char *what, vx_actor **actor) {
    const vx_js_handle *handle = JS_GetOpaque(value, actor_class);
    if (!handle)
        return vx_fail(VX_ERR_INVALID, "%s must be an actor", what);
    VX_TRY(vx_js_running(call));
    return find_actor(handle->owner, actor);
}

JSValue vx_js_new_handle(JSContext *js, JSValueConst prototype, JSClassID class_id,
                         vx_js_handle handle) {
    JSValue object = JS_NewObjectProtoClass(js, prototype, class_id);
    vx_js_handle *copy = JS_IsException(object) ? NULL : js_malloc(js, sizeof *copy);
    if (!copy) {
        JS_FreeValue(js, object);
        return JS_EXCEPTION;
    }
    *copy = handle;
    JS_SetOpaque(object, copy);
    return object;
}

static void finalize(JSRuntime *runtime, JSValue object) {
    js_free_rt(runtime, vx_js_handle_of(object));
}

static void forget(vx_script *script, known_actor *known) {
    JSValue object = known->object;
    *known = (known_actor){.object = JS_UNDEFINED};
    JS_FreeValue(script->js, object);
}

static void remember(vx_script *script, vx_actor_ref ref, JSValueConst object) {
    objects *all = objects_of(script);
    uint32_t slot = ref.actor->pool_slot;
    while (all->by_slot.count <= slot)
        vx_array_push(&all->by_slot, (known_actor){.object = JS_UNDEFINED});
    forget(script, &all->by_slot.items[slot]);
    all->by_slot.items[slot] = (known_actor){ref, JS_DupValue(script->js, object)};
    if (ref.actor == vx_actor_deref(all->mover.ref) && JS_IsUndefined(all->mover.object))
        all->mover.object = JS_DupValue(script->js, object);
}

/* Hands the object of a moving player to their new actor, if this is that. */
static void follow_mover(vx_script *script, vx_actor *actor) {
    known_actor *mover = &objects_of(script)->mover;
    if (actor->id != mover->ref.id || vx_actor_deref(mover->ref) || script->sandbox.halted)
        return;
    if (!JS_IsUndefined(mover->object)) {
        vx_js_handle_of(mover->object)->owner = vx_actor_ref_of(actor);
        remember(script, vx_actor_ref_of(actor), mover->object);
    }
    forget(script, mover);
}

JSValueConst vx_js_known_actor(const vx_script *script, const vx_actor *actor) {
    const objects *all = objects_of(script);
    if (actor->pool_slot >= all->by_slot.count ||
        !vx_actor_deref(all->by_slot.items[actor->pool_slot].ref))
        return JS_UNDEFINED;
    return all->by_slot.items[actor->pool_slot].object;
}

/* Undefined unless the actor is of one of the mod's classes. */
static JSValueConst own_instance(const vx_script *script, vx_actor *actor) {
    const vx_level *level = actor->level;
    vx_component_kind kind = actor->type->own_kind;
    vx_js_definition *definition =
        vx_js_definition_of(script, level->factory->component_types.items[kind]);
    return definition && vx_component_get(level, actor, kind)
               ? vx_js_instance_object(definition, actor)
               : JS_UNDEFINED;
}

JSValue vx_js_actor(vx_script *script, vx_actor *actor) {
    const objects *all = objects_of(script);
    if (!actor)
        return JS_UNDEFINED;
    follow_mover(script, actor);
    JSValueConst known = vx_js_known_actor(script, actor);
    if (JS_IsUndefined(known))
        known = own_instance(script, actor);
    if (!JS_IsUndefined(known))
        return JS_DupValue(script->js, known);
    vx_js_handle handle = {.owner = vx_actor_ref_of(actor)};
    JSValue object = vx_js_new_handle(
        script->js, vx_js_is_player(actor) ? all->player_prototype : all->prototypes[VX_JS_ACTOR],
        actor_class, handle);
    if (!JS_IsException(object))
        remember(script, handle.owner, object);
    return object;
}

JSValue vx_js_actor_or_dead(vx_script *script, vx_actor_ref ref) {
    return vx_actor_deref(ref)
               ? vx_js_actor(script, ref.actor)
               : vx_js_new_handle(script->js, vx_js_base_prototype(script, VX_JS_ACTOR),
                                  actor_class, (vx_js_handle){.owner = ref});
}

/* `self` is new.target. */
VX_JS_FUNCTION(construct) {
    objects *all = objects_of(call->script);
    construction *pending = all->pending;
    if (!pending || (int)pending->base != call->magic)
        return vx_fail(VX_ERR_REFUSED,
                       "only the engine makes these; use level.spawn() or attach()");
    all->pending = NULL;
    JSValueConst prototype;
    VX_TRY(vx_js_option(call, call->self, "prototype", &prototype));
    bool is_actor = pending->base == VX_JS_ACTOR;
    VX_TRY(vx_js_return(call, vx_js_new_handle(call->js, prototype,
                                               is_actor ? actor_class : behaviour_class,
                                               pending->handle)));
    *pending->made = JS_DupValue(call->js, call->result);
    if (is_actor)
        remember(call->script, pending->handle.owner, call->result);
    return VX_OK;
}

JSValue vx_js_construct(vx_script *script, JSValueConst type, vx_js_base base, vx_actor *actor,
                        vx_component_kind kind, JSValue *made) {
    objects *all = objects_of(script);
    construction *outer = all->pending;
    construction work = {
        {vx_actor_ref_of(actor), kind, .declared = true, .constructing = true}, base, made};
    all->pending = &work;
    JSValue outcome = JS_CallConstructor(script->js, type, 0, NULL);
    all->pending = outer;
    if (!JS_IsUndefined(*made))
        vx_js_handle_of(*made)->constructing = false;
    if (JS_IsException(outcome))
        return outcome;
    bool same = JS_SameValue(script->js, outcome, *made);
    JS_FreeValue(script->js, outcome);
    return same ? JS_UNDEFINED
                : JS_ThrowTypeError(script->js, "the constructor must not return another object");
}

VX_JS_FUNCTION(get_owner) {
    const vx_js_handle *handle = JS_GetOpaque(call->self, behaviour_class);
    vx_actor *actor;
    if (!handle)
        return vx_fail(VX_ERR_INVALID, "this must be a script or a component");
    VX_TRY(find_actor(handle->owner, &actor));
    return vx_js_return(call, vx_js_actor(call->script, actor));
}

void vx_js_define_player(vx_script *script, const vx_js_member *members, size_t count) {
    vx_js_define(script->js, objects_of(script)->player_prototype, members, count);
}

/* Takes over `prototype`, and returns it. */
static JSValue export_class(vx_script *script, const char *name, int base, JSValue prototype) {
    JSValue constructor =
        JS_NewCFunctionMagic(script->js, construct, name, 0, JS_CFUNC_constructor_magic, base);
    JS_SetConstructor(script->js, constructor, prototype);
    vx_js_put(script->js, script->exports, name, constructor);
    return prototype;
}

static void install(vx_script *script) {
    static const vx_js_member owner[] = {{"actor", .get = get_owner}};
    objects *all = objects_of(script);
    JS_NewClass(script->runtime, JS_NewClassID(&actor_class),
                &(JSClassDef){"Actor", .finalizer = finalize});
    JS_NewClass(script->runtime, JS_NewClassID(&behaviour_class),
                &(JSClassDef){"Script", .finalizer = finalize});
    for (int base = 0; base < VX_JS_BASES; base++) {
        all->prototypes[base] =
            export_class(script, vx_js_base_names[base], base, JS_NewObject(script->js));
        if (base != VX_JS_ACTOR)
            vx_js_define(script->js, all->prototypes[base], owner, VX_COUNT(owner));
    }
    all->player_prototype = export_class(
        script, "Player", VX_JS_BASES, JS_NewObjectProto(script->js, all->prototypes[VX_JS_ACTOR]));
    vx_js_define_actor_members(script);
}

static void step(vx_script *script) {
    objects *all = objects_of(script);
    for (size_t i = script->scripts->worlds->common.tick % SWEEP_STEPS; i < all->by_slot.count;
         i += SWEEP_STEPS)
        if (!vx_actor_deref(all->by_slot.items[i].ref))
            forget(script, &all->by_slot.items[i]);
}

static void departure(vx_script *script, vx_avatar *avatar) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    if (actor && !script->sandbox.halted)
        objects_of(script)->mover =
            (known_actor){avatar->actor, JS_DupValue(script->js, vx_js_known_actor(script, actor))};
}

static void arrival(vx_script *script, vx_avatar *avatar) {
    if (vx_actor_deref(avatar->actor))
        follow_mover(script, avatar->actor.actor);
    forget(script, &objects_of(script)->mover);
}

static void release(vx_script *script) {
    objects *all = objects_of(script);
    VX_EACH (known, &all->by_slot)
        forget(script, known);
    vx_array_free(&all->by_slot);
    for (int base = 0; base < VX_JS_BASES; base++)
        JS_FreeValue(script->js, all->prototypes[base]);
    JS_FreeValue(script->js, all->player_prototype);
}

const vx_script_part vx_actors_part = {.state_size = sizeof(objects),
                                       .install = install,
                                       .step = step,
                                       .release = release,
                                       .departure = departure,
                                       .arrival = arrival};

vx_err vx_js_this_player(vx_js_call *call, vx_avatar **avatar) {
    vx_actor *actor;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_to_actor(call, call->self, "the player", &actor));
    vx_js_work_in(call, vx_game_of(actor));
    *avatar = vx_avatar_of_actor(call->game, actor);
    return *avatar ? VX_OK : vx_fail(VX_ERR_INVALID, "this actor is not a player");
}
