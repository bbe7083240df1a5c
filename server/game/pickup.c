#include "server/game/pickup.h"

#include "server/game/game.h"
#include "world/items/dropped.h"

void vx_pickup_step(vx_game *game) {
    vx_level *level = vx_game_level(game);
    if (!level->stores[VX_DROPPED].entries.count || game->engine->state != VX_GAME_PLAYING)
        return;
    vx_dropped_step(level, (uint32_t)(*game->settings->dropped_item_minutes * 60000 / VX_STEP_MS),
                    &game->nearby);
}
