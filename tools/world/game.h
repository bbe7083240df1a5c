/* The game's data and the mods, as the server would load them for a world. No script is run. */
#pragma once

#include "reading.h"
#include "server/assets/mods.h"
#include "world/storage/source.h"

typedef struct vx_tool_game {
    vx_dirs dirs;
    vx_vfs *vfs;
    vx_resources *resources;
    vx_mods mods;
    vx_source *source; /* regions without a recipe get the one that these mods make */
} vx_tool_game;

/* Defines the world's block types. Close it before the world, after a failure too. */
vx_err vx_tool_game_open(const vx_tool *tool, const vx_opened *world, vx_tool_game *game);
/* Likewise, with the arguments of vx_dirs_resolve() in place of the options. */
vx_err vx_tool_game_open_in(const char *user, const char *data, const char *mods,
                            const vx_opened *world, vx_tool_game *game);
/* Makes the source that of the world that is chosen now. */
vx_err vx_tool_game_follow(vx_tool_game *game, const vx_opened *world);
void vx_tool_game_close(vx_tool_game *game);
