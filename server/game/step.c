#include "server/game/step.h"
#include "server/game/events.h"

#include "server/accounts/tokens.h"
#include "server/game/block_upkeep.h"
#include "server/game/drops.h"
#include "server/game/environment.h"
#include "server/game/offline.h"
#include "server/game/pickup.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "server/game/spawning.h"
#include "world/items/dropped.h"

enum { DISTANT_CHUNKS_PER_STEP = 256 }; /* under overload */

void vx_games_begin_step(vx_common *common) {
    const vx_degradation level = common->stats->overload.level;
    common->tick++;
    VX_EACH (each, &common->games) {
        vx_game *game = *each;
        vx_loader_throttle(game->loader,
                           level >= VX_DEGRADED_TERRAIN ? DISTANT_CHUNKS_PER_STEP : 0);
        game->engine->player_grid.spares_distant = level >= VX_DEGRADED_AI;
        vx_engine_begin_frame(game->engine);
        vx_game_follow_environment(game);
    }
}

void vx_games_simulate(vx_common *common) {
    VX_EACH (game, &common->games) {
        vx_spawning_step(*game);
        vx_pickup_step(*game);
        vx_timing_lap(&common->stats->timing, VX_PHASE_INPUT);
        vx_engine_simulate((*game)->engine);
    }
    VX_EACH (game, &common->games) {
        vx_engine_follow_changes((*game)->engine);
        (*game)->blocks_closed = true;
    }
    VX_EACH (game, &common->games)
        vx_dropped_wake(vx_game_level(*game), &(*game)->nearby);
}

void vx_games_store_step(vx_common *common) {
    VX_EACH (each, &common->games) {
        vx_game *game = *each;
        vx_block_upkeep_step(game);
        vx_avatars_hold_chunks(game);
        vx_loader_step(game->loader, common->tick, common->now->unix_ms);
        vx_concealment_step(game->concealment);
    }
    vx_timing_lap(&common->stats->timing, VX_PHASE_CHUNKS);
    VX_EACH (game, &common->games)
        vx_actor_store_step((*game)->actor_store);
    vx_offline_step(common);
    vx_saving_step(common);
    vx_timing_lap(&common->stats->timing, VX_PHASE_SAVING);
    VX_EACH (game, &common->games)
        if ((*game)->players.count)
            vx_rewind_record(&(*game)->rewind, vx_game_level(*game));
}

void vx_games_end_step(vx_common *common) {
    VX_NOTIFY(common, on_step_end, common->tick);
    if (common->tick % (1000 / VX_STEP_MS) == 0)
        vx_tokens_sweep(common->accounts);
    VX_EACH (each, &common->games) {
        vx_game *game = *each;
        game->blocks_closed = false;
        vx_game_level(game)->meter = vx_timing_class_meter(&common->stats->timing);
        vx_concealment_end_step(game->concealment);
        vx_engine_end_frame(game->engine);
    }
}

bool vx_games_are_idle(const vx_common *common) {
    VX_EACH (game, &common->games)
        if (vx_loader_stats_of((*game)->loader).waiting)
            return false;
    return !vx_store_changed(vx_common_store(common));
}

vx_err vx_games_save_now(vx_common *common) {
    VX_EACH (game, &common->games)
        vx_spill_transient_actors(*game);
    VX_EACH (game, &common->games)
        vx_loader_step((*game)->loader, common->tick, common->now->unix_ms);
    return vx_saving_finish(common);
}
