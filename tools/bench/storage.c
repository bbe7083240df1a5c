/* Chunks with two or more block types, through the daemon's loader and store: explored, then
 * edited, then loaded again by a fresh process. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench.h"
#include "core/args.h"
#include "daemon.h"
#include "host.h"
#include "server/game/game.h"
#include "server/parts.h"

enum {
    MAX_CHUNKS = 1000000,
    CHUNKS_PER_ACTOR = 10,
    STARTS = 9,
    BATCH = 24000,
};

typedef VX_ARRAY(vx_ivec3) chunk_list;

static vx_err open_host(vx_bench_host *self, const vx_args *args, const char *folder) {
    return vx_bench_host_open(self, args, &(vx_bench_host_def){.folder = folder});
}

/* In ever larger cubes around the origin. */
static void find_mixed(const vx_bench_host *self, chunk_list *chunks, size_t count) {
    for (int radius = 0; chunks->count < count; radius++)
        for (int z = -radius; z <= radius; z++)
            for (int y = -radius; y <= radius; y++) {
                const bool on_a_face = abs(z) == radius || abs(y) == radius;
                for (int x = -radius; x <= radius && chunks->count < count;
                     x += on_a_face ? 1 : 2 * radius) {
                    vx_voxels voxels =
                        vx_generate_chunk(self->server->worlds->main->generator, vx_i3(x, y, z));
                    if (voxels.bits)
                        vx_array_push(chunks, vx_i3(x, y, z));
                    vx_voxels_free(&voxels);
                }
            }
}

static vx_err load(vx_bench_host *self, const vx_ivec3 *chunks, size_t count, bool in_view) {
    for (size_t i = 0; i < count; i++)
        (in_view ? vx_loader_hold_in_view : vx_loader_hold)(self->server->worlds->main->loader,
                                                            chunks[i], 0);
    return vx_loader_wait(self->server->worlds->main->loader);
}

static vx_err edit(vx_bench_host *self, const vx_ivec3 *chunks, size_t count) {
    uint16_t brick;
    VX_TRY(vx_block_types_find(self->server->worlds->main->types, "base:brick", &brick));
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_world_set_block(self->server->worlds->main->world,
                                  vx_block_at_index(chunks[i], 0), brick, VX_AUTHOR_SERVER));
    return VX_OK;
}

static vx_err settle_creatures(vx_bench_host *self, const vx_ivec3 *chunks, size_t count) {
    for (size_t i = 0; i < count; i += CHUNKS_PER_ACTOR) {
        const vx_spawn_def def = vx_spawn_def_at((vx_pos){.chunk = chunks[i]});
        VX_TRY(
            vx_level_spawn(vx_game_level(self->server->worlds->main), "base:walker", &def, NULL));
    }
    return VX_OK;
}

typedef vx_err batch_work(vx_bench_host *self, const vx_ivec3 *chunks, size_t count);

/* A batch at a time, so that a large world needs no more memory than a small one. */
static vx_err visit_all(vx_bench_host *self, const chunk_list *chunks, batch_work *work) {
    VX_TRY(vx_engine_pause(self->server->worlds->main->engine, true));
    for (size_t first = 0; first < chunks->count; first += BATCH) {
        const size_t count = VX_MIN(chunks->count - first, (size_t)BATCH);
        VX_TRY(load(self, chunks->items + first, count, false));
        if (work)
            VX_TRY(work(self, chunks->items + first, count));
        for (size_t i = 0; i < count; i++)
            vx_loader_release(self->server->worlds->main->loader, chunks->items[first + i]);
        while (self->server->worlds->main->world->chunks.count)
            vx_bench_host_step(self);
        VX_TRY(vx_store_sync(vx_game_store(self->server->worlds->main)));
    }
    return VX_OK;
}

static vx_err run_pass(const vx_args *args, const char *folder, const chunk_list *chunks,
                       batch_work *work) {
    vx_bench_host self;
    vx_err err = open_host(&self, args, folder);
    return vx_bench_host_close(&self, err ? err : visit_all(&self, chunks, work));
}

