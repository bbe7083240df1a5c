#include "server/scripts/actors/values.h"

#include <float.h>

#include "server/scripts/actors/as_json.h"
#include "server/scripts/actors/definition.h"
#include "server/scripts/actors/objects.h"
#include "world/level/prototype.h"

JSValue vx_js_get_property(const vx_js_call *call, const vx_property *property, const void *data) {
    JSContext *js = call->js;
    const void *at = (const char *)data + property->offset;
    const double *reals = at;
    vx_actor *actor;
    switch (property->type) {
    case VX_VALUE_BOOL:
        return JS_NewBool(js, *(const bool *)at);
    case VX_VALUE_INT:
        return JS_NewInt32(js, *(const int32_t *)at);
    case VX_VALUE_FLOAT:
        return JS_NewFloat64(js, *(const float *)at);
    case VX_VALUE_DOUBLE:
        return JS_NewFloat64(js, reals[0]);
    case VX_VALUE_VEC3:
        return vx_js_new_vec3(js, *(const vx_vec3 *)at);
    case VX_VALUE_DVEC3:
        return vx_js_new_vector(js, reals[0], reals[1], reals[2]);
    case VX_VALUE_ACTOR:
        actor = vx_level_find(vx_js_level(call), *(const vx_actor_id *)at);
        return actor && actor->state != VX_ACTOR_DOOMED ? vx_js_actor(call->script, actor)
                                                        : JS_UNDEFINED;
    case VX_VALUE_JSON:
        return JS_ParseJSON(js, at, strlen(at), property->name);
    default:
        return JS_NewString(js, at);
    }
}

static vx_err to_actor_id(const vx_js_call *call, JSValueConst from, const char *name,
                          uint64_t *id) {
    if (!vx_js_is_actor(from) && !vx_js_absent(from))
        return vx_fail(VX_ERR_INVALID, "%s must be an actor or undefined", name);
    *id = vx_js_absent(from) ? 0 : vx_js_handle_of(from)->owner.id;
    const vx_actor *actor = *id ? vx_actor_deref(vx_js_handle_of(from)->owner) : NULL;
    /* A player's id is theirs in every world. Any other may be another actor's there. */
    return actor && vx_js_is_player(actor) ? VX_OK : vx_js_check_here(call, actor, name);
}

static vx_err to_json(vx_js_call *call, JSValueConst from, const vx_property *property,
                      vx_value *value) {
    char text[VX_VALUE_JSON_SIZE];
    JSValueConst json;
    VX_TRY(vx_js_to_json(call, from, property->name, &json));
    VX_TRY(vx_js_string(call, json, property->name, text, sizeof text));
    return vx_context(vx_property_parse(property, text, value), "%s", property->name);
}

static vx_err to_identifier(vx_js_call *call, JSValueConst from, const char *name,
                            vx_value *value) {
    vx_id id;
    VX_TRY(vx_js_string(call, from, name, value->text, VX_ID_SIZE));
    if (!value->text[0])
        return VX_OK;
    VX_TRY(vx_js_id(call, from, name, &id));
    memset(value->text, 0, VX_ID_SIZE);
    memcpy(value->text, id.text, strlen(id.text));
    return VX_OK;
}

vx_err vx_js_to_value(vx_js_call *call, JSValueConst from, const vx_property *property,
                      vx_value *value) {
    const char *name = property->name;
    int64_t whole = 0;
    double number = 0;
    value->type = property->type;
    memset(value->text, 0, property->size); /* data is compared byte by byte */
    switch (property->type) {
    case VX_VALUE_BOOL:
        return vx_js_bool(call, from, name, &value->flag);
    case VX_VALUE_INT:
        VX_TRY(vx_js_integer(call, from, name, INT32_MIN, INT32_MAX, &whole));
        value->integer = (int32_t)whole;
        return VX_OK;
    case VX_VALUE_FLOAT:
        VX_TRY(vx_js_number(call, from, name, -FLT_MAX, FLT_MAX, &number));
        value->number = (float)number;
        return VX_OK;
    case VX_VALUE_DOUBLE:
        return vx_js_number(call, from, name, -DBL_MAX, DBL_MAX, value->reals);
    case VX_VALUE_VEC3:
        return vx_js_vec3(call, from, name, &value->vector);
    case VX_VALUE_DVEC3:
        return vx_js_triple(call, from, name, DBL_MAX, value->reals);
    case VX_VALUE_ACTOR:
        return to_actor_id(call, from, name, &value->actor);
    case VX_VALUE_JSON:
        return to_json(call, from, property, value);
    case VX_VALUE_ID:
        return to_identifier(call, from, name, value);
    default:
        return vx_js_string(call, from, name, value->text, VX_VALUE_TEXT_SIZE);
    }
}

vx_err vx_js_find_component(vx_js_call *call, const char *name, const vx_component_type **type) {
    const vx_factory *factory = vx_js_level(call)->factory;
    vx_id id;
    VX_TRY(vx_id_parse(name, call->script->mod, &id));
    const vx_js_definition *own = vx_js_definition_named(call->script, id.text);
    if (own) {
        *type = &own->component;
        return VX_OK;
    }
    if (vx_factory_find_component(factory, name, type) == VX_OK)
        return VX_OK;
    return vx_factory_find_component(factory, id.text, type);
}

typedef struct target {
    const vx_component_type *type;
    void *data;
} target;

static vx_err read_property(vx_js_call *call, const char *key, JSValueConst from, void *user) {
    const target *into = user;
    const vx_property *property;
    vx_value value;
    VX_TRY(vx_component_find_property(into->type, key, &property));
    if (property->flags & VX_READ_ONLY)
        return vx_fail(VX_ERR_REFUSED, "%s is read-only", property->name);
    if (JS_IsUndefined(from))
        return VX_OK;
    VX_TRY(vx_js_to_value(call, from, property, &value));
    return vx_property_put(property, into->data, &value);
}

vx_err vx_js_read_properties(vx_js_call *call, JSValueConst settings, const vx_component_type *type,
                             void *data) {
    vx_err err =
        vx_js_each_member(call, settings, "the properties", read_property, &(target){type, data});
    if (!err && type->configure)
        err = type->configure(vx_js_level(call), data);
    return vx_context(err, "%s", type->id.text);
}

typedef struct gathering {
    const vx_class *base;
    vx_prototypes *list;
} gathering;

static vx_err read_component(vx_js_call *call, const char *key, JSValueConst settings, void *user) {
    const gathering *into = user;
    const vx_component_type *type;
    VX_TRY(vx_js_find_component(call, key, &type));
    if (type->of_class && !(into->base && into->base->own_kind == type->kind))
        return vx_fail(VX_ERR_REFUSED, "%s is a class, and cannot be attached", type->id.text);
    if (into->list)
        return vx_js_read_properties(
            call, settings, type,
            vx_prototypes_open(into->list, vx_js_level(call)->factory, into->base, type->kind));
    void *trial = vx_alloc(1, type->size);
    vx_component_defaults(type, trial);
    vx_err err = vx_js_read_properties(call, settings, type, trial);
    free(trial);
    return err;
}

vx_err vx_js_read_components(vx_js_call *call, JSValueConst settings, const vx_class *base,
                             vx_prototypes *list) {
    return vx_js_each_member(call, settings, "components", read_component,
                             &(gathering){base, list});
}
