/* The players of `players`, in the survival game: they dig and place from their inventories, use
 * chests, and have chests and growing crops around them. */
#include <math.h>
#include <stdio.h>

#include "client/faces.h"
#include "client/items.h"
#include "client/ui.h"
#include "players.h"

enum {
    MAX_PLAYERS = 1000,
    HOMESTEADS_PER_PLAYER = 20, /* each a chest and a crop */
    MOST_ROUNDS = 40,
    /* Wheat takes its first stage after 24 to 36 s, so it is then changing at its full rate. */
    GROWING_SECONDS = 30,
    STEPS_PER_VISIT = 250, /* a player looks for a chest this often */
    VISIT_STEPS = 8,
    LOOK_BLOCKS = 3,
};

static void open_a_chest(vx_client *client, const vx_client_player *player) {
    const int side = 2 * LOOK_BLOCKS + 1;
    for (int index = 0; index < side * side * side; index++) {
        const int32_t at[3] = {(int32_t)floor(player->feet[0]) + index % side - LOOK_BLOCKS,
                               (int32_t)floor(player->feet[1]) + index / side % side - LOOK_BLOCKS,
                               (int32_t)floor(player->feet[2]) + index / side / side - LOOK_BLOCKS};
        if (vx_client_block_is_usable(client, at)) {
            (void)vx_client_use_block(client, at, 0, &(uint32_t){0});
            return;
        }
    }
}

static void take_from_chest(vx_client *client) {
    vx_client_inventory inventory;
    for (size_t cursor = 0; vx_client_next_inventory(client, &cursor, &inventory);)
        if (inventory.handle > VX_CLIENT_GRID)
            (void)vx_client_move_item(client, inventory.handle, 0, VX_CLIENT_MAIN,
                                      VX_CLIENT_ANY_SLOT, 1, &(uint32_t){0});
    vx_client_close_form(client);
}

static vx_controls survive(vx_swarm_member *member, const vx_client_player *player) {
    const uint64_t phase = (member->steps + 2 * (uint64_t)member->edit_phase) % STEPS_PER_VISIT;
    if (phase == 0)
        open_a_chest(member->client, player);
    else if (phase == VISIT_STEPS)
        take_from_chest(member->client);
    return vx_build_scenario.steer(member, player);
}

static const vx_scenario surviving = {"survive", survive, true};

typedef struct census {
    double chests, crops, moves;
} census;

static vx_err take_census(vx_bench_session *session, census *now) {
    json_t *figures;
    VX_TRY(vx_bench_session_ask_mod(session, VX_WORDS("homesteads"), &figures));
    *now = (census){vx_bench_figure(figures, "chests"), vx_bench_figure(figures, "crops"),
                    vx_bench_figure(figures, "moves")};
    json_decref(figures);
    return VX_OK;
}

/* A few more than are needed, since a player may roam away from some. */
static vx_err settle(vx_bench_session *session, uint32_t needed) {
    char most[16];
    snprintf(most, sizeof most, "%u", needed + needed / 50);
    const double pause = session->quick ? 0.05 : (double)GROWING_SECONDS / MOST_ROUNDS;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        VX_TRY(vx_bench_session_ask(session, VX_WORDS("settle", most), NULL));
        VX_TRY(vx_bench_session_play(session, pause));
    }
    return VX_OK;
}

static vx_err play(vx_bench_session *session, vx_bench_size size) {
    const uint32_t needed = size.count * (session->quick ? 1 : HOMESTEADS_PER_PLAYER);
    census before, after;
    VX_TRY(vx_bench_players_arrive(session, size, &surviving));
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("equip"), NULL));
    VX_TRY(settle(session, needed));
    VX_TRY(take_census(session, &before));
    VX_TRY(vx_bench_players_measure(session, size, &(double){0}));
    VX_TRY(take_census(session, &after));
    printf("chests %.0f\ngrowing_crops %.0f\n", after.chests, after.crops);
    printf("item_moves_per_player_s %.3f\n",
           (after.moves - before.moves) / size.count / session->seconds);
    if (!(after.chests >= needed && after.crops >= needed))
        return vx_fail(VX_ERR_INVALID, "fewer than %u chests or growing crops were loaded", needed);
    return vx_bench_session_check(session);
}

vx_err vx_bench_survival(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){500, 10}, (vx_bench_size){4, 3}, MAX_PLAYERS,
                              &size));
    vx_bench_session *session;
    vx_err err = vx_bench_players_open(args, size.count, 1, VX_BENCH_SURVIVAL, &session);
    if (!err)
        err = play(session, size);
    return vx_bench_session_close(session, err);
}
