/* A reload makes a new runtime. Declared properties stay where they are, in the level; this copies
 * the objects' other fields, as far as they are plain data. It runs none of the old code. */
#include "server/scripts/actors/classes.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/actors/world_objects.h"

enum {
    MAX_DEPTH = 16,
    MAX_ANCESTORS = 256,
    MAX_VALUES = 65536,
    /* Each object extends the time limit, so that having many actors does not fail a reload. */
    SPARE_NS = 25000000,
    OBJECT_NS = 10000,
};

typedef struct copying {
    vx_script *to;
    JSContext *from;
    JSValue plain_object, plain_array; /* samples, in the old runtime */
    size_t values_left;
} copying;

/* JS_UNINITIALIZED stands for what cannot be copied. */
static JSValue copy_value(copying *work, JSValueConst value, int depth);

static bool is_like(JSContext *js, JSValueConst value, JSValueConst sample) {
    if (JS_GetClassID(value) != JS_GetClassID(sample))
        return false;
    JSValue a = JS_GetPrototype(js, value), b = JS_GetPrototype(js, sample);
    bool same = JS_SameValue(js, a, b);
    JS_FreeValue(js, a);
    JS_FreeValue(js, b);
    return same;
}

/* From one of the mod's own classes. A field may hide a member that the server gives to actors. */
static bool is_inherited(const vx_script *script, JSValueConst object, JSAtom name) {
    JSContext *js = script->js;
    const vx_js_handle *handle = vx_js_handle_of(object);
    JSValueConst base = vx_js_base_prototype(script, VX_JS_ACTOR);
    bool inherited = false;
    JSValue prototype = handle && handle->declared ? JS_GetPrototype(js, object) : JS_NULL;
    for (int depth = 0; depth < MAX_ANCESTORS && !inherited && JS_IsObject(prototype) &&
                        !JS_SameValue(js, prototype, base);
         depth++) {
        inherited = JS_GetOwnProperty(js, NULL, prototype, name) > 0;
        JSValue next = JS_GetPrototype(js, prototype);
        JS_FreeValue(js, prototype);
        prototype = next;
    }
    JS_FreeValue(js, prototype);
    return inherited;
}

/* False if `target` is left without the member. */
static bool copy_member(copying *work, JSValueConst source, JSAtom key, JSValueConst target,
                        int depth) {
    JSContext *js = work->to->js;
    JSPropertyDescriptor member;
    if (JS_GetOwnProperty(work->from, &member, source, key) <= 0)
        return false;
    const char *text = JS_AtomToCString(work->from, key);
    JSAtom name = text ? JS_NewAtom(js, text) : JS_ATOM_NULL;
    bool done = name != JS_ATOM_NULL;
    /* The new version may have made the field a declared property or a method. */
    if (done && !(depth == 0 && is_inherited(work->to, target, name))) {
        JSValue copy = member.flags & JS_PROP_GETSET ? JS_UNINITIALIZED
                                                     : copy_value(work, member.value, depth + 1);
        if (JS_IsUninitialized(copy) || JS_IsException(copy))
            done = depth == 0 && JS_GetOwnProperty(js, NULL, target, name) > 0;
        else
            done = JS_DefinePropertyValue(js, target, name, copy, JS_PROP_C_W_E) > 0;
    }
    JS_FreeAtom(js, name);
    JS_FreeCString(work->from, text);
    JS_FreeValue(work->from, member.value);
    JS_FreeValue(work->from, member.getter);
    JS_FreeValue(work->from, member.setter);
    return done;
}

