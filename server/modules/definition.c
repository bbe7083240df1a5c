#include "server/modules/definition.h"

#include <float.h>
#include <strings.h>

#include "core/number.h"
#include "core/text.h"
#include "server/modules/callbacks.h"
#include "world/level/prototype.h"

enum { MAX_VERSION_SIZE = 64 };

_Static_assert(sizeof(vx_module_id) == sizeof(vx_id), "modules hold identifiers as the level does");
_Static_assert((int)VX_MODULE_SAVED == VX_SAVED && (int)VX_MODULE_REPLICATED == VX_REPLICATED &&
                   (int)VX_MODULE_READ_ONLY == VX_READ_ONLY &&
                   (int)VX_MODULE_OWNER_ONLY == VX_OWNER_ONLY,
               "flags are passed on as they are");

static const struct {
    vx_value_type type;
    size_t least_size, most_size;
    double limit;
} value_types[] = {
    [VX_MODULE_BOOL] = {VX_VALUE_BOOL, sizeof(bool), sizeof(bool), 0},
    [VX_MODULE_INT] = {VX_VALUE_INT, sizeof(int32_t), sizeof(int32_t), INT32_MAX},
    [VX_MODULE_FLOAT] = {VX_VALUE_FLOAT, sizeof(float), sizeof(float), FLT_MAX},
    [VX_MODULE_DOUBLE] = {VX_VALUE_DOUBLE, sizeof(double), sizeof(double), DBL_MAX},
    [VX_MODULE_VECTOR] = {VX_VALUE_DVEC3, sizeof(double[3]), sizeof(double[3]), DBL_MAX},
    [VX_MODULE_ID] = {VX_VALUE_ID, sizeof(vx_id), sizeof(vx_id), 0},
    [VX_MODULE_TEXT] = {VX_VALUE_TEXT, 1, VX_VALUE_TEXT_SIZE, 0},
    [VX_MODULE_ACTOR] = {VX_VALUE_ACTOR, sizeof(vx_actor_id), sizeof(vx_actor_id), 0},
};

static vx_err own_id(const vx_module *module, const char *name, vx_id *id) {
    if (strchr(name, ':'))
        return vx_fail(VX_ERR_INVALID, "leave the namespace out; it is the module's name");
    return vx_id_parse(name, module->name, id);
}

static vx_err check_property_name(const vx_native_type *native, const char *name) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t length = strlen(name);
    if (!length || length >= VX_PROPERTY_NAME_SIZE || strspn(name, allowed) != length)
        return vx_fail(VX_ERR_INVALID, "a name has 1 to %d letters, digits and _",
                       VX_PROPERTY_NAME_SIZE - 1);
    for (size_t i = 0; i < native->type.property_count; i++)
        if (strcasecmp(native->properties[i].name, name) == 0)
            return vx_fail(VX_ERR_EXISTS, "it is declared twice");
    return VX_OK;
}

static vx_err add_property(vx_native_type *native, const vx_module_property *declared) {
    vx_component_type *type = &native->type;
    if (type->property_count == VX_MAX_PROPERTIES)
        return vx_fail(VX_ERR_LIMIT, "there are over %d properties", VX_MAX_PROPERTIES);
    VX_TRY(check_property_name(native, declared->name));
    if (!declared->type || declared->type >= VX_COUNT(value_types))
        return vx_fail(VX_ERR_INVALID, "%u is not a type", declared->type);
    if (declared->size < value_types[declared->type].least_size ||
        declared->size > value_types[declared->type].most_size)
        return vx_fail(VX_ERR_INVALID, "a member of %zu bytes is not of the declared type",
                       declared->size);
    if (declared->offset > type->size || declared->size > type->size - declared->offset)
        return vx_fail(VX_ERR_INVALID, "it lies outside the component's size of %zu", type->size);
    if (declared->flags & ~(uint32_t)(VX_SAVED | VX_REPLICATED | VX_READ_ONLY | VX_OWNER_ONLY))
        return vx_fail(VX_ERR_INVALID, "it has an unknown flag");
    if (!(declared->min <= declared->max))
        return vx_fail(VX_ERR_INVALID, "min is %s and max is %s", VX_NUMBER(declared->min),
                       VX_NUMBER(declared->max));

    const bool any = declared->min == 0 && declared->max == 0;
    const double most = value_types[declared->type].limit;
    const double least = declared->type == VX_MODULE_INT ? INT32_MIN : -most;
    vx_property *property = &native->properties[type->property_count++];
    *property = (vx_property){.name = declared->name,
                              .type = value_types[declared->type].type,
                              .offset = declared->offset,
                              .size = declared->size,
                              .flags = declared->flags,
                              .min = any ? least : VX_MAX(declared->min, least),
                              .max = any ? most : VX_MIN(declared->max, most),
                              .help = declared->help ? declared->help : ""};
    uint8_t data[VX_MAX_COMPONENT_SIZE] = {0};
    vx_component_defaults(type, data);
    return vx_context(vx_native_check_value(property, data), "its default");
}

static vx_err add_type(vx_module *module, const vx_module_component *declared) {
    vx_id id;
    VX_TRY(own_id(module, declared->name, &id));
    VX_EACH (other, &module->types)
        if (strcmp((*other)->type.id.text, id.text) == 0)
            return vx_fail(VX_ERR_EXISTS, "it is declared twice");
    if (module->types.count == VX_MAX_COMPONENT_TYPES)
        return vx_fail(VX_ERR_LIMIT, "there are over %d types", VX_MAX_COMPONENT_TYPES);
    if (declared->size > VX_MAX_COMPONENT_SIZE)
        return vx_fail(VX_ERR_LIMIT, "its data is over %d bytes", VX_MAX_COMPONENT_SIZE);
    vx_native_type *native = VX_NEW(vx_native_type);
    vx_array_push(&module->types, native);
    native->declared = declared;
    native->module = module;
    native->type = (vx_component_type){.id = id,
                                       .size = VX_MAX(declared->size, 1),
                                       .defaults = declared->size ? declared->defaults : NULL,
                                       .properties = native->properties,
                                       .user = native};
    vx_native_bind_callbacks(native);
    for (const vx_module_property *p = declared->properties; p && p->name; p++)
        VX_TRY(vx_context(add_property(native, p), "property %s", p->name));
    return VX_OK;
}

