#include "server/admin/mods/dry_run.h"

#include "server/assets/catalogue.h"
#include "server/assets/mod_settings.h"
#include "server/assets/textures.h"
#include "server/game/arrival.h"
#include "server/game/spawning.h"
#include "server/scripts/runtime/loading.h"
#include "server/scripts/scripts.h"
#include "world/items/renames_file.h"
#include "world/level/class_file.h"
#include "world/sound/sound.h"

static bool chosen(const char *only, const char *mod) {
    return !only || strcmp(only, mod) == 0;
}

static vx_err load_blocks_and_terrain(vx_dry_run *run, const char *only) {
    const vx_mods *mods = &run->mods;
    if (only)
        vx_block_types_forget(run->types, only);
    VX_TRY(
        vx_block_types_load_mods(run->types, run->resources, mods->names, mods->all.count, only));
    VX_TRY(vx_recipe_build(mods->vfs, run->types, &run->terrain, mods->names, mods->all.count,
                           run->seed, &run->recipe));
    return vx_generator_create(vx_writer_bytes(&run->recipe), &run->generator);
}

static vx_err load_the_rest(vx_dry_run *run, const char *only) {
    const vx_mods *mods = &run->mods;
    vx_level *level = run->engine->level;
    VX_TRY(vx_textures_check(mods, only, level));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            VX_TRY(vx_sounds_load(level, mod->name));
    VX_TRY(vx_locales_load(&run->locales, mods, only));
    VX_TRY(vx_sounds_check_blocks(level, only));
    VX_TRY(vx_outline_apply(&run->modules, mods, level));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            VX_TRY(vx_classes_load(level, mod->name));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            vx_mod_warn_of_idle_scripts(mods->vfs, mod->name);
    if (chosen(only, VX_BASE_MOD))
        VX_TRY(vx_arrival_check_player_class(level->factory));
    return vx_spawning_read(mods, only, level->factory, run->generator, &run->spawn_rules);
}

vx_err vx_dry_run_load(vx_dry_run *run, const char *only) {
    run->resources = vx_resources_create(run->mods.vfs);
    VX_TRY(load_blocks_and_terrain(run, only));
    run->world = vx_world_create(run->types);
    run->engine = vx_engine_create(
        &(vx_engine_def){.world = run->world, .resources = run->resources, .max_actors = 1});
    VX_TRY(vx_mods_load_items(&run->mods, run->types, run->engine->items));
    return only && !vx_mods_find(&run->mods, only) ? VX_OK : load_the_rest(run, only);
}

void vx_dry_run_free(vx_dry_run *run) {
    vx_locales_free(&run->locales);
    vx_spawn_rules_free(&run->spawn_rules);
    vx_engine_destroy(run->engine);
    vx_outline_free(&run->modules);
    if (run->world)
        vx_world_destroy(run->world);
    vx_generator_destroy(run->generator);
    vx_writer_free(&run->recipe);
    vx_resources_destroy(run->resources);
    vx_block_types_destroy(run->types);
    vx_mods_free(&run->mods);
}

static vx_err check(vx_dry_run *run, const vx_dirs *dirs, const vx_config *config) {
    VX_TRY(vx_id_parse(vx_config_string(config, "world.terrain"), VX_BASE_MOD, &run->terrain));
    VX_TRY(vx_mods_check_settings(&run->mods.all, config));
    VX_TRY(vx_outline_read(&run->modules, config, dirs));
    VX_TRY(vx_dry_run_load(run, NULL));
    VX_EACH (mod, &run->mods.all) {
        VX_TRY(vx_content_check(run->mods.vfs, mod->name));
        if (!vx_mod_has_script(run->mods.vfs, mod->name))
            continue;
        vx_script *script;
        VX_TRY(vx_script_load(&(vx_script_def){.mod = mod->name,
                                               .version = mod->version,
                                               .resources = run->resources,
                                               .limits = vx_script_limits_bind(config),
                                               .mods = &run->mods,
                                               .config = config},
                              &script));
        vx_script_destroy(script);
    }
    return VX_OK;
}

vx_err vx_mods_check(vx_vfs *vfs, const vx_dirs *dirs, const vx_config *config) {
    vx_dry_run run = {0};
    VX_TRY(vx_mods_mount(vfs, dirs->mods, &run.mods));
    run.types = vx_block_types_create();
    vx_err err = check(&run, dirs, config);
    vx_dry_run_free(&run);
    return err;
}