static bool copy_members(copying *work, JSValueConst source, JSValueConst target, int depth) {
    JSPropertyEnum *names;
    uint32_t count;
    if (JS_GetOwnPropertyNames(work->from, &names, &count, source,
                               JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return false;
    bool whole = true;
    for (uint32_t i = 0; i < count; i++) {
        if (whole || depth == 0)
            whole &= copy_member(work, source, names[i].atom, target, depth);
        JS_FreeAtom(work->from, names[i].atom);
    }
    js_free(work->from, names);
    return whole;
}

static JSValue copy_object(copying *work, JSValueConst value, int depth) {
    JSContext *js = work->to->js;
    if (vx_js_is_actor(value))
        return vx_js_actor_or_dead(work->to, vx_js_handle_of(value)->owner);
    if (vx_js_world_name(value))
        return vx_js_world(work->to, vx_js_world_name(value));
    bool is_array = is_like(work->from, value, work->plain_array);
    if (depth > MAX_DEPTH || (!is_array && !is_like(work->from, value, work->plain_object)))
        return JS_UNINITIALIZED;
    JSValue copy = is_array ? JS_NewArray(js) : JS_NewObject(js);
    if (JS_IsException(copy) || copy_members(work, value, copy, depth))
        return copy;
    JS_FreeValue(js, copy);
    return JS_UNINITIALIZED;
}

static JSValue copy_value(copying *work, JSValueConst value, int depth) {
    if (work->values_left == 0)
        return JS_UNINITIALIZED;
    work->values_left--;
    if (JS_IsNumber(value) || JS_IsBool(value) || vx_js_absent(value))
        return value;
    if (JS_IsObject(value))
        return copy_object(work, value, depth);
    size_t size;
    const char *text = JS_IsString(value) ? JS_ToCStringLen(work->from, &size, value) : NULL;
    JSValue copy = text ? JS_NewStringLen(work->to->js, text, size) : JS_UNINITIALIZED;
    JS_FreeCString(work->from, text);
    return copy;
}

/* `definition` is NULL for an actor that is not of one of the mod's classes. */
static void carry_fields(copying *work, JSValueConst source, vx_js_definition *definition,
                         vx_actor *actor) {
    vx_script *script = work->to;
    if (JS_IsUndefined(source))
        return;
    vx_script_allow(script, OBJECT_NS);
    if (!vx_script_enter(script)) {
        if (definition)
            vx_js_instance_at(definition, actor)->begun = false;
        return;
    }
    JSValue target = definition ? JS_DupValue(script->js, vx_js_instance_object(definition, actor))
                                : vx_js_actor(script, actor);
    work->values_left = MAX_VALUES;
    /* Its beginPlay is the likeliest source of what is missing. */
    if (JS_IsObject(target) && !copy_members(work, source, target, 0) && definition)
        vx_js_instance_at(definition, actor)->begun = false;
    JS_FreeValue(script->js, target);
    vx_script_leave(script, JS_HasException(script->js) ? JS_EXCEPTION : JS_UNDEFINED,
                    "the reload");
}

typedef enum pass { TAKE_FLAGS, TAKE_FIELDS, ANNOUNCE, PASSES } pass;

static void carry_instances(copying *work, vx_js_definition *definition, vx_js_definition *old,
                            const vx_level *level, pass which) {
    const vx_component_store *store = &level->stores[definition->component.kind];
    for (size_t i = 0, count = store->entries.count; i < count; i++) {
        vx_actor *actor = store->entries.items[i].owner;
        const vx_js_instance *before = vx_js_instance_at(old, actor);
        if (!before->made || before->broken)
            continue;
        if (which == TAKE_FLAGS) {
            vx_js_instance *instance = vx_js_instance_at(definition, actor);
            instance->attached = before->attached;
            instance->begun = before->begun;
        } else if (which == TAKE_FIELDS) {
            carry_fields(work, before->object, definition, actor);
        } else {
            vx_script_allow(work->to, OBJECT_NS);
            vx_js_instance_call(definition, actor, VX_JS_ON_RELOAD, JS_UNDEFINED);
        }
    }
}

static void carry_plain_actors(copying *work, const vx_script *previous, const vx_level *level) {
    VX_EACH (actor, &level->actors) {
        JSValueConst known = vx_js_known_actor(previous, *actor);
        if (!JS_IsUndefined(known) && !vx_js_handle_of(known)->declared)
            carry_fields(work, known, NULL, *actor);
    }
}

static void carry_level(copying *work, const vx_script *previous, const vx_level *level,
                        pass which) {
    VX_EACH (definition, vx_js_definitions_of(work->to)) {
        vx_js_definition *old = vx_js_definition_named(previous, (*definition)->component.id.text);
        if (old && old->base == (*definition)->base)
            carry_instances(work, *definition, old, level, which);
    }
    if (which == TAKE_FIELDS)
        carry_plain_actors(work, previous, level);
}

void vx_js_carry_over(vx_script *script, vx_script *previous) {
    if (previous->sandbox.halted) /* its objects are made anew, and begin play again */
        return;
    const vx_common *common = &script->scripts->worlds->common;
    vx_script_allow(script, SPARE_NS);
    copying work = {.to = script,
                    .from = previous->js,
                    .plain_object = JS_NewObject(previous->js),
                    .plain_array = JS_NewArray(previous->js)};
    VX_EACH (game, &common->games)
        vx_level_lock(vx_game_level(*game));
    for (pass which = 0; which < PASSES; which++)
        VX_EACH (game, &common->games)
            carry_level(&work, previous, vx_game_level(*game), which);
    VX_EACH (game, &common->games)
        vx_level_unlock(vx_game_level(*game));
    vx_script_begin_step(script);
    JS_FreeValue(previous->js, work.plain_object);
    JS_FreeValue(previous->js, work.plain_array);
}
