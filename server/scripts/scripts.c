#include "server/scripts/scripts.h"

#include "core/log.h"
#include "core/text.h"
#include "server/game/presence.h"
#include "server/scripts/backlog.h"
#include "server/scripts/events.h"
#include "server/scripts/guards.h"
#include "server/scripts/handlers.h"
#include "server/scripts/messages.h"
#include "server/scripts/restart.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/loading.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/share.h"
#include "server/scripts/world/decorate.h"
#include "server/scripts/world_events.h"
#include "server/stats/feed.h"

vx_script_limits vx_script_limits_bind(const vx_config *config) {
    return (vx_script_limits){.budget_ms = vx_config_int(config, "scripts.budget_ms"),
                              .load_budget_ms = vx_config_int(config, "scripts.load_budget_ms"),
                              .memory_mib = vx_config_int(config, "scripts.memory_mib"),
                              .max_failures = vx_config_int(config, "scripts.max_failures")};
}

vx_scripted_mod *vx_scripts_find(const vx_scripts *scripts, const char *mod) {
    VX_EACH (entry, &scripts->mods)
        if (strcmp(entry->name, mod) == 0)
            return entry;
    return NULL;
}

static vx_scripted_mod *find_or_add(vx_scripts *scripts, const char *mod) {
    if (!vx_scripts_find(scripts, mod)) {
        vx_scripted_mod entry = {0};
        vx_text_copy(entry.name, sizeof entry.name, mod);
        vx_array_push(&scripts->mods, entry);
    }
    return vx_scripts_find(scripts, mod);
}

static vx_script_def def_of(vx_scripts *scripts, const char *mod, const char *version) {
    return (vx_script_def){mod, version, scripts->worlds->common.assets->resources,
                           vx_script_limits_bind(scripts->worlds->common.settings->config),
                           .scripts = scripts};
}

/* Destroys it if it cannot take effect. */
static vx_err check_parts(vx_script *script) {
    const vx_scripted_mod *entry = vx_scripts_find(script->scripts, script->mod);
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++) {
        const vx_script_part *part = vx_script_parts[i];
        vx_err err = part->check ? vx_context(part->check(script, entry ? entry->script : NULL),
                                              "mod %s", script->mod)
                                 : VX_OK;
        if (err) {
            vx_script_destroy(script);
            return err;
        }
    }
    return VX_OK;
}

vx_script *vx_scripts_create(vx_scripts *scripts, const char *mod) {
    const vx_script_def def = def_of(scripts, mod, NULL);
    return vx_script_create(&def);
}

vx_err vx_scripts_adopt(vx_scripts *scripts, vx_script *script, const char *version) {
    const vx_script_def def = def_of(scripts, script->mod, version);
    VX_TRY(vx_script_adopt(script, &def));
    return check_parts(script);
}

vx_err vx_scripts_prepare(vx_scripts *scripts, const char *mod, const char *version,
                          vx_script **prepared) {
    vx_script *script = vx_scripts_create(scripts, mod);
    vx_script_run_main(script, version, scripts->worlds->common.assets->resources);
    VX_TRY(vx_scripts_adopt(scripts, script, version));
    *prepared = script;
    return VX_OK;
}

static void stop_parts(vx_script *script, vx_script *next) {
    if (!script)
        return;
    /* It is the last chance, whatever this mod or another has taken before. */
    vx_script_renew(script, *script->limits.budget_ms, *script->limits.memory_mib);
    for (size_t i = VX_SCRIPT_PARTS; i-- > 0;)
        if (vx_script_parts[i]->stop)
            vx_script_parts[i]->stop(script, next);
}

/* For one that may have run. Accepts NULL. */
static void destroy(vx_script *script) {
    if (!script)
        return;
    vx_restart_cancel(script);
    vx_restart_drop_fallback(script);
    vx_script_destroy(script);
}

