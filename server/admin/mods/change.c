/* A worker tries the new data. The loop then tries what needs the live level, which can still
 * be undone. A commit cannot be, so one that starts a script is first made in a copy of the server.
 */
#include "server/admin/mods/change.h"

#include "core/log.h"
#include "core/text.h"
#include "server/admin/mods/new_blocks.h"
#include "server/assets/manifest.h"
#include "server/assets/mod_settings.h"
#include "server/game/classes.h"
#include "server/game/game.h"
#include "server/game/spawning.h"
#include "server/scripts/guards.h"
#include "server/scripts/runtime/loading.h"
#include "world/animation/remodel.h"
#include "world/items/renames_file.h"
#include "world/level/class_file.h"
#include "world/level/redefine.h"
#include "world/sound/sound.h"

vx_err vx_mod_change_begin(const vx_mod_hosts *hosts, const char *name, bool unloads,
                           vx_mod_change *change) {
    VX_TRY(vx_mod_name_parse(name, change->name));
    change->unloads = unloads;
    change->mods_dir = vx_copy_string(hosts->game->assets->dirs->mods);
    change->config = vx_server_config_create();
    vx_config_take_extras(change->config, hosts->game->settings->config);
    VX_EACH (model, &vx_game_level(hosts->game)->factory->models)
        if (*model)
            vx_array_push(&change->models_in_use, (*model)->id);
    change->type_count = hosts->game->types->all.count;
    vx_outline_take(&change->next.modules, hosts->modules);
    vx_mods_fork(&hosts->game->assets->mods, &change->next.mods);
    change->next.types = vx_block_types_copy(hosts->game->types);
    change->next.terrain = vx_save_settings_of(hosts->game->save)->terrain;
    change->next.seed = vx_save_settings_of(hosts->game->save)->seed;
    vx_new_terrains_list(&change->terrains, hosts->game->common);
    change->script = vx_scripts_create(hosts->scripts, change->name);
    return VX_OK;
}

vx_err vx_mod_change_read(vx_mod_change *change) {
    vx_dry_run *next = &change->next;
    VX_TRY(change->unloads ? vx_mods_remove(&next->mods, change->name)
                           : vx_mods_renew(&next->mods, change->mods_dir, change->name));
    VX_TRY(vx_dry_run_load(next, change->name));
    VX_TRY(vx_new_terrains_build(&change->terrains, &next->mods, next->types));
    const vx_model *model;
    VX_EACH (id, &change->models_in_use)
        VX_TRY(vx_model_load_again(next->engine->level, id, &model));
    const vx_mod *mod = vx_mods_find(&next->mods, change->name);
    if (mod && vx_mod_has_script(next->mods.vfs, mod->name)) {
        vx_script_set_mods(change->script, &next->mods, change->config);
        vx_script_run_main(change->script, mod->version, next->resources);
    }
    return VX_OK;
}

bool vx_mod_change_is_current(const vx_mod_hosts *hosts, const vx_mod_change *change) {
    return change->next.mods.revision == hosts->game->assets->mods.revision &&
           change->type_count == hosts->game->types->all.count;
}

void vx_mod_change_free(vx_mod_change *change) {
    vx_trial_end(&change->trial);
    vx_script_destroy(change->script);
    vx_new_terrains_free(&change->terrains);
    vx_dry_run_free(&change->next);
    vx_array_free(&change->models_in_use);
    vx_config_destroy(change->config);
    free(change->mods_dir);
}

/* ---- Trying ---- */

typedef struct attempt {
    const vx_mod_hosts *hosts;
    vx_level *level;
    vx_mod_change *change;
    VX_ARRAY(const vx_model *) old_models;
    vx_classes classes;    /* as the files are now */
    VX_ARRAY(vx_id) added; /* the classes that are new, and so far are empty */
    vx_script *script;
} attempt;

static vx_class *class_named(const attempt *work, const vx_id *id) {
    return vx_map_get(&work->level->factory->classes, vx_key_string(id->text));
}

static void exchange_files(const attempt *work) {
    const vx_dry_run *next = &work->change->next;
    vx_resources_exchange(work->hosts->game->assets->resources, next->resources);
    vx_sounds_exchange(work->level->sounds, next->engine->level->sounds, work->change->name);
}

