#include "server/game/lifecycle.h"

#include "server/assets/textures.h"
#include "server/game/arrival.h"
#include "server/game/block_upkeep.h"
#include "server/game/combat.h"
#include "server/game/drops.h"
#include "server/game/spawning.h"
#include "server/game/windows.h"
#include "world/items/dropped.h"
#include "world/level/class_file.h"
#include "world/storage/folder.h"

#include "core/log.h"
#include "server/game/events.h"
#include "server/game/offline.h"
#include "server/game/saving.h"
#include "world/field/emitters.h"
#include "world/sound/sound.h"
#include <sodium.h>

static void warn_of_ignored_settings(const vx_config *config, const vx_save_def *wanted,
                                     const vx_save_settings *world) {
    if (vx_config_string(config, "world.seed")[0] && wanted->seed != world->seed)
        vx_log_warning("world.seed is ignored: this world exists, and keeps its own seed");
    if (strcmp(wanted->terrain.text, world->terrain.text) != 0)
        vx_log_info("this world keeps its terrain, %s; world.terrain is for new worlds",
                    world->terrain.text);
}

static void warn_of_pending_review(const char *directory) {
    char *path = vx_format("%s/" VX_REVIEW_FILE, directory);
    if (vx_file_exists(path))
        vx_log_warning(VX_REVIEW_ADVICE, path);
    free(path);
}

vx_err vx_game_open(vx_game *game, const vx_game_storage *storage) {
    const vx_config *config = game->settings->config;
    vx_save_def def = vx_save_def_default();
    VX_TRY(vx_id_parse(vx_config_string(config, "world.terrain"), "base", &def.terrain));
    def.seed = vx_tape_observe(game->tape, VX_VALUE_SEED,
                               vx_seed_of(vx_config_string(config, "world.seed")));
    def.types = game->types = vx_block_types_create();
    def.store.max_queued_bytes = (size_t)*vx_config_int(config, "storage.max_queued_mib") << 20;
    def.store.threadless = storage->threadless;
    def.store.scrubs = true;
    def.store.disk = storage->disk;
    def.store.directory = storage->directory;
    VX_TRY(vx_save_open(&def, &game->save));
    warn_of_ignored_settings(config, &def, vx_save_settings_of(game->save));
    warn_of_pending_review(storage->directory);
    vx_saving_start_clock(game->save);
    return VX_OK;
}

static vx_err start_terrain(vx_game *game) {
    const vx_mods *mods = &game->assets->mods;
    vx_save_settings *settings = vx_save_settings_of(game->save);
    vx_writer *recipe = vx_game_scratch(game);
    VX_TRY(vx_recipe_build(game->assets->vfs, game->types, &settings->terrain, mods->names,
                           mods->all.count, settings->seed, recipe));
    VX_TRY(vx_generator_create(vx_writer_bytes(recipe), &game->generator));
    if (!settings->has_spawn) {
        settings->spawn = vx_generator_spawn(game->generator, 0);
        settings->has_spawn = true;
    }
    game->world = vx_world_create(game->types);
    vx_fields_create(game->world);
    game->concealment = vx_concealment_create(game->world, game->settings->conceal);
    vx_loader_def def = vx_loader_def_default();
    def.save = game->save;
    def.world = game->world;
    def.pool = game->pool;
    def.concealment = game->concealment;
    def.is_store_full = vx_saving_is_full;
    def.user = game;
    def.purges_journal = !game->tape;
    def.recipe = vx_writer_bytes(recipe);
    def.history_days = (uint32_t)*vx_config_int(game->settings->config, "storage.history_days");
    VX_TRY(vx_loader_create(&def, &game->loader));
    game->load_areas = (vx_load_areas){game->loader, game->world, .sphere = &game->sphere};
    return VX_OK;
}

static void raise_step(void *game) {
    vx_events_tell(game, (vx_event){VX_ON_STEP, .number = VX_STEP_MS / 1000.0});
}

static void time_stage(void *host, vx_stage finished) {
    const vx_game *game = host;
    vx_timing_lap_stage(&game->stats->timing, finished);
}

