/* Listing, reloading and removing mods. */
#include "core/log.h"
#include "server/admin/commands/table.h"
#include "server/admin/mods/change.h"
#include "server/command/job.h"
#include "server/game/classes.h"
#include "server/scripts/guards.h"
#include "server/scripts/handlers.h"
#include "server/stats/feed.h"

enum { MAX_TRIALS = 4 };

static json_t *list_names(const vx_mod_names *names) {
    json_t *list = json_array();
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(list, json_string(names->items[i]));
    return list;
}

static json_t *list_guards(unsigned guards) {
    json_t *list = json_array();
    for (vx_guard guard = 0; guard < VX_GUARD_COUNT; guard++)
        if (guards >> guard & 1U)
            json_array_append_new(list, json_string(vx_guard_words[guard]));
    return list;
}

/* Null for text that is missing or is not UTF-8, as a path or a cut message may be. */
static json_t *text_or_null(const char *text) {
    json_t *json = json_string(text);
    return json ? json : json_null();
}

static json_t *describe(vx_call *call, vx_scripts *scripts, const vx_mod *mod) {
    const vx_scripted_mod *entry = vx_scripts_find(scripts, mod->name);
    const vx_script *script = entry ? entry->script : NULL;
    const char *state = script ? "running" : entry ? "off" : "data";
    const char *error = entry ? entry->failure : NULL;
    if (script && script->failures)
        error = script->last_failure;
    vx_call_say(call, "%-20s %-10s %s%s%s", mod->name, mod->version, state,
                mod->description[0] ? "  " : "", mod->description);
    if (script && script->share.throttled)
        vx_call_say(call,
                    "    It runs less often, since it takes more than its share of the step.");
    if (error)
        vx_call_say(call, "    %s", error);
    return json_pack("{ss ss ss ss so so so so so so sI sI sI sI sb}", "name", mod->name, "version",
                     mod->version, "description", mod->description, "state", state, "path",
                     text_or_null(mod->path), "depends", list_names(&mod->depends),
                     "optional_depends", list_names(&mod->optional_depends), "conflicts",
                     list_names(&mod->conflicts), "guards",
                     list_guards(entry ? vx_guards_of(&entry->guards, script) : 0), "error",
                     text_or_null(error), "failures", (json_int_t)(script ? script->failures : 0),
                     "memory_bytes", (json_int_t)(script ? script->memory_used : 0), "time_us",
                     (json_int_t)(script ? script->total_ns / 1000 : 0), "restarts",
                     (json_int_t)(script ? script->restarts : 0), "throttled",
                     script && script->share.throttled);
}

vx_err vx_command_mods(vx_call *call, vx_scripts *scripts) {
    call->only_reads = true;
    json_t *list = json_array();
    VX_EACH (mod, &call->game->assets->mods.all)
        json_array_append_new(list, describe(call, scripts, mod));
    return vx_call_answer(call, list);
}

static void free_change(void *change) {
    vx_mod_change_free(change);
}

static vx_err read_change(void *change, const vx_job_file *file) {
    (void)file;
    return vx_mod_change_read(change);
}

static vx_err await_trial(void *change, const vx_job_file *file) {
    (void)file;
    return vx_trial_await(&((vx_mod_change *)change)->trial);
}

/* `latest` is the outcome of reading it, or of its last trial. */
static bool wants_trial(const vx_mod_change *change, vx_err latest) {
    return change->trials ? latest == VX_ERR_BUSY && change->trials < MAX_TRIALS
                          : !latest && vx_mod_change_starts_script(change);
}

static bool is_of_mod(const void *mod, const vx_class *type) {
    return vx_id_belongs_to(&type->id, mod);
}

/* Unloads most of a mod's actors ahead of its removal, unless its `stop` handler needs them. */
static bool drain_actors(vx_call *call, vx_scripts *scripts, const char *mod) {
    const vx_scripted_mod *entry = vx_scripts_find(scripts, mod);
    return (entry && entry->script && vx_handlers_exist(entry->script, VX_ON_STOP)) ||
           vx_common_drain(call->game->common, is_of_mod, mod,
                           vx_call_memory(call, sizeof(vx_draining)));
}

/* Yields the mod's name, which lasts as long as the call. */
static vx_err change_mod(vx_call *call, vx_replication *replication, vx_scripts *scripts,
                         vx_modules *modules, bool unloads, const char **name) {
    const vx_mod_hosts hosts = {call->commands->worlds->main, replication, scripts, modules};
    vx_mod_change *change = vx_call_job_memory(call, sizeof *change, free_change);
    *name = change->name;
    if (change->committed)
        return VX_OK;
    if (!change->mods_dir)
        VX_TRY(vx_mod_change_begin(&hosts, vx_arg_word(call), unloads, change));
    vx_err err = change->trials ? vx_call_offload(call, await_trial)
                                : vx_call_offload_on_mods(call, read_change);
    if (call->waiting)
        return err;
    if (err != VX_ERR_TIMEOUT && !vx_mod_change_is_current(&hosts, change)) {
        vx_call_end_job(call);
        return vx_call_wait(call, "other mods to reload");
    }
    if (wants_trial(change, err)) {
        vx_mod_change_begin_trial(&hosts, change);
        vx_call_renew_job(call);
        return vx_call_offload(call, await_trial);
    }
    if (!err && unloads && !drain_actors(call, scripts, change->name))
        return vx_call_wait_a_step(call);
    if (!err)
        err = vx_mod_change_apply(&hosts, change);
    if (err)
        vx_log_warning("mod %s is left as it was: %s", *name, vx_error_message());
    else
        vx_feed_add(call->game->stats->feed, VX_FEED_MODS, *name);
    /* Not a usage error: the arguments are valid. */
    return err == VX_ERR_USAGE ? VX_ERR_INVALID : err;
}

vx_err vx_command_reload_mod(vx_call *call, vx_replication *replication, vx_scripts *scripts,
                             vx_modules *modules) {
    const char *name;
    VX_TRY(change_mod(call, replication, scripts, modules, false, &name));
    const vx_err outcome = vx_scripts_reload_outcome(scripts, name);
    VX_TRY(outcome == VX_ERR_BUSY ? vx_call_wait(call, "the mod to start") : outcome);
    const vx_mod *mod = vx_mods_find(&call->game->assets->mods, name);
    if (!mod)
        return vx_fail(VX_ERR_CANCELLED, "mod %s was unloaded while it was starting", name);
    vx_log_info("mod %s %s is reloaded", name, mod->version);
    vx_call_say(call, "reloaded %s %s", name, mod->version);
    return vx_call_answer(call, json_pack("{ss ss}", "name", name, "version", mod->version));
}

vx_err vx_command_unload_mod(vx_call *call, vx_replication *replication, vx_scripts *scripts,
                             vx_modules *modules) {
    const char *name;
    VX_TRY(change_mod(call, replication, scripts, modules, true, &name));
    vx_log_info("mod %s is unloaded", name);
    vx_call_say(call,
                "unloaded %s; the next start loads it again if it is still in the mods directory",
                name);
    return vx_call_answer(call, json_pack("{ss}", "name", name));
}