/* Each model keeps its number. */
static vx_err try_models(attempt *work) {
    VX_EACH (model, &work->level->factory->models)
        vx_array_push(&work->old_models, *model);
    VX_EACH (model, &work->level->factory->models)
        if (*model)
            VX_TRY(vx_model_load_again(work->level, &(*model)->id, model));
    return VX_OK;
}

/* New ones take their place in the factory now, so that the script cannot have their names. */
static vx_err try_classes(attempt *work) {
    VX_TRY(vx_classes_read(work->level, work->change->name, &work->classes));
    VX_EACH (type, &work->classes) {
        if (class_named(work, &type->id))
            continue;
        VX_TRY(vx_factory_add_class(work->level->factory,
                                    &(vx_class){.id = type->id, .from_file = true}));
        vx_array_push(&work->added, type->id);
    }
    return VX_OK;
}

static vx_err try_change(attempt *work) {
    const vx_mods *mods = &work->change->next.mods;
    const vx_mod *mod = vx_mods_find(mods, work->change->name);
    const vx_game *game = work->hosts->game;
    VX_TRY(vx_renames_check_reload(game->types, &vx_game_items(game)->types,
                                   &work->change->next.types->renames));
    VX_TRY(try_models(work));
    if (!mod)
        return VX_OK;
    VX_TRY(vx_mod_settings_check(mod, work->hosts->game->settings->config));
    if (vx_modules_find(work->hosts->modules, mod->name)) /* loaded since the dry run */
        return vx_fail(VX_ERR_EXISTS, "a mod and a native module are both called %s", mod->name);
    size_t rules = work->change->next.spawn_rules.count;
    VX_EACH (rule, &work->hosts->game->common->spawn_rules)
        rules += strcmp(rule->mod, mod->name) != 0;
    if (rules > VX_MAX_SPAWN_RULES)
        return vx_fail(VX_ERR_LIMIT, "a game has at most %d spawn rules", VX_MAX_SPAWN_RULES);
    VX_TRY(try_classes(work));
    if (!vx_mod_has_script(mods->vfs, mod->name))
        return mod->guards
                   ? vx_fail(VX_ERR_INVALID, "mod %s guards actions, but has no main.js", mod->name)
                   : VX_OK;
    vx_script *script = work->change->script;
    work->change->script = NULL;
    VX_TRY(vx_scripts_adopt(work->hosts->scripts, script, mod->version));
    work->script = script;
    return VX_OK;
}

static void undo(const attempt *work) {
    vx_script_destroy(work->script);
    VX_EACH (id, &work->added)
        VX_ASSERT(vx_factory_remove_class(work->level->factory, class_named(work, id)) == VX_OK);
    work->level->factory->models.count = 0;
    VX_EACH (model, &work->old_models)
        vx_array_push(&work->level->factory->models, *model);
    exchange_files(work);
}

/* ---- Committing ---- */

static bool is_still_defined(const attempt *work, const vx_id *id) {
    VX_EACH (type, &work->classes)
        if (strcmp(type->id.text, id->text) == 0)
            return true;
    return false;
}

static void commit_classes(attempt *work) {
    VX_ARRAY(vx_id) dropped = {0};
    VX_MAP_EACH (entry, &work->level->factory->classes) {
        const vx_class *type = entry->value;
        if (type->from_file && vx_id_belongs_to(&type->id, work->change->name) &&
            !is_still_defined(work, &type->id))
            vx_array_push(&dropped, type->id);
    }
    VX_EACH (type, &work->classes)
        VX_ASSERT(vx_level_put_class(work->level, type) == VX_OK);
    work->classes.count = 0;
    VX_EACH (id, &dropped)
        if (vx_common_remove_class(work->hosts->game->common, id->text))
            vx_log_warning("%s", vx_error_message());
    vx_array_free(&dropped);
}

static void commit_items(vx_items *items, vx_items *next) {
    const vx_item_recipes old = items->recipes;
    items->recipes = next->recipes;
    next->recipes = old;
    const vx_dig_rules old_rules = items->dig_rules;
    items->dig_rules = next->dig_rules;
    next->dig_rules = old_rules;
    vx_item_types_take(&items->types, &next->types);
}

