/* Listing, loading and unloading native modules. */
#include "server/modules/modules.h"
#include "server/admin/commands/table.h"
#include "server/command/job.h"
#include "server/game/classes.h"
#include "server/modules/definition.h"
#include "server/modules/library.h"
#include "server/settings/module_names.h"

static json_t *describe(vx_call *call, vx_modules *modules, const char *name) {
    const vx_module *module = vx_modules_find(modules, name);
    if (!module) {
        vx_call_say(call, "%-24s not loaded", name);
        return json_pack("{ss sb}", "name", name, "loaded", false);
    }
    json_t *classes = json_array(), *components = json_array();
    vx_call_say(call, "%-24s %s", name, module->version);
    VX_EACH (type, &module->classes) {
        vx_call_say(call, "  class %s", type->id.text);
        json_array_append_new(classes, json_string(type->id.text));
    }
    VX_EACH (native, &module->types) {
        vx_call_say(call, "  component %s", (*native)->type.id.text);
        json_array_append_new(components, json_string((*native)->type.id.text));
    }
    return json_pack("{ss sb ss so so}", "name", name, "loaded", true, "version", module->version,
                     "classes", classes, "components", components);
}

vx_err vx_command_module_list(vx_call *call, vx_modules *modules) {
    vx_module_names names;
    vx_module_names_read(call->game->settings->config, &names);
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(list, describe(call, modules, names.items[i]));
    if (!names.count)
        vx_call_say(call, "server.conf names no modules");
    return vx_call_answer(call, list);
}

typedef struct reading {
    char *path;
    vx_library library;
    char *version; /* once it is loaded */
} reading;

static void free_reading(void *memory) {
    reading *job = memory;
    free(job->path);
    free(job->version);
    vx_library_close(&job->library);
}

static vx_err read_library(void *memory, const vx_job_file *unused) {
    (void)unused;
    reading *job = memory;
    return vx_library_read(job->path, &job->library);
}

vx_err vx_command_module_load(vx_call *call, vx_modules *modules) {
    vx_module_names names;
    vx_module_names_read(call->game->settings->config, &names);
    const char *typed = vx_arg_word(call), *name = vx_module_names_find(&names, typed);
    if (!name)
        return vx_fail(VX_ERR_REFUSED,
                       "server.conf names no module %s in modules.load or modules.on_demand",
                       typed);
    reading *job = vx_call_job_memory(call, sizeof *job, free_reading);
    if (!job->path)
        job->path = vx_module_path(call->game->settings->config, call->game->assets->dirs, name);
    VX_TRY(vx_call_offload(call, read_library));
    if (!job->version) {
        VX_TRY(vx_modules_load(modules, name, &job->library));
        job->version = vx_copy_string(vx_modules_find(modules, name)->version);
        vx_common_wake_actors(call->game->common);
    }
    size_t woken;
    if (!vx_common_has_woken(call->game->common, &woken))
        return vx_call_wait_a_step(call);
    const char *version = job->version;
    vx_call_say(call, "loaded %s %s; dormant actors woken: %zu", name, version, woken);
    return vx_call_answer(call, json_pack("{ss ss sI}", "name", name, "version", version, "woken",
                                          (json_int_t)woken));
}

static bool is_of_module(const void *module, const vx_class *type) {
    return vx_module_has_class(module, &type->id);
}

vx_err vx_command_module_unload(vx_call *call, vx_modules *modules) {
    const char *typed = vx_arg_word(call);
    vx_module *module = vx_modules_find(modules, typed);
    if (!module)
        return vx_fail(VX_ERR_NOT_FOUND, "no module %s is loaded", typed);
    if (!vx_common_drain(call->game->common, is_of_module, module,
                         vx_call_memory(call, sizeof(vx_draining))))
        return vx_call_wait_a_step(call);
    json_t *answer = json_pack("{ss}", "name", module->name);
    vx_call_say(call, "unloaded %s; its saved actors are dormant until it is loaded again",
                module->name);
    vx_modules_unload(modules, module);
    return vx_call_answer(call, answer);
}
