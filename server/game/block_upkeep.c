#include "server/game/block_upkeep.h"

#include "core/log.h"
#include "server/game/drops.h"
#include "server/game/game.h"

static void on_loaded(void *user, const vx_chunk *chunk, const vx_record *records, size_t count) {
    vx_active_blocks *active = user;
    vx_block_data_load(&active->data, records, count);
    VX_EACH (ticker, &active->tickers)
        vx_ticker_add_chunk(*ticker, chunk);
}

static void on_unloading(void *user, vx_ivec3 chunk) {
    vx_active_blocks *active = user;
    vx_block_data_unload(&active->data, chunk);
    VX_EACH (ticker, &active->tickers)
        vx_ticker_remove_chunk(*ticker, chunk);
}

void vx_block_upkeep_start(vx_game *game) {
    vx_active_blocks *active = &game->active_blocks;
    vx_level *level = vx_game_level(game);
    vx_block_data_init(&active->data, game->world, game->loader, &level->tick);
    vx_block_inventories_init(&active->inventories, &active->data, level->items);
    vx_loader_watch_blocks(game->loader, (vx_block_watcher){on_loaded, on_unloading, active});
}

/* The rest of a large fill's wait for later steps, and are stored meanwhile. */
static void drop_spills(vx_game *game) {
    vx_active_blocks *active = &game->active_blocks;
    for (size_t slots = 0; active->data.spills.count && slots < VX_SPILLED_STACKS_PER_STEP;) {
        vx_datum *spill = active->data.spills.items[active->data.spills.count - 1];
        vx_inventory *inventory = NULL;
        if (vx_inventory_decode(spill->value, &vx_game_items(game)->types, &inventory))
            vx_log_error("the items of block %d %d %d are damaged, and are lost: %s", spill->at.x,
                         spill->at.y, spill->at.z, vx_error_message());
        else
            vx_spill_inventory(game, vx_pos_of_block_centre(spill->at), inventory);
        slots += inventory ? inventory->size : 1;
        vx_inventory_destroy(inventory);
        vx_block_data_remove(&active->data, spill);
    }
}

void vx_block_upkeep_step(vx_game *game) {
    vx_active_blocks *active = &game->active_blocks;
    drop_spills(game);
    VX_EACH (ticker, &active->tickers)
        vx_ticker_follow(*ticker, game->world);
    VX_EACH (neighbours, &active->neighbours)
        vx_neighbours_follow(*neighbours, game->world);
}

void vx_block_upkeep_stop(vx_game *game) {
    vx_active_blocks *active = &game->active_blocks;
    if (game->loader)
        vx_loader_watch_blocks(game->loader, (vx_block_watcher){0});
    vx_block_data_free(&active->data);
    vx_block_inventories_free(&active->inventories);
    vx_array_free(&active->tickers);
    vx_array_free(&active->neighbours);
}
