#include "server/scripts/runtime/loading.h"

#include "core/text.h"
#include "server/assets/mod_settings.h"
#include "server/scripts/runtime/failures.h"
#include "server/scripts/runtime/imports.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/roster.h"

#define PART_ADDRESS(NAME, name) &vx_##name##_part,
const vx_script_part *const vx_script_parts[VX_SCRIPT_PARTS] = {VX_SCRIPT_PART_TABLE(PART_ADDRESS)};

void vx_script_set_mods(vx_script *script, const vx_mods *mods, const vx_config *config) {
    vx_script_origin *origin = script->origin;
    json_decref(origin->mods);
    json_decref(origin->settings);
    origin->mods = json_object();
    VX_EACH (mod, &mods->all)
        json_object_set_new(origin->mods, mod->name, json_true());
    origin->settings = vx_mod_settings_values(vx_mods_find(mods, script->mod), config);
}

vx_script *vx_script_create(const vx_script_def *def) {
    vx_script *script = VX_NEW(vx_script);
    vx_text_copy(script->mod, sizeof script->mod, def->mod);
    vx_script_origin *origin = script->origin = VX_NEW(vx_script_origin);
    origin->budget_ms = *def->limits.load_budget_ms;
    origin->memory_mib = *def->limits.memory_mib;
    if (def->mods)
        vx_script_set_mods(script, def->mods, def->config);
    if (!def->scripts)
        return script;
    const vx_game *game = def->scripts->worlds->main;
    vx_script_set_mods(script, &game->assets->mods, game->settings->config);
    origin->seed = vx_mix64(vx_game_level(game)->random.state + vx_game_tick(game));
    origin->unix_ms = game->now->unix_ms;
    origin->directories[0] = vx_copy_string(game->assets->dirs->mods);
    origin->directories[1] = vx_copy_string(game->assets->dirs->data);
    origin->directories[2] = vx_copy_string(game->assets->dirs->user);
    origin->replays = vx_tape_replays(game->tape);
    return script;
}

static void open_engine(vx_script *script, const char *version) {
    script->version = vx_copy_string(version);
    vx_sandbox_open(&script->sandbox);
    script->runtime = script->sandbox.runtime;
    script->js = script->sandbox.js;
    JS_SetInterruptHandler(script->runtime, vx_script_poll, script);
    vx_failures_watch(script);
    script->exports = JS_NewObject(script->js);
    for (int axis = 0; axis < 3; axis++)
        script->axes[axis] = JS_NewAtomLen(script->js, &"xyz"[axis], 1);
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++)
        script->parts[i] = vx_alloc(1, vx_script_parts[i]->state_size);
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++)
        if (vx_script_parts[i]->install)
            vx_script_parts[i]->install(script);
    vx_script_renew(script, script->origin->budget_ms, script->origin->memory_mib);
}

static void refuse(vx_script *script) {
    vx_text_copy(script->last_failure, sizeof script->last_failure, vx_error_message());
    script->state = VX_SCRIPT_FAILED;
}

static void run_main(vx_script *script, const char *version, vx_resources *resources) {
    open_engine(script, version);
    script->imports.resources = resources;
    vx_script_enter(script);
    JSValue promise = vx_script_import_main(script);
    bool succeeded = vx_script_leave(script, JS_DupValue(script->js, promise), "main.js");
    if (succeeded && JS_PromiseState(script->js, promise) == JS_PROMISE_PENDING) {
        vx_error_set("mod %s: main.js waits at its top level; do that in a handler of \"start\"",
                     script->mod);
        refuse(script);
    }
    JS_FreeValue(script->js, promise);
    script->imports.resources = NULL;
    script->imports.closed = true;
    if (script->memory_used > script->sandbox.cap && vx_script_enter(script)) {
        vx_sandbox_collect(&script->sandbox);
        vx_script_leave(script, JS_UNDEFINED, "main.js");
    }
    script->origin->timed_out = script->out_of_time || script->sandbox.halted == VX_HALT_TIME;
}

void vx_script_run_main(vx_script *script, const char *version, vx_resources *resources) {
    if (!script->origin->replays)
        run_main(script, version, resources);
}

vx_err vx_script_adopt(vx_script *script, const vx_script_def *def) {
    vx_tape *tape = def->scripts ? def->scripts->worlds->common.tape : NULL;
    const bool timed_out = vx_tape_observe(tape, VX_VALUE_LOAD_STOPPED, script->origin->timed_out);
    if (script->origin->replays && timed_out) {
        vx_error_set("mod %s: in main.js: it is over its time budget of %d ms", script->mod,
                     (int)script->origin->budget_ms);
        refuse(script);
    } else if (script->origin->replays) {
        run_main(script, def->version, def->resources);
    } else if (!script->js) {
        vx_error_set("mod %s: its main.js was not there a moment ago; try again", script->mod);
        refuse(script);
    }
    if (script->state == VX_SCRIPT_FAILED) {
        char message[sizeof script->last_failure];
        vx_text_copy(message, sizeof message, script->last_failure);
        vx_script_destroy(script);
        return vx_fail(VX_ERR_INVALID, "%s", message);
    }
    script->scripts = def->scripts;
    script->limits = def->limits;
    script->sandbox.tape = tape;
    script->share = (vx_share){0};
    JS_UpdateStackTop(script->runtime); /* it may come from another thread */
    vx_script_begin_step(script);
    return VX_OK;
}

vx_err vx_script_load(const vx_script_def *def, vx_script **loaded) {
    vx_script *script = vx_script_create(def);
    vx_script_run_main(script, def->version, def->resources);
    VX_TRY(vx_script_adopt(script, def));
    *loaded = script;
    return VX_OK;
}

void vx_script_destroy(vx_script *script) {
    if (!script)
        return;
    VX_ASSERT(script->outer.count == 0 && !script->restart && !script->fallback);
    script->state = VX_SCRIPT_FAILED;
    vx_sandbox_halt(&script->sandbox, VX_HALT_CLOSED);
    for (size_t i = VX_SCRIPT_PARTS; i-- > 0;)
        if (script->js && vx_script_parts[i]->release)
            vx_script_parts[i]->release(script);
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++)
        free(script->parts[i]);
    vx_sandbox_close(&script->sandbox);
    vx_failures_free(&script->faults);
    vx_imports_free(&script->imports);
    vx_array_free(&script->outer);
    for (size_t i = 0; i < VX_COUNT(script->origin->directories); i++)
        free(script->origin->directories[i]);
    json_decref(script->origin->mods);
    json_decref(script->origin->settings);
    free(script->origin);
    free(script->version);
    free(script);
}
