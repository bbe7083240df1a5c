/* What all worlds of a server have in common: the database and its commits, what mods define and
 * store, and who is online. */
#pragma once

#include "server/accounts/accounts.h"
#include "server/assets/assets.h"
#include "server/game/avatar.h"
#include "server/game/event.h"
#include "server/game/kept_players.h"
#include "server/game/login_gate.h"
#include "server/stats/stats.h"
#include "world/ai/spawn_rules.h"
#include "world/engine.h"

enum { VX_TIMED_COMMITS = 256 };

/* The state of saving.c. All zeroes at the start. */
typedef struct vx_saving {
    vx_store_status status;         /* as of this step */
    uint64_t commits, latest_batch; /* the second holds all that came before the latest commit */
    uint64_t committed_at_ms;
    uint64_t clock_followed_ms; /* 0 before the first step */
    uint64_t saves_asked, saves_begun, saves_committed;
    uint64_t save_batch;                        /* the batch that holds the latest full save */
    uint64_t commit_times_ms[VX_TIMED_COMMITS]; /* by batch number, which wraps */
    vx_histogram commit_delays;
} vx_saving;

typedef struct vx_common {
    /* Set by the owner. They must outlive it. */
    const vx_settings *settings;
    vx_tape *tape;
    const vx_time *now;
    vx_pool *pool;
    vx_team *team; /* NULL on one core */
    vx_stats *stats;
    vx_assets *assets;
    vx_accounts *accounts;

    uint64_t tick; /* the same in every world, so that a client's clock goes on after a move */
    vx_block_types *types;
    vx_definitions definitions;
    vx_spawn_rules spawn_rules;
    vx_save *save;
    vx_saving saving;
    vx_mod_data mod_data;
    vx_avatars avatars;
    vx_offline offline;
    vx_subscribers subscribers;
    vx_login_gate *login_gates[VX_GATE_PLACES]; /* NULL where there is none */
    uint32_t causing_player; /* the player who caused the running mod code, or 0 */
    /* Those in play, oldest first. It changes only at the start of a step. */
    VX_ARRAY(vx_game *) games;
} vx_common;

static inline uint64_t vx_common_ms(const vx_common *common) {
    return vx_time_ms(common->now);
}

/* For the tables that belong to no world. */
static inline vx_store *vx_common_store(const vx_common *common) {
    return vx_save_store(common->save);
}
