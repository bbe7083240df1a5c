#include "game.h"

#include "support/test.h"
#include "world/blocks/voxels_file.h"
#include "world/terrain/generator.h"

void game_init(test_game *game) {
    test_log_start();
    *game = (test_game){.save_def = vx_save_def_default(),
                        .loader_def = vx_loader_def_default(),
                        .unix_ms = 1700000000000};
    game->save_def.seed = 1;
    game->save_def.terrain = (vx_id){"base:flat"};
    game->save_def.store.directory = test_scratch_dir();
    game->save_def.store.disk = test_disk_hooks(&game->disk);
    game->loader_def.grace_steps = 5;
    game->loader_def.checkpoint_steps = 20;
}

static void load_mods(test_game *game, vx_writer *recipe) {
    static char data[] = VX_SOURCE_DIR "/config";
    static const char *const mods[] = {"base"};
    vx_vfs *vfs;
    assert_ok(vx_vfs_create(&(vx_dirs){.data = data}, &vfs));
    vx_resources *resources = vx_resources_create(vfs);
    assert_ok(vx_block_types_load(game->types, resources, "base"));
    for (size_t i = 0; i < VX_COUNT(game->extra_types) && game->extra_types[i]; i++) {
        vx_id id;
        uint16_t number;
        assert_ok(vx_id_parse(game->extra_types[i], NULL, &id));
        vx_block_type type = vx_block_type_default(&id);
        assert_ok(vx_block_types_define(game->types, &type, &number));
    }
    const vx_save_settings *settings = vx_save_settings_of(game->save);
    assert_ok(vx_recipe_build(vfs, game->types, &settings->terrain, mods, 1,
                              settings->seed + game->recipe_salt, recipe));
    vx_resources_destroy(resources);
    vx_vfs_release(vfs);
}

void game_start(test_game *game) {
    game->types = game->save_def.types = vx_block_types_create();
    game->save_def.store.threadless = game->threads == 0;
    assert_ok(vx_save_open(&game->save_def, &game->root));
    assert_ok(vx_save_open_world(game->root, game->world_number, game->save_def.seed,
                                 &game->save_def.terrain, &game->save));
    assert_ok(vx_pool_create(game->threads, &game->pool));
    load_mods(game, &game->recipe);
    game->world = vx_world_create(game->types);
    vx_fields_create(game->world);
    game->loader_def.save = game->save;
    game->loader_def.world = game->world;
    game->loader_def.pool = game->pool;
    game->loader_def.recipe = vx_writer_bytes(&game->recipe);
    assert_ok(vx_loader_create(&game->loader_def, &game->loader));
    vx_loader_watch(game->loader, game->watcher);
}

static void free_world(test_game *game) {
    vx_writer_free(&game->recipe);
    vx_pool_destroy(game->pool);
    vx_fields_destroy(game->world->fields);
    vx_world_destroy(game->world);
    vx_block_types_destroy(game->types);
}

void game_stop(test_game *game) {
    game_step(game);
    for (size_t left = SIZE_MAX; !vx_loader_flush_some(game->loader, &left);) {
    }
    vx_loader_destroy(game->loader);
    vx_save_close_world(game->save);
    assert_ok(vx_save_close(game->root));
    free_world(game);
}

void game_switch(test_game *game, uint32_t world_number) {
    game_stop(game);
    game->world_number = world_number;
    game_start(game);
}

void game_crash(test_game *game) {
    vx_loader_destroy(game->loader);
    vx_save_close_world(game->save);
    vx_save_abandon(game->root);
    free_world(game);
}

vx_store_status game_step(test_game *game) {
    vx_world *world = game->world;
    game->unix_ms += VX_STEP_MS;
    vx_fields_apply(world->fields, world->changes.items, world->changes.count);
    vx_pool_poll(game->pool);
    vx_loader_step(game->loader, ++vx_save_settings_of(game->root)->tick, game->unix_ms);
    world->changes.count = 0;
    vx_save_commit(game->save);
    return vx_store_poll(vx_save_store(game->save));
}

void game_steps(test_game *game, int count) {
    for (int i = 0; i < count; i++)
        game_step(game);
}

vx_block game_get(test_game *game, vx_ivec3 at) {
    vx_block block = VX_AIR;
    vx_loader_hold(game->loader, vx_chunk_of_block(at), 0);
    assert_ok(vx_loader_wait(game->loader));
    assert_true(vx_world_block(game->world, at, &block));
    vx_loader_release(game->loader, vx_chunk_of_block(at));
    return block;
}

void game_set(test_game *game, vx_ivec3 at, vx_block block) {
    game_get(game, at);
    assert_ok(vx_world_set_block(game->world, at, block, 7));
}

vx_block game_block(const test_game *game, const char *id) {
    uint16_t number = 0;
    assert_ok(vx_block_types_find(game->types, id, &number));
    return number;
}
