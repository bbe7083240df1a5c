#include "server/scripts/world_events.h"

#include "server/scripts/events.h"
#include "server/scripts/runtime/part.h"

#define TELL_PARTS(scripts, function, argument)                     \
    VX_EACH (mod, &(scripts)->mods)                                 \
        for (size_t i = 0; mod->script && i < VX_SCRIPT_PARTS; i++) \
            if (vx_script_parts[i]->function)                       \
    vx_script_parts[i]->function(mod->script, argument)

static vx_scripts *scripts_of(vx_subscriber *self) {
    return VX_CONTAINER_OF(self, vx_scripts, subscriber);
}

static void raise_event(vx_scripts *scripts, vx_event_kind kind, vx_game *game) {
    vx_level_lock(vx_game_level(game));
    (void)vx_scripts_offer_event(scripts, &(vx_event){kind, .game = game}); /* it has no veto */
    vx_level_unlock(vx_game_level(game));
}

/* NULL unless mods believe a world of that name to be loaded. */
static vx_game *announced_as(const vx_scripts *scripts, const char *name) {
    VX_EACH (game, &scripts->announced)
        if (strcmp((*game)->record->name, name) == 0)
            return *game;
    return NULL;
}

static void announce_unload(vx_scripts *scripts, vx_game *game) {
    if (!game || announced_as(scripts, game->record->name) != game)
        return;
    vx_array_remove_value(&scripts->announced, game);
    raise_event(scripts, VX_ON_WORLD_UNLOAD, game);
}

static void announce_load(vx_scripts *scripts, vx_game *game) {
    /* After a reset the two overlap, but a mod knows them as one. */
    announce_unload(scripts, announced_as(scripts, game->record->name));
    vx_array_push(&scripts->announced, game);
    raise_event(scripts, VX_ON_WORLD_LOAD, game);
}

static void on_game_open(vx_subscriber *self, vx_game *game) {
    vx_scripts *scripts = scripts_of(self);
    TELL_PARTS(scripts, world_open, game);
    if (game->record->stage == VX_WORLD_READY)
        announce_load(scripts, game);
    else if (game->record->stage == VX_WORLD_MAKING)
        vx_array_push(&scripts->making, game);
}

void vx_scripts_announce_made_worlds(vx_scripts *scripts) {
    for (size_t i = scripts->making.count; i-- > 0;) {
        vx_game *game = scripts->making.items[i];
        if (game->record->stage != VX_WORLD_READY)
            continue;
        vx_array_swap_remove(&scripts->making, i);
        announce_load(scripts, game);
    }
}

static void on_game_closing(vx_subscriber *self, vx_game *game) {
    vx_scripts *scripts = scripts_of(self);
    announce_unload(scripts, game);
    TELL_PARTS(scripts, world_closing, game);
}

static void on_game_close(vx_subscriber *self, vx_game *game) {
    vx_scripts *scripts = scripts_of(self);
    scripts->unloading = game;
    vx_array_remove_value(&scripts->making, game);
    announce_unload(scripts, game);
    TELL_PARTS(scripts, world_close, game);
    scripts->unloading = NULL;
}

static void on_departure(vx_subscriber *self, vx_avatar *avatar) {
    TELL_PARTS(scripts_of(self), departure, avatar);
}

static void on_arrival(vx_subscriber *self, vx_avatar *avatar, vx_game *from) {
    (void)from;
    /* Every mod has its Player back before any script begins play. */
    vx_level_lock(vx_game_level(avatar->game));
    TELL_PARTS(scripts_of(self), arrival, avatar);
    vx_level_unlock(vx_game_level(avatar->game));
}

void vx_scripts_follow_worlds(vx_scripts *scripts) {
    vx_subscriber *subscriber = &scripts->subscriber;
    subscriber->on_game_open = on_game_open;
    subscriber->on_game_closing = on_game_closing;
    subscriber->on_game_close = on_game_close;
    subscriber->on_departure = on_departure;
    subscriber->on_arrival = on_arrival;
}

void vx_scripts_tell_worlds(vx_scripts *scripts, vx_scripted_mod *mod) {
    VX_EACH (game, &scripts->announced)
        vx_scripts_tell_mod(scripts, mod, (vx_event){VX_ON_WORLD_LOAD, .game = *game});
}
