/* An actor's components: attaching and detaching, and live views of those that are not the mod's.
 */
#include <inttypes.h>

#include "server/game/presence.h"
#include "server/scripts/actors/classes.h"
#include "server/scripts/actors/values.h"
#include "world/level/blame.h"
#include "world/level/component.h"
#include "world/level/prototype.h"

static JSClassID view_class;

static vx_err fail_missing(const vx_actor *actor, const vx_component_type *type) {
    return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " has no %s", actor->id, type->id.text);
}

/* ---- Views. Their members are looked up each time, as another mod's type can be redefined. ----
 */

static const vx_component_type *viewed_type(JSContext *js, JSValueConst view) {
    const vx_js_handle *handle = JS_GetOpaque(view, view_class);
    return vx_script_of(js)
        ->scripts->worlds->common.definitions.factory.component_types.items[handle->kind];
}

/* The index of the property, or -1. */
static int viewed_property(JSContext *js, JSValueConst view, JSAtom key) {
    const vx_component_type *type = viewed_type(js, view);
    const char *name = JS_AtomToCString(js, key);
    int index = name ? (int)type->property_count - 1 : -1;
    while (index >= 0 && strcmp(type->properties[index].name, name) != 0)
        index--;
    JS_FreeCString(js, name);
    return index;
}

VX_JS_FUNCTION(read_viewed) {
    const vx_component_type *type = viewed_type(call->js, call->self);
    vx_actor *actor;
    VX_TRY(vx_js_owner(call, JS_GetOpaque(call->self, view_class), &actor));
    const void *data = vx_component_get(vx_js_level(call), actor, type->kind);
    if (!data)
        return fail_missing(actor, type);
    return vx_js_return(call, vx_js_get_property(call, &type->properties[call->magic], data));
}

/* Its arguments are the name and the value. */
VX_JS_FUNCTION(write_viewed) {
    const vx_component_type *type = viewed_type(call->js, call->self);
    char name[VX_ID_SIZE];
    const vx_property *property;
    vx_value value;
    vx_actor *actor;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "a property's name", name, sizeof name));
    VX_TRY(vx_component_find_property(type, name, &property));
    const vx_js_handle *handle = JS_GetOpaque(call->self, view_class);
    VX_TRY(vx_js_owner(call, handle, &actor));
    VX_TRY(vx_js_to_value(call, vx_js_arg(call, 1), property, &value));
    VX_TRY(vx_js_owner(call, handle, &actor)); /* the mod's code may have run */
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    return vx_component_set(vx_js_level(call), actor, type->kind, property, &value);
}

static int view_get(JSContext *js, JSPropertyDescriptor *member, JSValueConst view, JSAtom key) {
    int index = viewed_property(js, view, key);
    if (index < 0 || !member)
        return index >= 0;
    *member = (JSPropertyDescriptor){JS_PROP_C_W_E, read_viewed(js, view, 0, NULL, index),
                                     JS_UNDEFINED, JS_UNDEFINED};
    return JS_IsException(member->value) ? -1 : true;
}

static int view_set(JSContext *js, JSValueConst view, JSAtom key, JSValueConst value,
                    JSValueConst receiver, int flags) {
    (void)receiver, (void)flags;
    JSValue arguments[] = {JS_AtomToString(js, key), value};
    JSValue outcome = write_viewed(js, view, 2, arguments, 0);
    JS_FreeValue(js, arguments[0]);
    return JS_IsException(outcome) ? -1 : true;
}

static int view_names(JSContext *js, JSPropertyEnum **names, uint32_t *count, JSValueConst view) {
    const vx_component_type *type = viewed_type(js, view);
    *names = js_mallocz(js, (type->property_count + 1) * sizeof **names);
    if (!*names)
        return -1;
    for (*count = 0; *count < type->property_count; ++*count)
        (*names)[*count].atom = JS_NewAtom(js, type->properties[*count].name);
    return 0;
}

static void finalize_view(JSRuntime *runtime, JSValue view) {
    js_free_rt(runtime, JS_GetOpaque(view, view_class));
}

/* ---- Actor's members ---- */

static vx_err read_type(vx_js_call *call, const vx_component_type **type, vx_actor **actor) {
    char name[VX_ID_SIZE];
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the component", name, sizeof name));
    VX_TRY(vx_js_this_actor(call, actor));
    return vx_js_find_component(call, name, type);
}