vx_err vx_scripts_commit(vx_scripts *scripts, vx_script *script) {
    vx_scripted_mod *entry = find_or_add(scripts, script->mod);
    vx_script *previous = entry->script;
    stop_parts(previous, script);
    free(entry->failure);
    entry->failure = NULL;
    entry->script = script;
    vx_guards_begin(&entry->guards, scripts->worlds->main,
                    vx_mods_find(&scripts->worlds->common.assets->mods, script->mod));
    vx_backlog_hand_over(&entry->backlog);
    vx_backlog_hand_over(&entry->players_backlog);
    script->state = VX_SCRIPT_RUNNING;
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++)
        if (vx_script_parts[i]->start)
            vx_script_parts[i]->start(script, previous);
    destroy(previous);
    vx_scripts_tell_worlds(scripts, entry);
    vx_guards_review(&entry->guards, scripts->worlds->main, entry->name, script);
    if (script->failures || script->state == VX_SCRIPT_FAILED)
        return vx_fail(VX_ERR_INVALID, "%s", script->last_failure);
    return VX_OK;
}

static void fail_reload(vx_scripted_mod *entry) {
    vx_script *script = entry->script;
    entry->reloading = false;
    entry->reload_failure = vx_format("%s; %s", script->last_failure,
                                      script->fallback ? "its previous script is started again"
                                                       : "it has no working script to go back to");
    if (!script->fallback)
        return;
    script->state = VX_SCRIPT_FAILED;
    script->wants_restart = true;
}

static void follow_reload(vx_scripted_mod *entry) {
    if (!entry->reloading)
        return;
    const vx_start_state start = vx_handlers_start_state(entry->script);
    if (start == VX_START_FAILED || entry->script->state == VX_SCRIPT_FAILED) {
        fail_reload(entry);
    } else if (start == VX_START_DONE) {
        entry->reloading = false;
        vx_restart_drop_fallback(entry->script);
    }
}

void vx_scripts_reload(vx_scripts *scripts, vx_script *script) {
    vx_scripted_mod *entry = find_or_add(scripts, script->mod);
    vx_restart_keep_fallback(script, entry->script);
    script->has_started_before = true;
    entry->reloading = true;
    free(entry->reload_failure);
    entry->reload_failure = NULL;
    if (vx_scripts_commit(scripts, script))
        fail_reload(entry);
    follow_reload(entry);
}

vx_err vx_scripts_reload_outcome(const vx_scripts *scripts, const char *mod) {
    const vx_scripted_mod *entry = vx_scripts_find(scripts, mod);
    if (entry && (entry->reloading || (entry->script && entry->script->fallback)))
        return vx_fail(VX_ERR_BUSY, "mod %s is starting", mod);
    return entry && entry->reload_failure ? vx_fail(VX_ERR_INVALID, "%s", entry->reload_failure)
                                          : VX_OK;
}

static void take_out(vx_scripted_mod *entry) {
    if (entry->script) {
        vx_backlog_deliver(&entry->players_backlog, entry->script, true);
        vx_backlog_deliver(&entry->backlog, entry->script, true);
    }
    vx_backlog_free(&entry->players_backlog);
    vx_backlog_free(&entry->backlog);
    stop_parts(entry->script, NULL);
    destroy(entry->script);
    entry->script = NULL;
}

static void switch_off(vx_scripts *scripts, vx_scripted_mod *entry, const char *failure) {
    entry->failure = vx_copy_string(failure);
    vx_feed_add(scripts->worlds->common.stats->feed, VX_FEED_MODS, entry->name);
    take_out(entry);
    vx_log_error("mod %s is switched off; mend it, then use: voxelctl reload-mod %s", entry->name,
                 entry->name);
}

void vx_scripts_remove(vx_scripts *scripts, const char *mod) {
    vx_scripted_mod *entry = vx_scripts_find(scripts, mod);
    if (!entry)
        return;
    take_out(entry);
    vx_guards_end(&entry->guards, scripts->worlds->main, mod);
    free(entry->reload_failure);
    free(entry->failure);
    scripts->mods.count--;
    memmove(entry, entry + 1,
            (size_t)(scripts->mods.items + scripts->mods.count - entry) * sizeof *entry);
}

