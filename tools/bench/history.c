/* Searches of a long history, which players have made who each build as they wander. */
#include <stdio.h>
#include <uv.h>

#include "bench.h"
#include "core/random.h"
#include "daemon.h"
#include "host.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/storage/history_index.h"

enum { AUTHORS = 500, CHANGES_PER_STEP = 4, SPREAD = 2000, STRIDE = 5, MAX_ENTRIES = 100000000 };
enum { SEARCHES = 21, BOX_RADIUS = 32, STEPS_PER_COMMIT = 10000 };

typedef struct scene {
    const vx_args *args;
    const char *folder;
    uint32_t entries;
    vx_ivec3 places[AUTHORS]; /* where each last built */
} scene;

static int32_t draw(uint64_t *counter, int32_t radius) {
    return (int32_t)(vx_mix64(++*counter) % (uint64_t)(2 * radius + 1)) - radius;
}

static vx_err write_journal(scene *self, vx_journal *journal, int64_t now_ms) {
    uint64_t counter = 0;
    for (int i = 0; i < AUTHORS; i++)
        self->places[i] = vx_i3(draw(&counter, SPREAD), 0, draw(&counter, SPREAD));
    const uint32_t steps = self->entries / CHANGES_PER_STEP;
    for (uint32_t step = 0; step < steps; step++) {
        vx_block_change changes[CHANGES_PER_STEP];
        for (uint32_t i = 0; i < CHANGES_PER_STEP; i++) {
            const uint32_t who = (step * CHANGES_PER_STEP + i) % AUTHORS;
            vx_ivec3 *at = &self->places[who];
            *at = vx_i3(at->x + draw(&counter, STRIDE), draw(&counter, STRIDE),
                        at->z + draw(&counter, STRIDE));
            changes[i] = (vx_block_change){.at = *at, .after = 1, .author = who + 1};
        }
        vx_journal_append(journal, (vx_moment){0, now_ms - (int64_t)(steps - step) * VX_STEP_MS},
                          changes, CHANGES_PER_STEP, (vx_bytes){0});
        if (step % STEPS_PER_COMMIT == 0) {
            vx_store_commit(journal->store);
            VX_TRY(vx_store_sync(journal->store));
        }
    }
    vx_journal_set_checkpoint(journal, journal->next_stamp);
    return VX_OK;
}

/* As a server does that opens a world without an index. */
static vx_err build_index(vx_journal *journal, vx_pool *pool) {
    vx_history_index index = {0};
    while (vx_history_index_step(&index, journal, pool)) {
        vx_pool_poll(pool);
        vx_store_commit(journal->store);
        VX_TRY(vx_store_sync(journal->store));
    }
    return VX_OK;
}

static vx_err prepare(void *state) {
    scene *self = state;
    vx_bench_host host;
    vx_err err = vx_bench_host_open(&host, self->args,
                                    &(vx_bench_host_def){self->folder, .repeatable = true});
    if (!err) {
        vx_journal *journal = vx_save_journal(host.server->worlds->main->save);
        err = write_journal(self, journal, host.now.unix_ms);
        const double start = vx_bench_cpu_seconds();
        err = err ? err : build_index(journal, host.server->pool);
        printf("index_cpu_s %.2f\n", vx_bench_cpu_seconds() - start);
    }
    return vx_bench_host_close(&host, err);
}

static vx_err search(const vx_bench_daemon *daemon, vx_ivec3 middle, double *ms, double *found) {
    char corners[6][16];
    for (int i = 0; i < 6; i++)
        (void)snprintf(corners[i], sizeof corners[i], "%d",
                       middle.v[i % 3] + (i < 3 ? -BOX_RADIUS : BOX_RADIUS - 1));
    const uint64_t start_ns = uv_hrtime();
    vx_bench_question question;
    json_t *answer;
    VX_TRY(vx_bench_pose(daemon,
                         VX_WORDS("history", "box", corners[0], corners[1], corners[2], corners[3],
                                  corners[4], corners[5], "100"),
                         &question));
    VX_TRY(vx_bench_answer(&question, &answer));
    *ms = (double)(uv_hrtime() - start_ns) * 1e-6;
    *found = vx_bench_figure(answer, "total");
    json_decref(answer);
    return VX_OK;
}

static vx_err search_boxes(const scene *self, const vx_bench_daemon *daemon) {
    double all_ms = 0, worst_ms = 0, all_found = 0;
    for (int i = 0; i < SEARCHES; i++) {
        double ms, found;
        VX_TRY(search(daemon, self->places[i], &ms, &found));
        all_ms += ms;
        worst_ms = VX_MAX(worst_ms, ms);
        all_found += found;
    }
    printf("entries %u\nfound_in_a_box %.0f\nbox_mean_ms %.1f\nbox_worst_ms %.1f\n", self->entries,
           all_found / SEARCHES, all_ms / SEARCHES, worst_ms);
    return VX_OK;
}

vx_err vx_bench_history(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){10000000, 1}, (vx_bench_size){40000, 1},
                              MAX_ENTRIES, &size));
    char *folder;
    VX_TRY(vx_bench_make_folder(&folder));
    scene self = {.args = args, .folder = folder, .entries = size.count};
    vx_bench_daemon daemon = {0};
    vx_err err = vx_bench_run_apart(prepare, &self, sizeof self);
    if (!err)
        err = vx_bench_daemon_start(args, &(vx_bench_daemon_def){.folder = folder}, &daemon);
    err = vx_bench_daemon_stop(&daemon, err ? err : search_boxes(&self, &daemon));
    vx_bench_remove_folder(folder);
    return err;
}