static bool has_component(const vx_level *level, const vx_actor *actor, vx_component_kind kind) {
    const vx_component_store *store = &level->stores[kind];
    uint32_t place = vx_component_place(store, actor);
    return place && !(store->entries.items[place - 1].flags & VX_COMPONENT_DETACHED);
}

static vx_err return_component(vx_js_call *call, vx_actor *actor, const vx_component_type *type) {
    if (!has_component(vx_js_level(call), actor, type->kind))
        return VX_OK;
    vx_js_definition *own = vx_js_definition_of(call->script, type);
    if (own)
        return vx_js_return(call, JS_DupValue(call->js, vx_js_instance_object(own, actor)));
    JSValue prototype = JS_GetClassProto(call->js, view_class);
    VX_TRY(vx_js_keep(call, prototype));
    const vx_avatar *avatar = vx_avatar_of_actor(call->game, actor);
    vx_js_handle handle = {vx_actor_ref_of(actor), type->kind, .follows_player = avatar != NULL};
    if (avatar)
        handle.player = avatar->id;
    return vx_js_return(call, vx_js_new_handle(call->js, prototype, view_class, handle));
}

VX_JS_FUNCTION(get_component) {
    const vx_component_type *type;
    vx_actor *actor;
    VX_TRY(read_type(call, &type, &actor));
    return return_component(call, actor, type);
}

static vx_err attach_with(vx_js_call *call, vx_actor *actor, const vx_component_type *type,
                          vx_prototypes *own) {
    vx_level *level = vx_js_level(call);
    void *data = vx_prototypes_open(own, level->factory, actor->type, type->kind);
    VX_TRY(vx_js_read_properties(call, vx_js_arg(call, 1), type, data));
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    VX_TRY(vx_component_attach(level, actor, type->kind, data));
    return return_component(call, actor, type);
}

VX_JS_FUNCTION(attach) {
    const vx_component_type *type;
    vx_actor *actor;
    VX_TRY(read_type(call, &type, &actor));
    vx_prototypes own = {0};
    vx_level_lock(vx_js_level(call));
    vx_err err = attach_with(call, actor, type, &own);
    vx_level_unlock(vx_js_level(call));
    vx_prototypes_free(&own);
    return err;
}

/* Reads a component that the actor has and that is optional. */
static vx_err read_optional(vx_js_call *call, const vx_component_type **type, vx_actor **actor) {
    VX_TRY(read_type(call, type, actor));
    if (!has_component(vx_js_level(call), *actor, (*type)->kind))
        return fail_missing(*actor, *type);
    if (vx_component_is_vital(*actor, (*type)->kind))
        return vx_fail(VX_ERR_REFUSED, "this actor's %s is always there and enabled",
                       (*type)->id.text);
    return VX_OK;
}

VX_JS_FUNCTION(detach) {
    const vx_component_type *type;
    vx_actor *actor;
    VX_TRY(read_optional(call, &type, &actor));
    vx_component_detach(vx_js_level(call), actor, type->kind);
    return VX_OK;
}

VX_JS_FUNCTION(enable) {
    const vx_component_type *type;
    vx_actor *actor;
    bool enabled;
    VX_TRY(vx_js_bool(call, vx_js_arg(call, 1), "enabled", &enabled));
    VX_TRY(read_optional(call, &type, &actor));
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    vx_component_enable(vx_js_level(call), actor, type->kind, enabled);
    return VX_OK;
}

void vx_js_define_component_members(vx_script *script) {
    static JSClassExoticMethods view_methods = {.get_own_property = view_get,
                                                .get_own_property_names = view_names,
                                                .set_property = view_set};
    static const vx_js_member members[] = {{"component", .function = get_component},
                                           {"attach", .function = attach},
                                           {"detach", .function = detach},
                                           {"enable", .function = enable}};
    JS_NewClass(
        script->runtime, JS_NewClassID(&view_class),
        &(JSClassDef){"ComponentView", .finalizer = finalize_view, .exotic = &view_methods});
    JS_SetClassProto(script->js, view_class, JS_NewObject(script->js));
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR), members, VX_COUNT(members));
}
