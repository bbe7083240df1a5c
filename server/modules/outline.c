#include "server/modules/outline.h"

#include "core/text.h"
#include "server/settings/module_names.h"

typedef struct vx_outlined_type {
    vx_component_type type;
    vx_property properties[VX_MAX_PROPERTIES];
    char names[VX_MAX_PROPERTIES][VX_PROPERTY_NAME_SIZE];
    max_align_t defaults[];
} vx_outlined_type;

static vx_outlined_type *copy_type(const vx_component_type *type) {
    vx_outlined_type *copy = vx_alloc(1, sizeof *copy + type->size);
    vx_component_defaults(type, copy->defaults);
    for (size_t i = 0; i < type->property_count; i++) {
        vx_text_copy(copy->names[i], sizeof copy->names[i], type->properties[i].name);
        copy->properties[i] = type->properties[i];
        copy->properties[i].name = copy->names[i];
        copy->properties[i].help = "";
    }
    copy->type = (vx_component_type){.id = type->id,
                                     .size = type->size,
                                     .properties = copy->properties,
                                     .property_count = type->property_count,
                                     .defaults = copy->defaults};
    return copy;
}

static void take_module(vx_module_outline *outline, const vx_module *module) {
    vx_array_push(&outline->names, vx_copy_string(module->name));
    VX_EACH (native, &module->types)
        vx_array_push(&outline->types, copy_type(&(*native)->type));
    for (size_t i = 0; i < module->classes.count; i++) {
        const char *json = module->library.info->classes[i].components;
        const vx_outlined_class copy = {module->classes.items[i].id,
                                        json ? vx_copy_string(json) : NULL};
        vx_array_push(&outline->classes, copy);
    }
}

void vx_outline_take(vx_module_outline *outline, const vx_modules *modules) {
    VX_EACH (module, &modules->loaded)
        take_module(outline, *module);
    outline->proven = true;
}

static vx_err read_module(vx_module_outline *outline, const char *name, const char *path) {
    vx_library library;
    vx_module *module;
    VX_TRY(vx_library_read(path, &library));
    VX_TRY(vx_module_open(name, &library, &module));
    take_module(outline, module);
    vx_module_close(module);
    return VX_OK;
}

vx_err vx_outline_read(vx_module_outline *outline, const vx_config *config, const vx_dirs *dirs) {
    vx_module_names names;
    vx_module_names_read(config, &names);
    for (size_t i = 0; i < names.at_start; i++) {
        char *path = vx_module_path(config, dirs, names.items[i]);
        vx_err err = read_module(outline, names.items[i], path);
        free(path);
        VX_TRY(vx_context(err, "modules.load: module %s", names.items[i]));
    }
    return VX_OK;
}

vx_err vx_outline_apply(const vx_module_outline *outline, const vx_mods *mods, vx_level *level) {
    VX_EACH (name, &outline->names)
        if (vx_mods_find(mods, *name))
            return vx_fail(VX_ERR_EXISTS, "a mod and a native module are both called %s", *name);
    vx_component_kind kind;
    VX_EACH (copy, &outline->types)
        VX_TRY(vx_factory_add_component(level->factory, &(*copy)->type, &kind));
    VX_EACH (copy, &outline->classes) {
        vx_class type = {.id = copy->id};
        vx_err err = vx_module_read_components(copy->components, level, &type);
        if (!err || outline->proven)
            err = vx_factory_add_class(level->factory, &type);
        if (err) {
            vx_prototypes_free(&type.components);
            return err;
        }
    }
    return VX_OK;
}

void vx_outline_free(vx_module_outline *outline) {
    VX_EACH (name, &outline->names)
        free(*name);
    VX_EACH (type, &outline->types)
        free(*type);
    VX_EACH (type, &outline->classes)
        free(type->components);
    vx_array_free(&outline->names);
    vx_array_free(&outline->types);
    vx_array_free(&outline->classes);
}
