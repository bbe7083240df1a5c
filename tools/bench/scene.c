#include "scene.h"

#include <stdio.h>

#include "bot/bot.h"
#include "daemon.h"
#include "host.h"
#include "light_player.h"
#include "server/command/call.h"
#include "server/game/game.h"
#include "server/parts.h"

enum {
    CONNECTS_PER_STEP = 8,
    MAX_CONNECTING = 256,
    QUIET_STEPS = 16, /* without terrain, after which all of it has arrived */
    STEPS_BETWEEN_CREATURES = 16,
    SETTLING_STEPS = 64,
    PATIENCE_STEPS = 20000,
    LEAST_SNAPSHOTS_PER_S = 30,
    LEAST_METRES_PER_S = 2,
};

typedef struct stage {
    const vx_bench_scene *scene;
    vx_bench_host host;
    vx_light_crowd crowd;
    vx_light_player *players;
    uint32_t connected;
} stage;

static uint64_t tick_of(const stage *self) {
    return vx_game_tick(self->host.server->worlds->main);
}

static double creatures_in(const stage *self) {
    return (double)vx_game_level(self->host.server->worlds->main)->actors.count -
           self->scene->players;
}

static vx_err play(stage *self, uint32_t steps) {
    for (; steps > 0; steps--) {
        if (vx_bot_interrupted())
            return vx_fail(VX_ERR_CANCELLED, "interrupted");
        vx_bench_host_step(&self->host);
        for (uint32_t i = 0; i < self->connected; i++)
            VX_TRY(vx_light_player_step(&self->players[i], tick_of(self),
                                        vx_time_ms(&self->host.now)));
    }
    return VX_OK;
}

/* For a step of the warm-up that waits for `what`. */
static vx_err await(stage *self, uint32_t steps, const char *what) {
    return tick_of(self) < PATIENCE_STEPS
               ? play(self, steps)
               : vx_fail(VX_ERR_TIMEOUT, "%s were still arriving after %d steps", what,
                         PATIENCE_STEPS);
}

static vx_err join(stage *self) {
    while (self->crowd.joined < self->scene->players) {
        const uint64_t due =
            VX_MIN(self->connected + CONNECTS_PER_STEP, self->crowd.joined + MAX_CONNECTING);
        while (self->connected < VX_MIN(due, self->scene->players)) {
            const uint32_t number = self->connected++;
            VX_TRY(vx_light_player_connect(&self->players[number], &self->crowd, number,
                                           vx_time_ms(&self->host.now)));
        }
        VX_TRY(await(self, 1, "players"));
    }
    for (uint64_t before = UINT64_MAX; before != self->crowd.terrain_bytes;) {
        before = self->crowd.terrain_bytes;
        VX_TRY(await(self, QUIET_STEPS, "chunks"));
    }
    return VX_OK;
}

static vx_err herd(stage *self, const char *class_id) {
    vx_call *call =
        vx_call_create(self->host.server->commands, (char *const *)VX_WORDS("herd", class_id), 2);
    vx_err err = VX_OK;
    while (!err && !vx_call_advance(call))
        err = await(self, 1, "creatures");
    const vx_call_result *result = vx_call_result_of(call);
    if (!err && result->err)
        err = vx_fail(result->err, "herd: %.*s", (int)result->text.size,
                      (const char *)result->text.data);
    vx_call_destroy(call);
    return err;
}

static vx_err warm_up(stage *self) {
    VX_TRY(join(self));
    self->crowd.roaming = true;
    for (int i = 0; i < VX_BENCH_CREATURES_PER_PLAYER; i++) {
        VX_TRY(play(self, STEPS_BETWEEN_CREATURES));
        VX_TRY(herd(self, vx_bench_creature_class(i)));
    }
    for (double before = -1; before < creatures_in(self);) {
        before = creatures_in(self);
        VX_TRY(await(self, 2, "creatures"));
    }
    return play(self, SETTLING_STEPS);
}

static vx_err play_steadily(stage *self) {
    const vx_light_crowd before = self->crowd, *now = &self->crowd;
    const uint64_t bytes_before = self->host.def.transport->counts.bytes_sent;
    VX_TRY(play(self, self->scene->steps));
    const double players = self->scene->players;
    const double player_seconds = players * self->scene->steps * VX_BENCH_STEP_SECONDS;
    const double snapshots = (double)(now->snapshots - before.snapshots) / player_seconds;
    const double edits = (double)(now->edits_accepted - before.edits_accepted) / player_seconds;
    const double metres = (now->metres_moved - before.metres_moved) / player_seconds;
    printf("players %.0f\n", players);
    printf("creatures %.0f\n", creatures_in(self));
    printf("actors_in_view %.1f\n", (double)now->in_view / players);
    printf("snapshots_per_player_s %.2f\n", snapshots);
    printf("edits_per_player_s %.3f\n", edits);
    printf("metres_per_player_s %.2f\n", metres);
    printf("sealed_bytes_per_player_s %.0f\n",
           (double)(self->host.def.transport->counts.bytes_sent - bytes_before) / player_seconds);
    printf("terrain_bytes_per_player_s %.0f\n",
           (double)(now->terrain_bytes - before.terrain_bytes) / player_seconds);
    if (snapshots < LEAST_SNAPSHOTS_PER_S || edits == 0 || metres < LEAST_METRES_PER_S ||
        creatures_in(self) < 0.99 * VX_BENCH_CREATURES_PER_PLAYER * players)
        return vx_fail(VX_ERR_INVALID, "the scene lacks snapshots, edits, movement or creatures");
    return VX_OK;
}

static vx_err perform(stage *self, vx_bench_scene *scene) {
    vx_game *game = self->host.server->worlds->main;
    uint16_t stone;
    VX_TRY(vx_block_types_find(game->types, "base:stone", &stone));
    self->crowd = (vx_light_crowd){.server = self->host.def.transport,
                                   .world = game->world,
                                   .building_block = vx_block_make(stone, 0)};
    VX_TRY(warm_up(self));
    scene->steady_tick = tick_of(self);
    printf("warm_up_steps %.0f\n", (double)scene->steady_tick);
    VX_TRY(play_steadily(self));
    scene->bytes_sent = self->host.def.transport->counts.bytes_sent;
    return VX_OK;
}

vx_err vx_bench_scene_record(vx_bench_scene *scene) {
    char spots[64], places[64];
    snprintf(spots, sizeof spots, "world.spawn_spots=%u", scene->players);
    snprintf(places, sizeof places, "server.max_players=%u", scene->players);
    /* A script's time budget is the one thing here that a clock would decide. */
    const vx_bench_host_def def = {.folder = scene->folder,
                                   .settings = VX_WORDS(spots, places, "spawner.enabled=false",
                                                        "scripts.budget_ms=10000",
                                                        "scripts.load_budget_ms=60000"),
                                   .with_mod = true,
                                   .repeatable = true,
                                   .record_path = scene->path};
    stage self = {.scene = scene, .players = vx_alloc(scene->players, sizeof(vx_light_player))};
    vx_err err = vx_bench_host_open(&self.host, scene->args, &def);
    if (!err)
        err = perform(&self, scene);
    err = vx_bench_host_close(&self.host, err);
    for (uint32_t i = 0; i < self.connected; i++)
        vx_light_player_close(&self.players[i]);
    free(self.players);
    return err;
}
