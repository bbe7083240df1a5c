/* A class's static members: its declared properties, its components, and whether it is saved. */
#include <float.h>
#include <strings.h>

#include "core/text.h"
#include "server/scripts/actors/classes.h"
#include "server/scripts/actors/values.h"
#include "world/level/blame.h"
#include "world/level/component.h"

enum { MAX_ANCESTORS = 32 };

static const struct {
    const char *word;
    vx_value_type type;
    size_t size;
} TYPES[] = {
    {"boolean", VX_VALUE_BOOL, sizeof(bool)},       {"number", VX_VALUE_DOUBLE, sizeof(double)},
    {"string", VX_VALUE_TEXT, VX_VALUE_TEXT_SIZE},  {"vector", VX_VALUE_DVEC3, sizeof(double[3])},
    {"actor", VX_VALUE_ACTOR, sizeof(vx_actor_id)}, {"json", VX_VALUE_JSON, VX_VALUE_JSON_SIZE},
};

/* ---- The accessors. Their magic is the property's index, which subclasses keep. ---- */

static vx_err locate(vx_js_call *call, vx_actor **actor, const vx_property **property,
                     char **data) {
    const vx_js_handle *handle = vx_js_handle_of(call->self);
    if (!handle || !handle->declared)
        return vx_fail(VX_ERR_INVALID, "this must be an object of the class");
    VX_TRY(vx_js_owner(call, handle, actor));
    const vx_level *level = vx_js_level(call);
    const vx_component_type *type = level->factory->component_types.items[handle->kind];
    *data = vx_component_get(level, *actor, handle->kind);
    if (handle->detached || !*data)
        return vx_fail(VX_ERR_NOT_FOUND, "this %s has been detached", type->id.text);
    if ((size_t)call->magic >= type->property_count)
        return vx_fail(VX_ERR_INVALID, "%s has no such property", type->id.text);
    *property = &type->properties[call->magic];
    return VX_OK;
}

VX_JS_FUNCTION(get_declared) {
    vx_actor *actor;
    const vx_property *property;
    char *data;
    VX_TRY(locate(call, &actor, &property, &data));
    return vx_js_return(call, vx_js_get_property(call, property, data));
}

VX_JS_FUNCTION(set_declared) {
    vx_actor *actor;
    const vx_property *property;
    char *data;
    vx_value value;
    VX_TRY(locate(call, &actor, &property, &data));
    if (vx_js_handle_of(call->self)->constructing)
        return vx_fail(
            VX_ERR_REFUSED,
            "a constructor would overwrite the saved %s; give its default in `static properties`",
            property->name);
    VX_TRY(vx_js_to_value(call, vx_js_arg(call, 0), property, &value));
    VX_TRY(locate(call, &actor, &property, &data)); /* the mod's code may have run */
    if (memcmp(data + property->offset, value.text, property->size) == 0)
        return VX_OK;
    VX_TRY(vx_property_put(property, data, &value));
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    if (property->flags & (VX_SAVED | VX_REPLICATED | VX_OWNER_ONLY))
        vx_actor_changed(vx_js_level(call), actor);
    return VX_OK;
}

/* ---- Reading declarations ---- */

typedef struct declaring {
    vx_js_definition *definition;
    JSValueConst initial[VX_MAX_PROPERTIES];
} declaring;

typedef struct long_form {
    vx_property *property;
    JSValueConst *initial;
} long_form;

static vx_err read_flag(vx_js_call *call, const char *key, JSValueConst value, unsigned flag,
                        unsigned *flags) {
    bool on;
    VX_TRY(vx_js_bool(call, value, key, &on));
    *flags = on ? *flags | flag : *flags & ~flag;
    return VX_OK;
}

static vx_err read_replicated(vx_js_call *call, JSValueConst value, vx_property *property) {
    char word[sizeof "owner"];
    if (JS_IsBool(value))
        return read_flag(call, "replicated", value, VX_REPLICATED, &property->flags);
    if (vx_js_string(call, value, "replicated", word, sizeof word) || strcmp(word, "owner") != 0)
        return vx_fail(VX_ERR_INVALID, "replicated must be true, false or \"owner\"");
    property->flags |= VX_OWNER_ONLY;
    return VX_OK;
}

static vx_err read_type(vx_js_call *call, JSValueConst value, vx_property *property) {
    char word[VX_PROPERTY_NAME_SIZE];
    VX_TRY(vx_js_string(call, value, "type", word, sizeof word));
    for (size_t i = 0; i < VX_COUNT(TYPES); i++)
        if (strcmp(word, TYPES[i].word) == 0) {
            property->type = TYPES[i].type;
            return VX_OK;
        }
    return vx_fail(VX_ERR_INVALID,
                   "the type must be boolean, number, string, vector, actor or json");
}

