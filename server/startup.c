#include "server/startup.h"

#include <sodium.h>

#include "core/file.h"
#include "core/log.h"
#include "server/accounts/authors.h"
#include "server/accounts/server_key.h"
#include "server/admin/recording.h"
#include "server/assets/textures.h"
#include "server/game/arrival.h"
#include "server/sessions/intake.h"
#include "server/state.h"
#include "world/field/emitters.h"
#include "world/level/class_file.h"
#include "world/sound/sound.h"
#include "world/storage/folder.h"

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

static vx_err open_save(vx_server *server) {
    const vx_config *config = server->def.config;
    vx_save_def def = vx_save_def_default();
    VX_TRY(vx_id_parse(vx_config_string(config, "world.terrain"), "base", &def.terrain));
    def.seed = vx_tape_observe(server->def.tape, VX_VALUE_SEED,
                               vx_seed_of(vx_config_string(config, "world.seed")));
    def.types = server->types = vx_block_types_create();
    def.store.max_queued_bytes = (size_t)*vx_config_int(config, "storage.max_queued_mib") << 20;
    def.store.threadless = server->def.threadless_storage;
    def.store.scrubs = true;
    def.store.disk = server->def.disk;
    char *directory = vx_format("%s/world", server->def.dirs->user);
    def.store.directory = directory;
    vx_err err = vx_save_open(&def, &server->save);
    if (!err) {
        warn_of_ignored_settings(config, &def, vx_save_settings_of(server->save));
        warn_of_pending_review(directory);
        vx_saving_start_clock(server->save);
    }
    free(directory);
    return err;
}

/* A recording holds no key, so a replay makes one. */
static vx_err load_key(vx_server *server) {
    const char *user_dir = server->def.dirs->user;
    return vx_save_is_new(server->save) || vx_tape_replays(server->def.tape)
               ? vx_server_key_load_or_create(user_dir, &server->keys)
               : vx_server_key_load(user_dir, &server->keys);
}

static vx_err start_terrain(vx_server *server) {
    vx_save_settings *settings = vx_save_settings_of(server->save);
    vx_writer *recipe = vx_server_scratch(server);
    VX_TRY(vx_recipe_build(server->def.vfs, server->types, &settings->terrain, server->mods.names,
                           server->mods.all.count, settings->seed, recipe));
    VX_TRY(vx_generator_create(vx_writer_bytes(recipe), &server->generator));
    if (!settings->has_spawn) {
        settings->spawn = vx_generator_spawn(server->generator, 0);
        settings->has_spawn = true;
    }
    server->world = vx_world_create(server->types);
    vx_fields_create(server->world);

    vx_loader_def def = vx_loader_def_default();
    def.save = server->save;
    def.world = server->world;
    def.pool = server->def.pool;
    def.is_store_full = vx_saving_is_full;
    def.user = server;
    def.purges_journal = !server->def.tape;
    def.recipe = vx_writer_bytes(recipe);
    def.history_days = (uint32_t)*vx_config_int(server->def.config, "storage.history_days");
    return vx_loader_create(&def, &server->loader);
}

static vx_err start_engine(vx_server *server, vx_engine_def def) {
    def.world = server->world;
    def.max_actors = (size_t)*vx_config_int(server->def.config, "world.max_actors");
    const vx_save_settings *settings = vx_save_settings_of(server->save);
    def.resources = server->resources;
    /* Hashed, because clients see what comes of it and must not learn the world's seed. */
    const uint64_t secret[] = {settings->seed, settings->tick};
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const uint8_t *)secret, sizeof secret);
    memcpy(&def.seed, digest, sizeof def.seed);
    VX_TRY(vx_engine_create(&def, &server->engine));
    vx_server_level(server)->tick = settings->tick;
    vx_server_level(server)->next_id = settings->next_actor_id;
    for (size_t i = 0; i < server->mods.all.count; i++)
        VX_TRY(vx_sounds_load(vx_server_level(server), server->mods.names[i]));
    VX_TRY(vx_sounds_check_blocks(vx_server_level(server), NULL));
    VX_TRY(vx_modules_start(server));
    for (size_t i = 0; i < server->mods.all.count; i++)
        VX_TRY(vx_classes_load(vx_server_level(server), server->mods.names[i]));
    VX_TRY(vx_spawning_read(&server->mods, NULL, &server->engine->factory, server->generator,
                            &server->spawner.rules));
    VX_TRY(vx_arrival_check_player_class(&server->engine->factory));
    server->keeper = vx_keeper_create(vx_server_level(server), server->loader);
    VX_TRY(vx_mod_data_read(vx_save_store(server->save), 0, &server->mod_data));
    VX_TRY(vx_scripts_start(server));
    vx_spawning_review(server);
    vx_engine_start(server->engine);
    return VX_OK;
}