/* A chunk in a player's view is concealed as well. */
static vx_err time_loading(vx_bench_host *self, const chunk_list *chunks, bool in_view) {
    const char *prefix = in_view ? "in_view_" : "";
    const size_t count = VX_MIN(chunks->count, (size_t)BATCH);
    const double resident = vx_bench_resident_bytes(getpid()), start = vx_bench_cpu_seconds();
    VX_TRY(load(self, chunks->items, count, in_view));
    printf("%sload_chunks_per_cpu_s %.0f\n", prefix,
           (double)count / (vx_bench_cpu_seconds() - start));
    printf("%srss_bytes_per_loaded_chunk %.0f\n", prefix,
           (vx_bench_resident_bytes(getpid()) - resident) / (double)count);
    const uint64_t read = vx_loader_stats_of(self->server->worlds->main->loader).read;
    return read == count ? VX_OK
                         : vx_fail(VX_ERR_INVALID, "%zu of %zu chunks came from the disk",
                                   (size_t)read, count);
}

typedef enum pass { EXPLORE, EDIT, LOAD, LOAD_IN_VIEW, SETTLE } pass;

typedef struct pass_def {
    const vx_args *args;
    const char *folder;
    const chunk_list *chunks;
    pass which;
} pass_def;

static vx_err do_pass(void *state) {
    const pass_def *def = state;
    if (def->which != LOAD && def->which != LOAD_IN_VIEW)
        return run_pass(def->args, def->folder, def->chunks,
                        def->which == EXPLORE ? NULL
                        : def->which == EDIT  ? edit
                                              : settle_creatures);
    vx_bench_host self;
    vx_err err = open_host(&self, def->args, def->folder);
    return vx_bench_host_close(
        &self, err ? err : time_loading(&self, def->chunks, def->which == LOAD_IN_VIEW));
}

static vx_err run_apart(const vx_args *args, const char *folder, const chunk_list *chunks,
                        pass which) {
    pass_def def = {args, folder, chunks, which};
    return vx_bench_run_apart(do_pass, &def, sizeof def);
}

static void print_disk(const char *name, const char *folder, size_t chunks) {
    char *path = vx_format("%s/world/data.mdb", folder);
    struct stat file;
    printf("%s %.2f\n", name, stat(path, &file) ? NAN : (double)file.st_size / (double)chunks);
    free(path);
}

static vx_err run(const vx_args *args, const char *folder, const chunk_list *chunks) {
    printf("chunks %zu\n", chunks->count);
    VX_TRY(run_apart(args, folder, chunks, EXPLORE));
    print_disk("explored_disk_bytes_per_chunk", folder, chunks->count);
    VX_TRY(run_apart(args, folder, chunks, EDIT));
    print_disk("edited_disk_bytes_per_chunk", folder, chunks->count);
    VX_TRY(run_apart(args, folder, chunks, LOAD));
    VX_TRY(run_apart(args, folder, chunks, LOAD_IN_VIEW));
    VX_TRY(run_apart(args, folder, chunks, SETTLE));
    double start_ms;
    VX_TRY(vx_bench_time_start(args, folder, vx_args_has(args, "quick") ? 1 : STARTS, &start_ms));
    printf("start_ms %.2f\n", start_ms);
    return VX_OK;
}

typedef struct search {
    const vx_args *args;
    const char *folder;
    size_t count;
    vx_ivec3 chunks[];
} search;

/* Apart too: a worker can outlive its server, and a lock that it held would stay held in a fork. */
static vx_err do_search(void *state) {
    search *job = state;
    chunk_list chunks = {0};
    vx_bench_host self;
    const vx_err err = open_host(&self, job->args, job->folder);
    if (!err) {
        find_mixed(&self, &chunks, job->count);
        memcpy(job->chunks, chunks.items, job->count * sizeof *job->chunks);
    }
    vx_array_free(&chunks);
    return vx_bench_host_close(&self, err);
}

vx_err vx_bench_storage(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){BATCH, 1}, (vx_bench_size){100, 1}, MAX_CHUNKS,
                              &size));
    char *folder;
    VX_TRY(vx_bench_make_folder(&folder));
    const size_t bytes = sizeof(search) + size.count * sizeof(vx_ivec3);
    search *found = vx_alloc(1, bytes);
    *found = (search){args, folder, size.count};
    vx_err err = vx_bench_run_apart(do_search, found, bytes);
    if (!err)
        err = run(args, folder, &(chunk_list){.items = found->chunks, .count = found->count});
    free(found);
    vx_bench_remove_folder(folder);
    return err;
}