bool vx_module_has_class(const vx_module *module, const vx_id *id) {
    VX_EACH (type, &module->classes)
        if (strcmp(type->id.text, id->text) == 0)
            return true;
    return false;
}

static vx_err add_class(vx_module *module, const vx_module_class *declared) {
    vx_class type = {.transient = declared->transient};
    VX_TRY(own_id(module, declared->name, &type.id));
    if (vx_module_has_class(module, &type.id))
        return vx_fail(VX_ERR_EXISTS, "it is declared twice");
    if (module->classes.count == VX_MAX_CLASSES)
        return vx_fail(VX_ERR_LIMIT, "there are over %d classes", VX_MAX_CLASSES);
    vx_array_push(&module->classes, type);
    return VX_OK;
}

static vx_err read_info(vx_module *module) {
    VX_TRY(vx_library_link(&module->library));
    const vx_module_info *info = module->library.info;
    if (!info->name || strcasecmp(info->name, module->name) != 0)
        return vx_fail(VX_ERR_INVALID, "it calls itself \"%s\"; its file must have the same name",
                       info->name ? info->name : "");
    module->version = info->version ? info->version : "0";
    if (strlen(module->version) > MAX_VERSION_SIZE || !vx_text_is_printable(module->version))
        return vx_fail(VX_ERR_INVALID, "its version must be at most %d printable bytes",
                       MAX_VERSION_SIZE);
    for (const vx_module_component *type = info->components; type && type->name; type++)
        VX_TRY(vx_context(add_type(module, type), "component %s", type->name));
    for (const vx_module_class *type = info->classes; type && type->name; type++)
        VX_TRY(vx_context(add_class(module, type), "class %s", type->name));
    return VX_OK;
}

vx_err vx_module_open(const char *name, vx_library *library, vx_module **opened) {
    vx_module *module = VX_NEW(vx_module);
    vx_text_copy(module->name, sizeof module->name, name);
    module->library = *library;
    *library = (vx_library){0};
    vx_err err = read_info(module);
    if (err)
        vx_module_close(module);
    else
        *opened = module;
    return err;
}

/* The level's component types as they will be once the module is in, with the same kinds. */
static vx_err list_future_types(const vx_module *module, const vx_module *old,
                                const vx_factory *now, vx_factory *future) {
    VX_EACH (type, &now->component_types) {
        vx_component_type *copy = vx_copy(*type, sizeof **type);
        copy->kept = NULL;
        vx_array_push(&future->component_types, copy);
    }
    for (size_t i = 0; old && i < old->types.count; i++)
        vx_factory_component(future, old->types.items[i]->type.id.text)->dormant = true;
    VX_EACH (native, &module->types) {
        const vx_component_type *type = &(*native)->type;
        vx_component_type *present = vx_factory_component(future, type->id.text);
        vx_component_kind kind;
        if (!present || !present->dormant) {
            VX_TRY(vx_factory_add_component(future, type, &kind));
            continue;
        }
        kind = present->kind;
        *present = *type;
        present->kind = kind;
        present->hash = vx_component_hash(type->id.text);
    }
    return VX_OK;
}

vx_err vx_module_read_components(const char *json, vx_level *level, vx_class *type) {
    if (!json)
        return VX_OK;
    char name[VX_NAMESPACE_SIZE];
    vx_id_namespace(&type->id, name);
    vx_json *root;
    const vx_json *components;
    VX_TRY(vx_json_parse(type->id.text, vx_text_bytes(json), &root));
    vx_err err = vx_json_object(root, NULL, &components);
    if (!err)
        err = vx_prototypes_read_json(&type->components, level, NULL, components, name);
    vx_json_free(root);
    return err;
}

static vx_err check_class_room(const vx_module *module, const vx_module *old,
                               const vx_factory *factory) {
    size_t count = factory->classes.count;
    VX_EACH (type, &module->classes) {
        if (!vx_map_get(&factory->classes, vx_key_string(type->id.text)))
            count++;
        else if (!old || !vx_module_has_class(old, &type->id))
            return vx_fail(VX_ERR_EXISTS, "the class %s exists already", type->id.text);
    }
    return count <= VX_MAX_CLASSES
               ? VX_OK
               : vx_fail(VX_ERR_LIMIT, "there would be more than %d classes", VX_MAX_CLASSES);
}

vx_err vx_module_prepare(vx_module *module, const vx_module *old, vx_level *level) {
    vx_factory *factory = level->factory, future = {0};
    VX_TRY(check_class_room(module, old, factory));
    vx_err err = list_future_types(module, old, factory, &future);
    level->factory = &future;
    for (size_t i = 0; !err && i < module->classes.count; i++)
        err = vx_module_read_components(module->library.info->classes[i].components, level,
                                        &module->classes.items[i]);
    level->factory = factory;
    vx_factory_free(&future);
    return err;
}

void vx_module_close(vx_module *module) {
    VX_EACH (native, &module->types)
        free(*native);
    VX_EACH (type, &module->classes)
        vx_prototypes_free(&type->components);
    vx_array_free(&module->types);
    vx_array_free(&module->classes);
    vx_array_free(&module->nearby);
    vx_library_close(&module->library);
    free(module);
}
