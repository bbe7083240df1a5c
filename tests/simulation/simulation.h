/* The real server and real clients in one process. One seed decides the clock, the network, the
 * disk, the workers, and what everybody does. */
#pragma once

#include "client/client.h"
#include "core/random.h"
#include "proto/memory_transport.h"
#include "server/command/command.h"
#include "server/parts.h"

enum { SIM_MAX_PLAYERS = 4, SIM_MAX_CALLS = 6, SIM_SITES = 3 };

/* What has been put to the test, over all seeds. A run in which one stays 0 has proved too little.
 */
/* clang-format off */
#define SIM_COUNTS(X) \
    X(steps) X(joins) X(edits) X(edits_reported_saved) X(edits_lost_unreported) X(actors_spawned) \
    X(actors_destroyed) X(failed_writes) X(failed_syncs) X(stalls) X(crashes) X(stops) X(replays) \
    X(unsynced_writes_lost) X(steps_with_full_queue) X(chunks_compared) X(moves) \
    X(moves_between_groups) X(moves_of_released_clients) X(moves_lost_unreported) X(coins_moved) \
    X(worlds_unloaded) X(worlds_purged) X(temporary_worlds_at_restart) SIM_COMMANDS(X)
/* How often each command has worked. */
#define SIM_COMMANDS(X) \
    X(setblock) X(fill) X(rollback) X(undo_rollback) X(spawn) X(destroy) X(teleport) X(fling) \
    X(bloat) X(save) X(backup) X(reload) X(reload_mod) X(unload_mod) X(pause) X(resume) \
    X(trade) X(world_send) X(world_create) X(world_copy) X(world_temporary) X(world_set) \
    X(world_reset) X(world_delete) X(world_restore) X(world_purge)
/* clang-format on */

typedef struct sim_counts {
#define SIM_COUNT_FIELD(name) uint64_t name;
    SIM_COUNTS(SIM_COUNT_FIELD)
#undef SIM_COUNT_FIELD
} sim_counts;

/* ---- ledger.c: what the worlds should hold, kept apart from the server's own storage ---- */

/* Coins are the item base:dirt. The mod keeps a chest for them in each world, out of reach. */
#define SIM_CHEST vx_i3(0, 30, 0)

typedef struct sim_cell {
    vx_ivec3 at;
    vx_block block;
} sim_cell;

typedef struct sim_listing {
    bool exists;
    vx_world_record record;
} sim_listing;

typedef struct sim_world {
    uint32_t number;
    sim_listing listing;
    vx_map cells; /* of sim_cell: every block that was ever changed */
    VX_ARRAY(vx_actor_id) actors;
    size_t actors_copied; /* their ids are known once the copy is ready */
    long coins;           /* in its chest */
    bool loaded, chest_loaded;
    uint64_t checked_epoch;
} sim_world;

typedef struct sim_purse {
    vx_group group;
    long coins;
} sim_purse;

/* What a player's records should say. */
typedef struct sim_traveller {
    bool known;
    uint32_t world;
    vx_group group;
    VX_ARRAY(sim_purse) purses;
} sim_traveller;

typedef struct sim_entry {
    enum {
        SIM_EDIT,
        SIM_BIRTH,
        SIM_MOVE,
        SIM_DEATH,
        SIM_LISTING,
        SIM_CHEST_COINS,
        SIM_TRAVEL,
        SIM_PURSE,
        SIM_MINT
    } kind;
    uint64_t tick; /* of the step whose commit it belongs to */
    uint32_t world;
    vx_block_change change; /* of an actor, only where it has come to */
    vx_actor_id actor;
    bool counted; /* by the mod */
    bool claimed; /* its author has heard that it was accepted */

    sim_listing listing_before;
    sim_traveller *traveller;
    bool was_known; /* a travel has this, and the world and the group from before */
    vx_group group;
    long coins; /* gained */
} sim_entry;

typedef struct sim_ledger {
    VX_ARRAY(sim_entry) entries;
    VX_ARRAY(sim_world *) worlds; /* by number */
    sim_traveller travellers[SIM_MAX_PLAYERS];
    long minted;
    uint64_t promised_tick; /* somebody was told that this step is on the disk */
} sim_ledger;

/* ---- players.c ---- */

typedef struct sim_request {
    uint32_t number;
    vx_ivec3 at;
    size_t entries_before;          /* in the ledger, when it was sent */
    uint64_t tick;                  /* once it is accepted */
    char world[VX_WORLD_NAME_SIZE]; /* as the client had it; empty if it is not told */
} sim_request;

typedef struct sim_player {
    struct simulation *sim;
    char name[8];
    uint32_t number; /* in this visit */
    bool released;   /* its client asks only for the features of release 0.1.0 */
    uint8_t secret[VX_CLIENT_SECRET_SIZE];
    vx_transport *transport, *ghost_transport;
    vx_client *client, *ghost; /* the second has gone silent, and the server does not know */
    uint64_t stalled_until_ms;
    VX_ARRAY(sim_request) requests; /* of this visit, not reported saved yet */
} sim_player;

/* ---- operator.c ---- */

typedef struct sim_call {
    vx_call *call;
    uint64_t begun_tick;
    uint64_t effect_tick; /* 0 until it has answered */
} sim_call;

