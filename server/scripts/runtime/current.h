/* The current world: the one that a mod means when it names none. Whoever calls a mod sets it. */
#pragma once

#include "server/scripts/runtime/roster.h"

/* These two are good until the step ends, and the second no longer than `name`. */
vx_script_world vx_script_world_of(const vx_scripts *scripts, vx_game *game);
vx_script_world vx_script_world_named(const vx_scripts *scripts, const char *name);
vx_world_name vx_world_name_of(vx_script_world world);

static inline vx_script_world vx_current_world(const vx_scripts *scripts) {
    return scripts->current.name ? scripts->current
                                 : (vx_script_world){VX_MAIN_WORLD, scripts->worlds->main};
}

typedef struct vx_world_scope {
    vx_scripts *scripts;
    vx_script_world outer;
    vx_game *locked;
} vx_world_scope;

/* These go around vx_script_enter() and vx_script_leave(), and nest. */
static inline vx_world_scope vx_world_scope_begin(vx_scripts *scripts, vx_game *game) {
    const vx_world_scope scope = {scripts, .outer = scripts->current};
    scripts->current =
        (vx_script_world){game->record->name, game == scripts->unloading ? NULL : game};
    return scope;
}

/* For a call that goes on with earlier work. It also locks the level, if there is one. */
vx_world_scope vx_world_scope_resume(vx_scripts *scripts, vx_script_world world);

static inline void vx_world_scope_end(const vx_world_scope *scope) {
    scope->scripts->current = scope->outer;
    if (scope->locked)
        vx_level_unlock(vx_game_level(scope->locked));
}

/* For a world that a running mod reaches into: locks its level until no mod runs any more, so that
 * spawns and removals wait there as they do in the mod's own. */
void vx_scripts_lock_world(vx_scripts *scripts, vx_game *game);
void vx_scripts_unlock_worlds(vx_scripts *scripts);
