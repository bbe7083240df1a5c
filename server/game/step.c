#include "server/game/step.h"

#include "server/game/block_upkeep.h"
#include "server/game/drops.h"
#include "server/game/offline.h"
#include "server/game/pickup.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "server/game/spawning.h"
#include "world/items/dropped.h"

enum { DISTANT_CHUNKS_PER_STEP = 256 }; /* under overload */

void vx_game_begin_step(vx_game *game) {
    const vx_degradation level = game->stats->overload.level;
    vx_loader_throttle(game->loader, level >= VX_DEGRADED_TERRAIN ? DISTANT_CHUNKS_PER_STEP : 0);
    game->engine->player_grid.spares_distant = level >= VX_DEGRADED_AI;
    vx_engine_begin_frame(game->engine);
}

void vx_game_simulate(vx_game *game) {
    vx_spawning_step(game);
    vx_pickup_step(game);
    vx_timing_lap(&game->stats->timing, VX_PHASE_INPUT);
    vx_engine_simulate(game->engine);
    game->blocks_closed = true;
    vx_dropped_wake(vx_game_level(game), &game->nearby);
}

void vx_game_store_step(vx_game *game) {
    vx_block_upkeep_step(game);
    vx_avatars_hold_chunks(game);
    vx_loader_step(game->loader, vx_game_tick(game), game->now->unix_ms);
    vx_concealment_step(game->concealment);
    vx_timing_lap(&game->stats->timing, VX_PHASE_CHUNKS);
    vx_actor_store_step(game->actor_store);
    vx_offline_step(game);
    vx_saving_step(game);
    vx_timing_lap(&game->stats->timing, VX_PHASE_SAVING);
    if (game->avatars.present)
        vx_rewind_record(&game->rewind, vx_game_level(game));
}

void vx_game_end_step(vx_game *game) {
    game->blocks_closed = false;
    vx_concealment_end_step(game->concealment);
    vx_engine_end_frame(game->engine);
}

bool vx_game_is_idle(const vx_game *game) {
    return !vx_loader_stats_of(game->loader).waiting && !vx_store_changed(vx_game_store(game));
}

vx_err vx_game_save_now(vx_game *game) {
    vx_spill_transient_actors(game);
    vx_loader_step(game->loader, vx_game_tick(game), game->now->unix_ms);
    return vx_saving_finish(game);
}