static vx_err read_long_form(vx_js_call *call, const char *key, JSValueConst value, void *user) {
    const long_form *form = user;
    vx_property *property = form->property;
    if (strcmp(key, "type") == 0)
        return read_type(call, value, property);
    if (strcmp(key, "min") == 0)
        return vx_js_number(call, value, key, -DBL_MAX, DBL_MAX, &property->min);
    if (strcmp(key, "max") == 0)
        return vx_js_number(call, value, key, -DBL_MAX, DBL_MAX, &property->max);
    if (strcmp(key, "saved") == 0)
        return read_flag(call, key, value, VX_SAVED, &property->flags);
    if (strcmp(key, "replicated") == 0)
        return read_replicated(call, value, property);
    if (strcmp(key, "default") != 0)
        return vx_fail(VX_ERR_INVALID, "\"%s\" is not type, default, min, max, saved or replicated",
                       key);
    *form->initial = value;
    return VX_OK;
}

/* Counts the keys x, y and z. Any other key makes the count invalid. */
static vx_err count_axis(vx_js_call *call, const char *key, JSValueConst value, void *user) {
    (void)call;
    *(int64_t *)user += key[0] >= 'x' && key[0] <= 'z' && !key[1] && JS_IsNumber(value) ? 1 : 4;
    return VX_OK;
}

static vx_err read_declaration(vx_js_call *call, JSValueConst value, vx_property *property,
                               JSValueConst *initial) {
    *initial = value;
    property->type = JS_IsBool(value)     ? VX_VALUE_BOOL
                     : JS_IsNumber(value) ? VX_VALUE_DOUBLE
                     : JS_IsString(value) ? VX_VALUE_TEXT
                                          : VX_VALUE_JSON;
    if (property->type != VX_VALUE_JSON || JS_IsArray(call->js, value))
        return VX_OK;
    if (!JS_IsObject(value))
        return vx_fail(VX_ERR_INVALID,
                       "give a default value, or a type such as { type: \"actor\" }");
    JSValueConst type;
    VX_TRY(vx_js_option(call, value, "type", &type));
    if (!JS_IsUndefined(type)) {
        *initial = JS_UNDEFINED;
        return vx_js_each_member(call, value, "it", read_long_form,
                                 &(long_form){property, initial});
    }
    int64_t axes = 0;
    VX_TRY(vx_js_each_member(call, value, "it", count_axis, &axes));
    if (axes == 3)
        property->type = VX_VALUE_DVEC3;
    return VX_OK;
}

/* Whether it is a member that Actor has gained since the first release. A mod may have had a
 * property of that name before, which then hides it. */
static bool is_later_member(vx_js_call *call, const char *name, JSAtom atom) {
    static const char *const first_members[] = {"constructor",
                                                "id",
                                                "alive",
                                                "classId",
                                                "name",
                                                "position",
                                                "velocity",
                                                "look",
                                                "up",
                                                "grounded",
                                                "animation",
                                                "teleport",
                                                "steer",
                                                "distanceTo",
                                                "hurt",
                                                "destroy",
                                                "playAnimation",
                                                "triggerAnimation",
                                                "setAnimationParameter",
                                                "component",
                                                "attach",
                                                "detach",
                                                "enable",
                                                "playSound"};
    for (size_t i = 0; i < VX_COUNT(first_members); i++)
        if (strcmp(name, first_members[i]) == 0)
            return false;
    return JS_GetOwnProperty(call->js, NULL, vx_js_base_prototype(call->script, VX_JS_ACTOR),
                             atom) > 0;
}

static vx_err check_name(vx_js_call *call, const vx_js_definition *definition, const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (length == 0 || name[length] || length >= VX_PROPERTY_NAME_SIZE)
        return vx_fail(VX_ERR_INVALID, "a name is 1 to %d letters, digits and _",
                       VX_PROPERTY_NAME_SIZE - 1);
    JSAtom atom = JS_NewAtom(call->js, name);
    bool taken =
        JS_HasProperty(call->js, vx_js_base_prototype(call->script, definition->base), atom) &&
        !(definition->base == VX_JS_ACTOR && is_later_member(call, name, atom));
    JS_FreeAtom(call->js, atom);
    for (int i = 0; i < VX_JS_CALLBACKS; i++)
        taken |= strcmp(name, vx_js_callback_names[i]) == 0;
    return taken ? vx_fail(VX_ERR_EXISTS, "every %s has a member of that name",
                           vx_js_base_names[definition->base])
                 : VX_OK;
}