static vx_err start_engine(vx_game *game) {
    const vx_save_settings *settings = vx_save_settings_of(game->save);
    vx_engine_def def = {.world = game->world,
                         .resources = game->assets->resources,
                         .team = game->team,
                         .max_actors =
                             (size_t)*vx_config_int(game->settings->config, "world.max_actors"),
                         .host = game,
                         .run_scripts = raise_step,
                         .after_stage = time_stage};
    /* Hashed, because clients see what comes of it and must not learn the world's seed. */
    const uint64_t secret[] = {settings->seed, settings->tick};
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const uint8_t *)secret, sizeof secret);
    memcpy(&def.seed, digest, sizeof def.seed);
    VX_TRY(vx_engine_create(&def, &game->engine));
    vx_game_level(game)->tick = settings->tick;
    vx_game_level(game)->next_id = settings->next_actor_id;
    return VX_OK;
}

vx_err vx_game_load_world(vx_game *game) {
    const vx_assets *assets = game->assets;
    VX_TRY(vx_areas_load(&game->areas, vx_game_store(game)));
    VX_TRY(vx_mods_load_blocks(&assets->mods, game->types, assets->resources));
    VX_TRY(start_terrain(game));
    VX_TRY(start_engine(game));
    vx_block_upkeep_start(game);
    VX_TRY(vx_mods_load_items(&assets->mods, game->types, vx_game_items(game)));
    VX_TRY(vx_textures_check(&assets->mods, NULL, vx_game_level(game)));
    VX_EACH (mod, &assets->mods.all)
        VX_TRY(vx_sounds_load(vx_game_level(game), mod->name));
    return vx_sounds_check_blocks(vx_game_level(game), NULL);
}

vx_err vx_game_load_classes(vx_game *game) {
    const vx_mods *mods = &game->assets->mods;
    VX_TRY(vx_dropped_add_class(&game->engine->factory));
    VX_EACH (mod, &mods->all)
        VX_TRY(vx_classes_load(vx_game_level(game), mod->name));
    VX_TRY(vx_spawning_read(mods, NULL, &game->engine->factory, game->generator,
                            &game->spawner.rules));
    VX_TRY(vx_arrival_check_player_class(&game->engine->factory));
    game->actor_store = vx_actor_store_create(vx_game_level(game), game->loader);
    vx_game_level(game)->host = game;
    vx_game_items(game)->spill = vx_spill_actor;
    return vx_mod_data_read(vx_game_store(game), 0, &game->mod_data);
}

void vx_game_start(vx_game *game) {
    vx_spawning_review(game);
    vx_engine_start(game->engine);
    vx_events_watch_level(game);
    vx_combat_watch_level(game);
}

vx_err vx_game_close(vx_game *game, bool save) {
    vx_actor_store_destroy(game->actor_store);
    game->actor_store = NULL;
    VX_EACH (avatar, &game->avatars.all) {
        vx_windows_close_all(&(*avatar)->belongings);
        vx_belongings_free(&(*avatar)->belongings);
    }
    vx_block_upkeep_stop(game);
    vx_engine_destroy(game->engine);
    vx_avatars_free(&game->avatars);
    vx_offline_free(&game->offline);
    vx_mod_data_free(&game->mod_data);
    vx_areas_free(&game->areas);
    vx_rewind_free(&game->rewind);
    vx_load_areas_free(&game->load_areas);
    vx_sphere_free(&game->sphere);
    if (game->loader)
        vx_loader_destroy(game->loader);
    if (game->world) {
        vx_fields_destroy(game->world->fields);
        vx_world_destroy(game->world);
    }
    vx_spawner_free(&game->spawner);
    vx_generator_destroy(game->generator);
    vx_err err = VX_OK;
    if (save)
        err = vx_save_close(game->save);
    else if (game->save)
        vx_save_abandon(game->save);
    if (game->types)
        vx_block_types_destroy(game->types);
    vx_array_free(&game->subscribers);
    vx_array_free(&game->nearby);
    vx_audience_free(&game->audience);
    vx_writer_free(&game->scratch);
    return err;
}
