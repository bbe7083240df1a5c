#include "server/game/classes.h"

#include "server/game/game.h"

vx_err vx_common_remove_class(vx_common *common, const char *name) {
    vx_factory *factory = &common->definitions.factory;
    vx_class *type;
    VX_TRY(vx_factory_find_class(factory, name, &type));
    if (strcmp(type->id.text, VX_PLAYER_CLASS) == 0)
        return vx_fail(VX_ERR_REFUSED, "players need the class %s", VX_PLAYER_CLASS);
    VX_EACH (game, &common->games)
        if ((*game)->actor_store)
            vx_actor_store_unload_class((*game)->actor_store, type);
    return vx_factory_remove_class(factory, type);
}

void vx_common_wake_actors(vx_common *common) {
    VX_EACH (game, &common->games)
        if ((*game)->actor_store)
            vx_actor_store_wake((*game)->actor_store);
}

bool vx_common_has_woken(const vx_common *common, size_t *woken) {
    bool all = true;
    *woken = 0;
    VX_EACH (game, &common->games) {
        size_t there;
        all &= vx_actor_store_has_woken((*game)->actor_store, &there);
        *woken += there;
    }
    return all;
}

/* A world that is missed, since another has unloaded meanwhile, only makes the removal longer. */
bool vx_common_drain(vx_common *common, vx_class_filter *leaves, const void *user,
                     vx_draining *draining) {
    for (; draining->games_done < common->games.count; draining->games_done++) {
        if (!vx_actor_store_drain(common->games.items[draining->games_done]->actor_store, leaves,
                                  user, &draining->progress))
            return false;
        draining->progress = (vx_drain_progress){0};
    }
    return true;
}
