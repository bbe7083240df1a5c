#include "server/scripts/runtime/current.h"

#include "core/text.h"

vx_script_world vx_script_world_of(const vx_scripts *scripts, vx_game *game) {
    return (vx_script_world){game->record->name, game == scripts->unloading ? NULL : game};
}

vx_script_world vx_script_world_named(const vx_scripts *scripts, const char *name) {
    /* While a reset world is emptied, its own callbacks must not reach its successor. */
    const vx_script_world current = vx_current_world(scripts);
    if (strcmp(name, current.name) == 0)
        return (vx_script_world){name, current.game};
    if (strcmp(name, VX_MAIN_WORLD) == 0)
        return (vx_script_world){name, scripts->worlds->main};
    /* Also one that is being made, since its actors may be at work already. */
    const vx_world_entry *entry = vx_map_get(&scripts->worlds->by_name, vx_key_string(name));
    return (vx_script_world){name, entry && entry->game != scripts->unloading ? entry->game : NULL};
}

vx_world_name vx_world_name_of(vx_script_world world) {
    vx_world_name name = {0};
    vx_text_copy(name.text, sizeof name.text, world.name);
    return name;
}

vx_world_scope vx_world_scope_resume(vx_scripts *scripts, vx_script_world world) {
    const vx_world_scope scope = {scripts, scripts->current, world.game};
    scripts->current = world;
    if (world.game)
        vx_level_lock(vx_game_level(world.game));
    return scope;
}

void vx_scripts_lock_world(vx_scripts *scripts, vx_game *game) {
    if (vx_game_level(game)->locks || !scripts->entered)
        return;
    vx_level_lock(vx_game_level(game));
    vx_array_push(&scripts->locked, game);
}

void vx_scripts_unlock_worlds(vx_scripts *scripts) {
    while (scripts->locked.count)
        vx_level_unlock(vx_game_level(scripts->locked.items[--scripts->locked.count]));
}
