#include "server/admin/totals.h"

#include "world/light/light.h"

void vx_totals_add(vx_totals *totals, const vx_game *game) {
    const vx_loader_stats loader = vx_loader_stats_of(game->loader);
    totals->players += game->players.count;
    totals->actors += vx_game_level(game)->actors.count;
    totals->creatures_spawned += game->spawner.creatures.count;
    totals->chunks += game->world->chunks.count;
    totals->loader.waiting += loader.waiting;
    totals->loader.unsaved += loader.unsaved;
    totals->loader.damaged += loader.damaged;
    totals->loader.generated += loader.generated;
    totals->loader.read += loader.read;
    totals->light_chunks += vx_light_stats_of(game->world).kept;
    totals->light_computed += vx_light_stats_of(game->world).computed;
}

vx_totals vx_totals_of_server(const vx_common *common) {
    vx_totals totals = {.loader = {.generated = common->stats->unloaded_worlds.generated,
                                   .read = common->stats->unloaded_worlds.read}};
    VX_EACH (game, &common->games)
        vx_totals_add(&totals, *game);
    return totals;
}
