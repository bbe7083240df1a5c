#include "game.h"

vx_err vx_tool_game_open(const vx_tool *tool, const vx_opened *world, vx_tool_game *game) {
    return vx_tool_game_open_in(tool->user_dir, vx_args_string(tool->args, "data-dir", NULL),
                                vx_args_string(tool->args, "mods-dir", NULL), world, game);
}

vx_err vx_tool_game_open_in(const char *user, const char *data, const char *mods,
                            const vx_opened *world, vx_tool_game *game) {
    *game = (vx_tool_game){0};
    VX_TRY(vx_dirs_resolve(user, data, mods, &game->dirs));
    VX_TRY(vx_vfs_create(&game->dirs, &game->vfs));
    game->resources = vx_resources_create(game->vfs);
    VX_TRY(vx_mods_mount(game->vfs, game->dirs.mods, &game->mods));
    VX_TRY(vx_mods_load_blocks(&game->mods, world->types, game->resources));
    return vx_tool_game_follow(game, world);
}

vx_err vx_tool_game_follow(vx_tool_game *game, const vx_opened *world) {
    if (game->source)
        vx_source_release(game->source);
    game->source = NULL;
    const vx_save_settings *settings = vx_save_settings_of(world->chosen);
    vx_writer recipe = {0};
    vx_err err = vx_recipe_build(game->vfs, world->types, &settings->terrain, game->mods.names,
                                 game->mods.all.count, settings->seed, &recipe);
    if (!err)
        err = vx_source_create(vx_save_store(world->chosen), vx_writer_bytes(&recipe),
                               world->types->all.count, &game->source);
    if (!err)
        vx_source_follow_renames(game->source, world->types);
    vx_writer_free(&recipe);
    return err;
}

void vx_tool_game_close(vx_tool_game *game) {
    if (game->source)
        vx_source_release(game->source);
    vx_mods_free(&game->mods);
    if (game->resources)
        vx_resources_destroy(game->resources);
    if (game->vfs)
        vx_vfs_release(game->vfs);
    vx_dirs_free(&game->dirs);
    *game = (vx_tool_game){0};
}
