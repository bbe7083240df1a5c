#include "server/mods/rehearsal.h"

#include "server/clients/arrival.h"
#include "server/content/textures.h"
#include "server/scripts/scripts.h"
#include "server/spawning.h"
#include "world/blocks/voxels_file.h"
#include "world/level/class_file.h"
#include "world/sound/sound.h"

static bool chosen(const char *only, const char *mod) {
    return !only || strcmp(only, mod) == 0;
}

static vx_err load_blocks_and_terrain(vx_rehearsal *play, const char *only) {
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

static vx_err load_the_rest(vx_rehearsal *play, const char *only) {
    const vx_mods *mods = &play->mods;
    vx_level *level = play->engine->level;
    VX_TRY(vx_textures_check(mods, only, play->types, play->resources));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name))
            VX_TRY(vx_sounds_load(level, mod->name));
    VX_TRY(vx_sounds_check_blocks(level, only));
    VX_EACH (mod, &mods->all)
        if (chosen(only, mod->name) && !(play->with_modules && mod->path))
            VX_TRY(vx_classes_load(level, mod->name));
    if (chosen(only, VX_BASE_MOD))
        VX_TRY(vx_arrival_check_player_class(level->factory));
    return vx_spawning_read(mods, only, play->with_modules ? NULL : level->factory, play->generator,
                            &play->spawn_rules);
}

vx_err vx_rehearse(vx_rehearsal *play, const char *only) {
    play->resources = vx_resources_create(play->mods.vfs, NULL);
    VX_TRY(load_blocks_and_terrain(play, only));
    play->world = vx_world_create(play->types);
    VX_TRY(vx_engine_create(
        &(vx_engine_def){.world = play->world, .resources = play->resources, .max_actors = 1},
        &play->engine));
    return only && !vx_mods_find(&play->mods, only) ? VX_OK : load_the_rest(play, only);
}

void vx_rehearsal_free(vx_rehearsal *play) {
    vx_spawn_rules_free(&play->spawn_rules);
    vx_engine_destroy(play->engine);
    if (play->world)
        vx_world_destroy(play->world);
    vx_generator_release(play->generator);
    vx_writer_free(&play->recipe);
    vx_resources_destroy(play->resources);
    vx_block_types_destroy(play->types);
    vx_mods_free(&play->mods);
}

static vx_err check(vx_rehearsal *play, const vx_config *config) {
    VX_TRY(vx_id_parse(vx_config_string(config, "world.terrain"), VX_BASE_MOD, &play->terrain));
    play->with_modules = vx_config_string(config, "modules.load")[0] != '\0';
    VX_TRY(vx_rehearse(play, NULL));
    VX_EACH (mod, &play->mods.all) {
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

vx_err vx_mods_check(vx_vfs *vfs, const char *mods_dir, const vx_config *config) {
    vx_rehearsal play = {0};
    VX_TRY(vx_mods_mount(vfs, mods_dir, &play.mods));
    play.types = vx_block_types_create();
    vx_err err = check(&play, config);
    vx_rehearsal_free(&play);
    return err;
}