typedef struct simulation {
    const char *folder;
    vx_random random;
    sim_counts *counts;
    uint64_t now_ms;
    bool calm;   /* nothing new goes wrong, and nobody does anything */
    bool strict; /* no command may fail */

    vx_dirs dirs;
    vx_vfs *vfs;
    vx_config *config, *overrides;
    char *config_path;
    char *recording; /* NULL unless this seed records */
    vx_pool *pool;
    vx_transport *transport;
    vx_server *server;
    uint64_t stalled_until_ms, writes_fail_until_ms, syncs_fail_until_ms;
    vx_file synced; /* the database before the writes whose sync has failed; or none */

    sim_ledger ledger;
    sim_player players[SIM_MAX_PLAYERS];
    unsigned player_count;
    sim_call calls[SIM_MAX_CALLS];
    char rolled_back[VX_WORLD_NAME_SIZE]; /* the world of the latest rollback */
} simulation;

static inline vx_worlds *sim_worlds(const simulation *sim) {
    return sim->server->worlds;
}

static inline uint64_t sim_tick(const simulation *sim) {
    return sim_worlds(sim)->common.tick;
}

static inline unsigned sim_below(simulation *sim, unsigned bound) {
    return (unsigned)vx_random_below(&sim->random, bound);
}

static inline bool sim_once_in(simulation *sim, unsigned times) {
    return sim_below(sim, times) == 0;
}

/* Each component is from -reach to reach. */
static inline vx_ivec3 sim_offset(simulation *sim, int reach) {
    vx_ivec3 offset;
    for (int axis = 0; axis < 3; axis++)
        offset.v[axis] = (int)sim_below(sim, 2 * (unsigned)reach + 1) - reach;
    return offset;
}

/* story.c. These end the process on a failure. */
void sim_run(uint64_t seed, const char *folder, sim_counts *counts);
_Noreturn void sim_fail(const char *format, ...) VX_PRINTF(1);
#define SIM_OK(call) ((call) ? sim_fail("%s: %s", #call, vx_error_message()) : (void)0)

/* host.c */
/* For wrapped functions. NULL while no server runs, as during a replay. */
simulation *sim_running(void);
void sim_host_open(simulation *sim);
void sim_host_close(simulation *sim);
void sim_host_start(simulation *sim);
void sim_host_stop(simulation *sim);
void sim_host_crash(simulation *sim);
void sim_host_meddle(simulation *sim);
/* 16 ms for everybody. */
void sim_host_step(simulation *sim);
void sim_host_rewrite_files(simulation *sim);

/* pool.c */
void sim_pool_seed(uint64_t seed);

/* ledger.c */
/* It is empty at first. */
sim_world *sim_ledger_world(simulation *sim, uint32_t number);
void sim_ledger_clear_world(sim_world *world);
/* For the present step. */
void sim_ledger_add(simulation *sim, sim_entry entry);
/* Gives `to` what `from` had after that step. */
void sim_ledger_copy_world(simulation *sim, uint32_t from, uint32_t to, uint64_t tick);
/* Its copy has become ready, and names its actors. */
void sim_ledger_adopt_actors(simulation *sim, sim_world *world);
void sim_ledger_step(simulation *sim);
/* Takes the answer of a command. */
void sim_ledger_note_actor(simulation *sim, uint32_t world, int kind, const json_t *answer);
/* The step in which the request was carried out. Each edit is found once. */
uint64_t sim_ledger_claim(simulation *sim, const sim_request *request, uint32_t author);
void sim_ledger_promise(simulation *sim, uint64_t tick);
/* After a start: goes back to the step that the world was saved at, and checks the store. */
void sim_ledger_resume(simulation *sim);
/* Between steps, with no command under way. */
void sim_ledger_check_store(simulation *sim);
void sim_ledger_free(sim_ledger *ledger);

/* world_list.c */
/* Whether it is ready or set aside, so that all its data must be there. */
bool sim_world_is_kept(const sim_world *world);
void sim_list_step(simulation *sim);
void sim_list_take_back(simulation *sim, const sim_entry *entry);
/* After a start, and after the ledger has gone back. */
void sim_list_resume(simulation *sim);
/* Nothing may be left of a world that is gone. */
void sim_list_check_store(simulation *sim);
/* Fails while a world is being made, closed or purged, or a player moved. */
vx_err sim_list_check_settled(const simulation *sim);

/* travellers.c */
void sim_travellers_step(simulation *sim);
void sim_travellers_take_back(simulation *sim, const sim_entry *entry);
/* After a start, and after the ledger has gone back. */
void sim_travellers_resume(simulation *sim);

/* players.c */
void sim_players_create(simulation *sim);
void sim_players_update(simulation *sim);
void sim_players_act(simulation *sim);
/* Mends every line, and has all join. */
void sim_players_calm(simulation *sim);
/* Fails unless every client has the server's blocks and actors. */
vx_err sim_players_compare(simulation *sim);
void sim_players_disconnect(simulation *sim);

/* operator.c */
void sim_operator_act(simulation *sim);
/* Sends each player to some world, as far as there is room for the commands. */
void sim_operator_move_all(simulation *sim);
void sim_operator_advance(simulation *sim);
/* False if too many are under way. */
bool sim_operator_call(simulation *sim, const char *format, ...) VX_PRINTF(2);
bool sim_operator_is_idle(const simulation *sim);
void sim_operator_hang_up(simulation *sim);
