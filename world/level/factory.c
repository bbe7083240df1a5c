#include "world/level/factory.h"

#include <strings.h>
#include <xxhash.h>

#include "core/text.h"

void vx_prototypes_free(vx_prototypes *list) {
    VX_EACH (prototype, list)
        free(prototype->data);
    vx_array_free(list);
}

void vx_factory_free(vx_factory *factory) {
    VX_MAP_EACH (entry, &factory->classes) {
        vx_prototypes_free(&((vx_class *)entry->value)->components);
        free(entry->value);
    }
    vx_map_free(&factory->classes);
    VX_EACH (type, &factory->component_types) {
        free((*type)->kept);
        free(*type);
    }
    vx_array_free(&factory->component_types);
    VX_EACH (page, &factory->spare_pages)
        free(*page);
    vx_array_free(&factory->spare_pages);
    vx_array_free(&factory->models);
    vx_array_free(&factory->levels);
}

vx_err vx_factory_add_class(vx_factory *factory, const vx_class *type) {
    vx_key key = vx_key_string(type->id.text);
    if (vx_map_get(&factory->classes, key))
        return vx_fail(VX_ERR_EXISTS, "the class %s exists already", type->id.text);
    if (factory->classes.count == VX_MAX_CLASSES)
        return vx_fail(VX_ERR_LIMIT, "class %s: there are %d classes already", type->id.text,
                       VX_MAX_CLASSES);
    vx_class *copy = vx_copy(type, sizeof *type);
    copy->instances = 0;
    vx_map_put(&factory->classes, key, copy);
    return VX_OK;
}

vx_err vx_factory_remove_class(vx_factory *factory, vx_class *type) {
    if (type->instances > 0)
        return vx_fail(VX_ERR_BUSY, "the class %s still has %zu actors", type->id.text,
                       type->instances);
    vx_map_remove(&factory->classes, vx_key_string(type->id.text));
    vx_prototypes_free(&type->components);
    free(type);
    return VX_OK;
}

vx_err vx_factory_find_class(const vx_factory *factory, const char *name, vx_class **type) {
    vx_id id;
    VX_TRY(vx_id_parse(name, "base", &id));
    *type = vx_map_get(&factory->classes, vx_key_string(id.text));
    if (*type)
        return VX_OK;
    vx_nearest nearest = {.word = id.text};
    VX_MAP_EACH (entry, &factory->classes)
        vx_nearest_offer(&nearest, ((const vx_class *)entry->value)->id.text);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no class %s; the nearest is %s", id.text,
                   nearest.best ? nearest.best : "none");
}

void vx_component_defaults(const vx_component_type *type, void *data) {
    if (type->defaults)
        memcpy(data, type->defaults, type->size);
    else if (type->set_defaults)
        type->set_defaults(data);
}

vx_component_type *vx_factory_component(const vx_factory *factory, const char *name) {
    VX_EACH (type, &factory->component_types)
        if (strcmp((*type)->id.text, name) == 0)
            return *type;
    return NULL;
}

vx_err vx_factory_find_component(const vx_factory *factory, const char *name,
                                 const vx_component_type **type) {
    vx_id id;
    VX_TRY(vx_id_parse(name, "base", &id));
    *type = vx_factory_component(factory, id.text);
    if (*type && (*type)->dormant)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no component %s while its code is not loaded",
                       id.text);
    if (*type)
        return VX_OK;
    vx_nearest nearest = {.word = id.text};
    VX_EACH (candidate, &factory->component_types)
        vx_nearest_offer(&nearest, (*candidate)->id.text);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no component %s; the nearest is %s", id.text,
                   nearest.best ? nearest.best : "none");
}

vx_err vx_component_find_property(const vx_component_type *type, const char *name,
                                  const vx_property **property) {
    for (size_t i = 0; i < type->property_count; i++) {
        *property = &type->properties[i];
        if (strcasecmp((*property)->name, name) == 0)
            return VX_OK;
    }
    vx_nearest nearest = {.word = name};
    for (size_t i = 0; i < type->property_count; i++)
        vx_nearest_offer(&nearest, type->properties[i].name);
    return vx_fail(VX_ERR_NOT_FOUND, "%s has no property \"%s\"; the nearest is %s", type->id.text,
                   name, nearest.best ? nearest.best : "none");
}

uint32_t vx_component_hash(const char *name) {
    return XXH32(name, strlen(name), 0);
}

vx_err vx_factory_check_component(const vx_factory *factory, const vx_component_type *type) {
    const char *name = type->id.text;
    uint32_t hash = vx_component_hash(name);
    VX_EACH (other, &factory->component_types) {
        if ((*other)->hash == hash && strcmp((*other)->id.text, name) != 0)
            return vx_fail(VX_ERR_EXISTS, "the components %s and %s have the same hash; rename one",
                           name, (*other)->id.text);
    }
    if (factory->component_types.count == VX_MAX_COMPONENT_TYPES &&
        !vx_factory_component(factory, name))
        return vx_fail(VX_ERR_LIMIT, "component %s: there are %d types already", name,
                       VX_MAX_COMPONENT_TYPES);
    if (type->size > VX_MAX_COMPONENT_SIZE)
        return vx_fail(VX_ERR_LIMIT, "component %s: its data is over %d bytes", name,
                       VX_MAX_COMPONENT_SIZE);
    if (type->property_count > VX_MAX_PROPERTIES)
        return vx_fail(VX_ERR_LIMIT, "component %s: it has over %d properties", name,
                       VX_MAX_PROPERTIES);
    return VX_OK;
}

vx_err vx_factory_add_component(vx_factory *factory, const vx_component_type *type,
                                vx_component_kind *kind) {
    if (vx_factory_component(factory, type->id.text))
        return vx_fail(VX_ERR_EXISTS, "the component %s exists already", type->id.text);
    VX_TRY(vx_factory_check_component(factory, type));
    vx_component_type *copy = vx_copy(type, sizeof *type);
    copy->hash = vx_component_hash(type->id.text);
    *kind = copy->kind = (vx_component_kind)factory->component_types.count;
    vx_array_push(&factory->component_types, copy);
    return VX_OK;
}