/* Events reach mods in the order of this list. */
static void order_scripts(const vx_mod_hosts *hosts) {
    vx_scripted_mod *place = hosts->scripts->mods.items;
    VX_EACH (mod, &hosts->game->assets->mods.all) {
        vx_scripted_mod *entry = vx_scripts_find(hosts->scripts, mod->name);
        if (!entry)
            continue;
        const vx_scripted_mod displaced = *place;
        *place++ = *entry;
        *entry = displaced;
    }
}

/* A script that ends still has its blocks and classes, and one that starts has the new. That one is
 * for the caller to start. */
static void commit_data(attempt *work) {
    vx_dry_run *next = &work->change->next;
    const char *name = work->change->name;
    vx_animators_follow_models(work->level);
    vx_replication_resend_models(work->hosts->replication);
    if (!work->script)
        vx_scripts_remove(work->hosts->scripts, name);
    vx_mods_follow(&work->hosts->game->assets->mods, &next->mods);
    /* The dry run's filesystem loses its mounts when the dry run is freed. */
    vx_resources_set_vfs(work->hosts->game->assets->resources, work->hosts->game->assets->mods.vfs);
    vx_block_types_set_renames(work->hosts->game->types, &next->types->renames);
    vx_new_blocks_take(work->hosts->replication, next->types, name);
    vx_locales_replace(&work->hosts->game->assets->locales, name, &next->locales);
    vx_new_terrains_take(&work->change->terrains, work->hosts->game->common);
    commit_items(vx_game_items(work->hosts->game), next->engine->items);
    commit_classes(work);
    vx_spawn_rules_replace(&work->hosts->game->common->spawn_rules, name, &next->spawn_rules);
    if (!work->script && !work->change->unloads)
        vx_guards_forget(work->hosts->game, vx_mods_find(&work->hosts->game->assets->mods, name));
}

static void finish(attempt *work) {
    commit_data(work);
    if (work->script)
        vx_scripts_reload(work->hosts->scripts, work->script);
    work->change->committed = true;
    order_scripts(work->hosts);
    vx_common_wake_actors(work->hosts->game->common);
    vx_spawning_review(work->hosts->game->common);
    if (vx_content_rescan(&work->hosts->game->assets->catalogue, work->change->name))
        vx_log_error("%s; reload it again", vx_error_message());
}

vx_err vx_mod_change_apply(const vx_mod_hosts *hosts, vx_mod_change *change) {
    attempt work = {.hosts = hosts, .level = vx_game_level(hosts->game), .change = change};
    exchange_files(&work);
    const vx_err err = try_change(&work);
    if (err)
        undo(&work);
    else
        finish(&work);
    vx_classes_free(&work.classes);
    vx_array_free(&work.added);
    vx_array_free(&work.old_models);
    return err;
}

/* ---- In a copy of the server ---- */

static vx_err apply_in_copy(void *user) {
    attempt *work = user;
    work->hosts->game->common->tape = NULL;
    VX_EACH (game, &work->hosts->game->common->games)
        (*game)->tape = NULL;
    VX_EACH (mod, &work->hosts->scripts->mods)
        if (mod->script)
            mod->script->sandbox.tape = NULL;
    VX_EACH (module, &work->hosts->modules->loaded)
        (*module)->before_callback = vx_trial_pass; /* a module can do anything */
    exchange_files(work);
    VX_TRY(try_change(work));
    commit_data(work);
    return work->script ? vx_scripts_commit(work->hosts->scripts, work->script) : VX_OK;
}

bool vx_mod_change_starts_script(const vx_mod_change *change) {
    const vx_mods *mods = &change->next.mods;
    return vx_mods_find(mods, change->name) && vx_mod_has_script(mods->vfs, change->name);
}

void vx_mod_change_begin_trial(const vx_mod_hosts *hosts, vx_mod_change *change) {
    attempt work = {.hosts = hosts, .level = vx_game_level(hosts->game), .change = change};
    change->trials++;
    if (!vx_tape_replays(hosts->game->tape)) /* the job's outcome is recorded */
        vx_trial_begin(&change->trial, vx_game_store(hosts->game),
                       (uint64_t)change->script->origin->budget_ms, apply_in_copy, &work);
}