vx_err vx_server_build(vx_server *server, vx_engine_def engine) {
    const vx_server_def *def = &server->def;
    if (sodium_init() < 0)
        return vx_fail(VX_ERR_IO, "libsodium cannot start");
    server->settings = vx_settings_bind(def->config);
    VX_TRY(vx_context(vx_vector_path_force(vx_config_string(def->config, "world.vector_path")),
                      "world.vector_path"));
    server->resources = vx_resources_create(def->vfs);
    VX_TRY(vx_recording_prepare(server));
    VX_TRY(vx_mods_mount(def->vfs, def->dirs->mods, &server->mods));
    VX_TRY(open_save(server));
    VX_TRY(vx_recording_begin(server));
    VX_TRY(load_key(server));
    VX_TRY(vx_roles_load(server));
    VX_TRY(vx_lists_load(server));
    VX_TRY(vx_areas_load(server));
    VX_TRY(vx_authors_count_rollbacks(vx_save_store(server->save), &server->rollbacks));
    VX_TRY(vx_mods_load_blocks(&server->mods, server->types, server->resources));
    VX_TRY(vx_textures_check(&server->mods, NULL, server->types, server->resources));
    VX_TRY(start_terrain(server));
    VX_TRY(start_engine(server, engine));
    for (size_t i = 0; i < server->mods.all.count; i++)
        VX_TRY(vx_content_rescan(server, server->mods.names[i]));
    server->clients.by_peer = vx_alloc(def->transport->peer_slots, sizeof(vx_connection *));
    def->transport->expect = vx_intake_expect;
    def->transport->host = server;
    return VX_OK;
}

vx_err vx_server_take_down(vx_server *server, bool save) {
    server->def.transport->expect = NULL;
    VX_EACH (client, &server->clients.all)
        vx_command_queue_clear(&(*client)->commands);
    vx_fills_free(server);
    vx_editor_free(&server->editor);
    vx_modules_free(server);
    vx_keeper_destroy(server->keeper);
    vx_engine_destroy(server->engine);
    vx_clients_free(&server->clients);
    vx_catalogue_free(server);
    vx_mod_data_free(&server->mod_data);
    vx_roles_free(&server->roles);
    vx_lists_free(&server->lists);
    vx_areas_free(&server->areas);
    vx_array_free(&server->added_commands);
    vx_rewind_free(&server->rewind);
    vx_replication_free(&server->replication);
    if (server->loader)
        vx_loader_destroy(server->loader);
    if (server->world) {
        vx_fields_destroy(server->world->fields);
        vx_world_destroy(server->world);
    }
    vx_spawner_free(&server->spawner);
    vx_generator_destroy(server->generator);
    vx_err err = VX_OK;
    if (save)
        err = vx_save_close(server->save);
    else if (server->save)
        vx_save_abandon(server->save);
    if (server->types)
        vx_block_types_destroy(server->types);
    vx_mods_free(&server->mods);
    if (server->resources)
        vx_resources_destroy(server->resources);
    vx_recording_end(server, save);
    sodium_memzero(&server->keys, sizeof server->keys);
    vx_array_free(&server->refusals);
    vx_array_free(&server->nearby);
    vx_writer_free(&server->scratch);
    free(server);
    return err;
}
