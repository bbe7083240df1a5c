#include "server/admin/mods/dry_run.h"

#include "server/assets/catalogue.h"
#include "server/assets/textures.h"
#include "server/game/arrival.h"
#include "server/game/spawning.h"
#include "server/scripts/scripts.h"
#include "world/blocks/voxels_file.h"
#include "world/level/class_file.h"
#include "world/sound/sound.h"

static bool chosen(const char *only, const char *mod) {
    return !only || strcmp(only, mod) == 0;
}

static vx_err load_blocks_and_terrain(vx_dry_run *play, const char *only) {
    const vx_mods *mods = &play->mods;
    if (only)
        vx_block_types_forget(play->types, only);
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            VX_TRY(vx_context(vx_block_types_load(play->types, play->resources, mod->name),
                              "mod %s", mod->name));
    VX_TRY(vx_recipe_build(mods->vfs, play->types, &play->terrain, mods->names, mods->all.count,
                           play->seed, &play->recipe));
    return vx_generator_create(vx_writer_bytes(&play->recipe), &play->generator);
}

static vx_err load_the_rest(vx_dry_run *play, const char *only) {
    const vx_mods *mods = &play->mods;
    vx_level *level = play->engine->level;
    VX_TRY(vx_textures_check(mods, only, play->types, play->resources));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            VX_TRY(vx_sounds_load(level, mod->name));
    VX_TRY(vx_sounds_check_blocks(level, only));
    VX_TRY(vx_outline_apply(&play->modules, mods, level));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            VX_TRY(vx_classes_load(level, mod->name));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            vx_mod_warn_of_idle_scripts(mods->vfs, mod->name);
    if (chosen(only, VX_BASE_MOD))
        VX_TRY(vx_arrival_check_player_class(level->factory));
    return vx_spawning_read(mods, only, level->factory, play->generator, &play->spawn_rules);
}

vx_err vx_dry_run_load(vx_dry_run *play, const char *only) {
    play->resources = vx_resources_create(play->mods.vfs);
    VX_TRY(load_blocks_and_terrain(play, only));
    play->world = vx_world_create(play->types);
    VX_TRY(vx_engine_create(
        &(vx_engine_def){.world = play->world, .resources = play->resources, .max_actors = 1},
        &play->engine));
    return only && !vx_mods_find(&play->mods, only) ? VX_OK : load_the_rest(play, only);
}

void vx_dry_run_free(vx_dry_run *play) {
    vx_spawn_rules_free(&play->spawn_rules);
    vx_engine_destroy(play->engine);
    vx_outline_free(&play->modules);
    if (play->world)
        vx_world_destroy(play->world);
    vx_generator_destroy(play->generator);
    vx_writer_free(&play->recipe);
    vx_resources_destroy(play->resources);
    vx_block_types_destroy(play->types);
    vx_mods_free(&play->mods);
}

static vx_err check(vx_dry_run *play, const vx_dirs *dirs, const vx_config *config) {
    VX_TRY(vx_id_parse(vx_config_string(config, "world.terrain"), VX_BASE_MOD, &play->terrain));
    VX_TRY(vx_outline_read(&play->modules, config, dirs));
    VX_TRY(vx_dry_run_load(play, NULL));
    VX_EACH (mod, &play->mods.all) {
        VX_TRY(vx_content_check(play->mods.vfs, mod->name));
        if (!vx_mod_has_script(play->mods.vfs, mod->name))
            continue;
        vx_script *script;
        VX_TRY(vx_script_load(&(vx_script_def){.mod = mod->name,
                                               .version = mod->version,
                                               .resources = play->resources,
                                               .limits = vx_script_limits_bind(config)},
                              &script));
        vx_script_destroy(script);
    }
    return VX_OK;
}

vx_err vx_mods_check(vx_vfs *vfs, const vx_dirs *dirs, const vx_config *config) {
    vx_dry_run play = {0};
    VX_TRY(vx_mods_mount(vfs, dirs->mods, &play.mods));
    play.types = vx_block_types_create();
    vx_err err = check(&play, dirs, config);
    vx_dry_run_free(&play);
    return err;
}
