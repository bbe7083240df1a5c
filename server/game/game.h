/* One world in play: its blocks, actors and avatars, their rules, and their way to the disk. It
 * knows no socket, packet or script; those who want to hear of it subscribe to its events. */
#pragma once

#include "server/game/active_blocks.h"
#include "server/game/areas.h"
#include "server/game/audience.h"
#include "server/game/common.h"
#include "server/game/environment_state.h"
#include "server/game/rewind.h"
#include "world/ai/spawner.h"
#include "world/level/actor_store.h"
#include "world/storage/loader.h"
#include "world/storage/world_list.h"
#include "world/terrain/generator.h"

typedef struct vx_game {
    vx_common *common;
    /* The common one's, at hand. */
    const vx_settings *settings;
    vx_tape *tape;
    const vx_time *now;
    vx_pool *pool;
    vx_team *team; /* NULL on one core */
    vx_stats *stats;
    vx_assets *assets;
    vx_accounts *accounts;
    vx_block_types *types;

    const vx_world_record *record; /* the owner's: the name, the mode and the protection */
    uint32_t slot;                 /* small and unique among the games in play, for side tables */
    bool has_started;
    bool is_main; /* the world of whatever names none */
    /* It is being deleted or reset. Take no new hold on it or its chunks, and let go of the old. */
    bool closing;
    /* Count one here to keep the pointer beyond a step. A held chunk also keeps it loaded. */
    unsigned holds;

    vx_world *world;
    vx_concealment *concealment; /* the world owns it */
    bool blocks_closed; /* late in a step, when the journal or the fields would miss a change */
    vx_save *save;
    size_t actors_left, chunks_left; /* of the full save that has begun */
    vx_generator *generator;         /* for terrain not explored yet */
    vx_loader *loader;
    vx_engine *engine;
    vx_spawner spawner;
    vx_actor_store *actor_store;
    vx_active_blocks active_blocks;
    vx_areas areas;
    vx_game_environment environment;
    vx_avatar_list players; /* arriving or playing here, in the order in which they came */
    vx_sphere sphere;
    vx_load_areas load_areas;
    vx_rewind rewind;
    vx_actor_list nearby; /* scratch for searches */
    vx_audience audience; /* scratch for edits */
    vx_writer scratch;
} vx_game;

static inline vx_level *vx_game_level(const vx_game *game) {
    return game->engine->level;
}

static inline vx_game *vx_game_of(const vx_actor *actor) {
    return actor->level->host;
}

static inline vx_items *vx_game_items(const vx_game *game) {
    return game->engine->items;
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
