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

#include "server/game/environment.h"
#include "server/game/events.h"
#include "server/game/saving.h"
#include "world/field/emitters.h"
#include "world/sound/sound.h"
#include <sodium.h>

vx_game *vx_game_create(vx_common *common) {
    vx_game *game = VX_NEW(vx_game);
    *game = (vx_game){.common = common,
                      .settings = common->settings,
                      .tape = common->tape,
                      .now = common->now,
                      .pool = common->pool,
                      .team = common->team,
                      .stats = common->stats,
                      .assets = common->assets,
                      .accounts = common->accounts};
    return game;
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
    def.user = game->common;
    def.tends_journal = !game->tape;
    def.recipe = vx_writer_bytes(recipe);
    def.history_days = (uint32_t)*vx_config_int(game->settings->config, "storage.history_days");
    VX_TRY(vx_loader_create(&def, &game->loader));
    game->load_areas = (vx_load_areas){game->loader, game->world, .sphere = &game->sphere};
    return VX_OK;
}

static void raise_step(void *host) {
    vx_game *game = host;
    VX_NOTIFY(game->common, on_game_step, game);
    if (game->is_main)
        vx_events_tell(game, (vx_event){VX_ON_STEP, .number = VX_STEP_MS / 1000.0});
}

static void time_stage(void *host, vx_stage finished) {
    const vx_game *game = host;
    vx_timing_lap_stage(&game->stats->timing, finished);
}

static void start_engine(vx_game *game) {
    const vx_save_settings *settings = vx_save_settings_of(game->save);
    vx_engine_def def = {.definitions = &game->common->definitions,
                         .world = game->world,
                         .resources = game->assets->resources,
                         .team = game->team,
                         .max_actors =
                             (size_t)*vx_config_int(game->settings->config, "world.max_actors"),
                         .host = game,
                         .run_scripts = raise_step,
                         .after_stage = time_stage};
    /* Hashed, because clients see what comes of it and must not learn the world's seed. */
    const uint64_t secret[] = {settings->seed, game->common->tick};
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const uint8_t *)secret, sizeof secret);
    memcpy(&def.seed, digest, sizeof def.seed);
    game->engine = vx_engine_create(&def);
    vx_game_level(game)->tick = game->common->tick;
    vx_game_level(game)->host = game;
}

static bool is_taken(const vx_common *common, uint32_t slot) {
    VX_EACH (game, &common->games)
        if ((*game)->slot == slot)
            return true;
    return false;
}

vx_err vx_game_load(vx_game *game, const vx_world_record *record) {
    vx_common *common = game->common;
    game->record = record;
    game->types = common->types;
    VX_TRY(vx_save_open_world(common->save, record->number, record->seed, &record->terrain,
                              &game->save));
    VX_TRY(vx_areas_load(&game->areas, vx_game_store(game)));
    VX_TRY(start_terrain(game));
    start_engine(game);
    VX_TRY(vx_game_load_environment(game));
    vx_block_upkeep_start(game);
    game->actor_store = vx_actor_store_create(vx_game_level(game), game->loader);
    while (is_taken(common, game->slot))
        game->slot++;
    vx_array_push(&common->games, game);
    return VX_OK;
}

vx_err vx_game_load_assets(vx_game *game) {
    const vx_assets *assets = game->assets;
    VX_TRY(vx_mods_load_items(&assets->mods, game->types, vx_game_items(game)));
    VX_TRY(vx_textures_check(&assets->mods, NULL, vx_game_level(game)));
    VX_EACH (mod, &assets->mods.all)
        VX_TRY(vx_sounds_load(vx_game_level(game), mod->name));
    return vx_sounds_check_blocks(vx_game_level(game), NULL);
}

vx_err vx_game_load_classes(vx_game *game) {
    const vx_mods *mods = &game->assets->mods;
    VX_TRY(vx_dropped_add_class(game->engine->factory));
    VX_EACH (mod, &mods->all)
        VX_TRY(vx_classes_load(vx_game_level(game), mod->name));
    VX_TRY(vx_spawning_read(mods, NULL, game->engine->factory, game->generator,
                            &game->common->spawn_rules));
    VX_TRY(vx_arrival_check_player_class(game->engine->factory));
    vx_game_items(game)->spill = vx_spill_actor;
    return vx_mod_data_read(vx_game_store(game), 0, &game->common->mod_data);
}

void vx_game_start(vx_game *game) {
    vx_engine_start(game->engine);
    vx_events_watch_level(game);
    vx_combat_watch_level(game);
    game->has_started = true;
    VX_NOTIFY(game->common, on_game_open, game);
}

void vx_game_destroy(vx_game *game) {
    if (!game)
        return;
    vx_array_remove_value(&game->common->games, game);
    vx_actor_store_destroy(game->actor_store);
    game->actor_store = NULL;
    VX_EACH (avatar, &game->players) {
        vx_windows_close_all(&(*avatar)->belongings);
        vx_belongings_free(&(*avatar)->belongings);
    }
    vx_block_upkeep_stop(game);
    vx_engine_destroy(game->engine);
    vx_array_free(&game->players);
    vx_areas_free(&game->areas);
    vx_rewind_free(&game->rewind);
    vx_load_areas_free(&game->load_areas);
    vx_sphere_free(&game->sphere);
    if (game->loader) {
        game->stats->unloaded_worlds.generated += vx_loader_stats_of(game->loader).generated;
        game->stats->unloaded_worlds.read += vx_loader_stats_of(game->loader).read;
        vx_loader_destroy(game->loader);
    }
    if (game->world) {
        vx_fields_destroy(game->world->fields);
        vx_world_destroy(game->world);
    }
    vx_spawner_free(&game->spawner);
    vx_generator_destroy(game->generator);
    if (game->save)
        vx_save_close_world(game->save);
    vx_array_free(&game->nearby);
    vx_audience_free(&game->audience);
    vx_writer_free(&game->scratch);
    free(game);
}