static vx_err declare_property(vx_js_call *call, const char *name, JSValueConst value, void *user) {
    declaring *work = user;
    vx_js_definition *definition = work->definition;
    VX_TRY(vx_context(check_name(call, definition, name), "property %s", name));
    size_t index = 0, *count = &definition->component.property_count;
    while (index < *count && strcasecmp(definition->names[index], name) != 0)
        index++;
    /* Commands and files match names in any letter case. */
    if (index < *count && strcmp(definition->names[index], name) != 0)
        return vx_fail(VX_ERR_EXISTS, "the properties %s and %s differ only in letter case",
                       definition->names[index], name);
    if (index == VX_MAX_PROPERTIES)
        return vx_fail(VX_ERR_LIMIT, "it has over %d properties", VX_MAX_PROPERTIES);
    *count = VX_MAX(*count, index + 1);
    vx_text_copy(definition->names[index], VX_PROPERTY_NAME_SIZE, name);
    vx_property *property = &definition->properties[index];
    *property = (vx_property){definition->names[index], .flags = VX_SAVED, .min = -DBL_MAX,
                              .max = DBL_MAX, .help = ""};
    return vx_context(read_declaration(call, value, property, &work->initial[index]), "property %s",
                      name);
}

/* An ancestor's static members count first. */
static vx_err read_statics(vx_js_call *call, declaring *work, JSValueConst type, int depth) {
    if (!JS_IsConstructor(call->js, type))
        return VX_OK;
    if (depth > MAX_ANCESTORS)
        return vx_fail(VX_ERR_LIMIT, "it has over %d ancestors", MAX_ANCESTORS);
    JSValue parent = JS_GetPrototype(call->js, type);
    VX_TRY(vx_js_keep(call, parent));
    VX_TRY(read_statics(call, work, parent, depth + 1));
    JSValueConst properties, components;
    VX_TRY(vx_js_option(call, type, "properties", &properties));
    VX_TRY(vx_js_each_member(call, properties, "properties", declare_property, work));
    VX_TRY(vx_js_option(call, type, "components", &components));
    if (vx_js_absent(components))
        return VX_OK;
    if (work->definition->base != VX_JS_ACTOR)
        return vx_fail(VX_ERR_INVALID, "only a class of actor has `static components`");
    vx_array_push(&work->definition->settings, JS_DupValue(call->js, components));
    return VX_OK;
}

static vx_err lay_out(vx_js_call *call, vx_js_definition *definition, vx_property *property,
                      JSValueConst initial) {
    for (size_t i = 0; i < VX_COUNT(TYPES); i++)
        if (TYPES[i].type == property->type)
            property->size = TYPES[i].size;
    property->offset = definition->component.size;
    definition->component.size +=
        (property->size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    if (definition->component.size > VX_MAX_COMPONENT_SIZE)
        return vx_fail(VX_ERR_LIMIT,
                       "its properties take over %d bytes; a list or an object takes %d",
                       VX_MAX_COMPONENT_SIZE, VX_VALUE_JSON_SIZE);
    vx_value value = {.type = property->type};
    if (!JS_IsUndefined(initial) || property->type == VX_VALUE_JSON)
        VX_TRY(vx_js_to_value(call, JS_IsUndefined(initial) ? JS_NULL : initial, property, &value));
    return vx_context(vx_property_put(property, definition->defaults, &value), "a default");
}

static vx_err check_ancestry(vx_js_call *call, const vx_js_definition *definition,
                             JSValueConst *prototype) {
    const char *base_name = vx_js_base_names[definition->base];
    JSValueConst base, player;
    VX_TRY(vx_js_option(call, call->script->exports, base_name, &base));
    VX_TRY(vx_js_option(call, call->script->exports, "Player", &player));
    if (JS_IsConstructor(call->js, definition->type)) {
        VX_TRY(vx_js_option(call, definition->type, "prototype", prototype));
        if (JS_IsInstanceOf(call->js, *prototype, base) > 0 &&
            !JS_IsInstanceOf(call->js, *prototype, player) &&
            !JS_SameValue(call->js, definition->type, player))
            return VX_OK;
    }
    return vx_fail(VX_ERR_INVALID, "it must be a class that extends %s", base_name);
}

vx_err vx_js_declare(vx_js_call *call, vx_js_definition *definition) {
    declaring work = {.definition = definition};
    JSValueConst prototype = JS_UNDEFINED, persistent;
    bool saved = true;
    VX_TRY(check_ancestry(call, definition, &prototype));
    VX_TRY(read_statics(call, &work, definition->type, 0));
    VX_TRY(vx_js_option(call, definition->type, "persistent", &persistent));
    if (!vx_js_absent(persistent))
        VX_TRY(vx_js_bool(call, persistent, "persistent", &saved));
    definition->transient = !saved;
    for (size_t i = 0; i < definition->component.property_count; i++)
        VX_TRY(lay_out(call, definition, &definition->properties[i], work.initial[i]));
    for (size_t i = 0; i < definition->component.property_count; i++)
        vx_js_define(call->js, prototype,
                     &(vx_js_member){definition->names[i], .get = get_declared, .set = set_declared,
                                     .magic = (int)i},
                     1);
    return VX_OK;
}