static void start_mod(vx_scripts *scripts, const vx_mod *mod) {
    vx_script *script;
    vx_guard_state guards = {0};
    vx_mod_warn_of_idle_scripts(scripts->worlds->common.assets->vfs, mod->name);
    vx_guards_begin(&guards, scripts->worlds->main, mod);
    if (!vx_mod_has_script(scripts->worlds->common.assets->vfs, mod->name)) {
        if (!vx_guards_of(&guards, NULL))
            return;
        vx_error_set("mod %s guards actions, but has no main.js", mod->name);
    } else if (vx_scripts_prepare(scripts, mod->name, mod->version, &script) == VX_OK) {
        (void)vx_scripts_commit(scripts, script); /* what fails has been logged */
        return;
    }
    vx_log_error("%s", vx_error_message());
    vx_scripted_mod *entry = find_or_add(scripts, mod->name);
    entry->guards = guards;
    switch_off(scripts, entry, vx_error_message());
    vx_guards_review(&entry->guards, scripts->worlds->main, entry->name, NULL);
}

static void step(vx_scripts *scripts) {
    VX_EACH (entry, &scripts->mods) {
        if (entry->script)
            vx_script_check_heap(entry->script);
        for (size_t i = 0; entry->script && i < VX_SCRIPT_PARTS; i++)
            if (vx_script_parts[i]->step && entry->script->state == VX_SCRIPT_RUNNING)
                vx_script_parts[i]->step(entry->script);
    }
}

static vx_err on_event(vx_subscriber *self, vx_event *event) {
    vx_scripts *scripts = VX_CONTAINER_OF(self, vx_scripts, subscriber);
    if (event->kind == VX_ON_STEP) {
        vx_scripts_tell_step(scripts, INT_MAX, 0);
        step(scripts);
        vx_scripts_tell_step(scripts, 0, VX_NO_PRIORITY);
        return VX_OK;
    }
    return vx_scripts_offer_event(scripts, event);
}

vx_err vx_scripts_start(vx_scripts *scripts) {
    scripts->subscriber =
        (vx_subscriber){.on_event = on_event, .on_message = vx_scripts_on_message};
    vx_scripts_follow_worlds(scripts);
    vx_events_subscribe(&scripts->worlds->common, &scripts->subscriber);
    VX_TRY(vx_guards_check_missing(scripts->worlds->main));
    VX_EACH (mod, &scripts->worlds->common.assets->mods.all)
        start_mod(scripts, mod);
    return VX_OK;
}

/* False if it is still loading. */
static bool restart(vx_scripts *scripts, vx_scripted_mod *entry) {
    vx_script *next;
    vx_err err = vx_restart_step(entry->script, &next);
    if (!err && !next)
        return false;
    if (err || check_parts(next)) {
        vx_log_error("%s", vx_error_message());
        switch_off(scripts, entry, vx_error_message());
    } else {
        (void)vx_scripts_commit(scripts, next); /* what fails has been logged */
    }
    return true;
}

static void restart_dropped(vx_scripts *scripts) {
    VX_EACH (entry, &scripts->mods)
        if (entry->script && entry->script->wants_restart && restart(scripts, entry))
            return; /* one in a step */
}

void vx_scripts_begin_step(vx_scripts *scripts) {
    restart_dropped(scripts);
    vx_events_catch_up(scripts);
    vx_scripts_announce_made_worlds(scripts);
    vx_decoration_step(scripts);
}

void vx_scripts_announce_leaves(vx_scripts *scripts) {
    VX_EACH (avatar, &scripts->worlds->common.avatars.all) {
        vx_causes_step(&scripts->causes);
        vx_avatar_announce_leave((*avatar)->game, *avatar);
    }
}

void vx_scripts_review(vx_scripts *scripts) {
    vx_causes_step(&scripts->causes);
    vx_shares_step(scripts);
    VX_EACH (entry, &scripts->mods) {
        vx_script *script = entry->script;
        follow_reload(entry);
        vx_guards_review(&entry->guards, scripts->worlds->main, entry->name, script);
        if (script && script->state == VX_SCRIPT_FAILED && !script->wants_restart)
            switch_off(scripts, entry, script->last_failure);
        else if (script)
            vx_script_begin_step(script);
    }
}

void vx_scripts_stop(vx_scripts *scripts) {
    while (scripts->mods.count)
        vx_scripts_remove(scripts, scripts->mods.items[scripts->mods.count - 1].name);
    vx_array_free(&scripts->mods);
    vx_causes_free(&scripts->causes);
    vx_array_free(&scripts->locked);
    vx_array_free(&scripts->announced);
    vx_array_free(&scripts->making);
}
