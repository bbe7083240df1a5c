/* One world in play: its blocks, actors and avatars, their rules, and their way to the disk. It
 * knows no socket, packet or script; those who want to hear of it subscribe to its events. */
#pragma once

#include "server/accounts/accounts.h"
#include "server/assets/assets.h"
#include "server/game/active_blocks.h"
#include "server/game/areas.h"
#include "server/game/audience.h"
#include "server/game/avatar.h"
#include "server/game/event.h"
#include "server/game/kept_players.h"
#include "server/game/rewind.h"
#include "server/stats/stats.h"
#include "world/ai/spawner.h"
#include "world/engine.h"
#include "world/level/actor_store.h"
#include "world/storage/loader.h"
#include "world/terrain/generator.h"

enum { VX_TIMED_COMMITS = 256 };

/* The state of saving.c. All zeroes at the start. */
typedef struct vx_saving {
    vx_store_status status;         /* as of this step */
    uint64_t commits, latest_batch; /* the second holds all that came before the latest commit */
    uint64_t committed_at_ms;
    uint64_t clock_followed_ms; /* 0 before the first step */
    uint64_t saves_asked, saves_begun, saves_committed;
    size_t actors_left, chunks_left;            /* of the save that has begun */
    uint64_t save_batch;                        /* the batch that holds the latest full save */
    uint64_t commit_times_ms[VX_TIMED_COMMITS]; /* by batch number, which wraps */
    vx_histogram commit_delays;
} vx_saving;

typedef struct vx_game {
    /* Set by the owner. They must outlive the game. Several games may share them. */
    const vx_settings *settings;
    vx_tape *tape;
    const vx_time *now;
    vx_pool *pool;
    vx_team *team; /* NULL on one core */
    vx_stats *stats;
    vx_assets *assets;
    vx_accounts *accounts;

    vx_block_types *types;
    vx_world *world;
    vx_concealment *concealment; /* the world owns it */
    bool blocks_closed; /* late in a step, when the journal or the fields would miss a change */
    vx_save *save;
    vx_saving saving;
    vx_generator *generator; /* for terrain not explored yet */
    vx_loader *loader;
    vx_engine *engine;
    vx_spawner spawner;
    vx_actor_store *actor_store;
    vx_mod_data mod_data;
    vx_active_blocks active_blocks;
    vx_areas areas;
    vx_avatars avatars;
    vx_offline offline;
    vx_sphere sphere;
    vx_load_areas load_areas;
    vx_rewind rewind;
    vx_subscribers subscribers;
    uint32_t causing_player; /* the player who caused the running mod code, or 0 */
    vx_actor_list nearby;    /* scratch for searches */
    vx_audience audience;    /* scratch for edits */
    vx_writer scratch;
} vx_game;

static inline vx_level *vx_game_level(const vx_game *game) {
    return game->engine->level;
}

static inline vx_items *vx_game_items(const vx_game *game) {
    return &game->engine->items;
}

static inline uint64_t vx_game_tick(const vx_game *game) {
    return game->engine->level->tick;
}

static inline uint64_t vx_game_ms(const vx_game *game) {
    return vx_time_ms(game->now);
}

static inline vx_store *vx_game_store(const vx_game *game) {
    return vx_save_store(game->save);
}

/* An empty writer for one record. It is valid until the next call. */
static inline vx_writer *vx_game_scratch(vx_game *game) {
    game->scratch.size = 0;
    return &game->scratch;
}
