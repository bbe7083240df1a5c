#include "server/modules/modules.h"

#include <strings.h>

#include "core/log.h"
#include "server/game/classes.h"
#include "server/modules/events.h"
#include "server/settings/module_names.h"
#include "world/level/redefine.h"

vx_module *vx_modules_find(const vx_modules *modules, const char *name) {
    VX_EACH (module, &modules->loaded)
        if (strcasecmp((*module)->name, name) == 0)
            return *module;
    return NULL;
}

/* All but those that `successor`, which may be NULL, has too. */
static void remove_classes(vx_common *common, vx_module *module, const vx_module *successor) {
    module->leaving = true;
    VX_EACH (type, &module->classes) {
        if (successor && vx_module_has_class(successor, &type->id))
            continue;
        /* A class holds none of the module's code, so one that stays does no harm. */
        vx_err err = vx_common_remove_class(common, type->id.text);
        if (err && err != VX_ERR_NOT_FOUND)
            vx_log_warning("module %s: %s", module->name, vx_error_message());
    }
}

static void retire(vx_modules *modules, vx_module *module) {
    vx_level *level = vx_game_level(modules->worlds->main);
    module->leaving = true;
    for (size_t i = module->types.count; i-- > 0;)
        vx_level_retire_component(level, module->types.items[i]->type.kind);
    vx_array_remove_value(&modules->loaded, module);
    vx_module_close(module);
}

/* vx_module_prepare() has ruled out every failure. */
static void install(vx_modules *modules, vx_module *module) {
    vx_level *level = vx_game_level(modules->worlds->main);
    module->worlds = modules->worlds;
    vx_array_push(&modules->loaded, module);
    VX_EACH (native, &module->types) {
        vx_component_kind kind;
        VX_ASSERT(vx_level_put_component(level, &(*native)->type, &kind) == VX_OK);
        (*native)->type.kind = kind;
    }
    VX_EACH (type, &module->classes) {
        VX_ASSERT(vx_level_put_class(level, type) == VX_OK);
        type->components = (vx_prototypes){0};
    }
}

static vx_err load(vx_modules *modules, const char *name, vx_library *library) {
    if (vx_mods_find(&modules->worlds->common.assets->mods, name)) {
        vx_library_close(library);
        return vx_fail(VX_ERR_EXISTS, "a mod has that name, and two cannot share a namespace");
    }
    vx_module *module, *old = vx_modules_find(modules, name);
    VX_TRY(vx_module_open(name, library, &module));
    vx_err err = vx_module_prepare(module, old, vx_game_level(modules->worlds->main));
    if (err) {
        vx_module_close(module);
        return err;
    }
    if (old) {
        remove_classes(&modules->worlds->common, old, module);
        retire(modules, old);
    }
    install(modules, module);
    vx_log_info("loaded module %s %s", module->name, module->version);
    return VX_OK;
}

vx_err vx_modules_load(vx_modules *modules, const char *name, vx_library *library) {
    return vx_context(load(modules, name, library), "module %s", name);
}

static vx_err on_event(vx_subscriber *self, vx_event *event) {
    const vx_modules *modules = VX_CONTAINER_OF(self, vx_modules, subscriber);
    VX_EACH (module, &modules->loaded)
        VX_TRY(vx_module_offer_event(*module, event));
    return VX_OK;
}

vx_err vx_modules_start(vx_modules *modules) {
    modules->subscriber.on_event = on_event;
    vx_events_subscribe(&modules->worlds->common, &modules->subscriber);
    vx_module_names names;
    vx_module_names_read(modules->worlds->common.settings->config, &names);
    for (size_t i = 0; i < names.at_start; i++) {
        vx_library library;
        char *path = vx_module_path(modules->worlds->common.settings->config,
                                    modules->worlds->common.assets->dirs, names.items[i]);
        vx_err err = vx_context(vx_library_read(path, &library), "module %s", names.items[i]);
        free(path);
        if (err || vx_modules_load(modules, names.items[i], &library))
            return vx_context(VX_ERR_USAGE, "modules.load");
    }
    return VX_OK;
}

void vx_modules_unload(vx_modules *modules, vx_module *module) {
    remove_classes(&modules->worlds->common, module, NULL);
    vx_log_info("unloading module %s", module->name);
    retire(modules, module);
}

void vx_modules_free(vx_modules *modules) {
    while (modules->loaded.count)
        retire(modules, modules->loaded.items[modules->loaded.count - 1]);
    vx_array_free(&modules->loaded);
}
