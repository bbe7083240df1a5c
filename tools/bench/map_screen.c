#include "map_screen.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <uv.h>
#include <xxhash.h>

#include "core/memory.h"
#include "core/thread.h"

enum { BROWSER_CONNECTIONS = 5, REGION_SIDE = 128, MARGIN_MS = 20 }; /* one more is the stream's */

static vx_err fetch(const vx_bench_caller *caller, vx_screen_tile *tile, unsigned *new_tiles) {
    vx_bench_reply reply = {0};
    const vx_err err =
        vx_bench_http(caller, tile->path, NULL, *tile->tag ? tile->tag : NULL, &reply);
    if (!err && reply.status == 200) {
        memcpy(tile->tag, reply.tag, sizeof tile->tag);
        tile->picture = XXH3_64bits(reply.body.data, reply.body.size);
        ++*new_tiles;
    }
    vx_writer_free(&reply.all);
    return err;
}

typedef struct loading {
    vx_map_screen *screen;
    atomic_size_t next;
} loading;

/* A tile that fails is left without a tag. */
static void *load(void *argument) {
    loading *work = argument;
    unsigned count = 0;
    for (size_t i; (i = work->next++) < VX_COUNT(work->screen->tiles);)
        if (fetch(work->screen->caller, &work->screen->tiles[i], &count))
            break;
    return NULL;
}

static vx_err load_all(vx_map_screen *screen) {
    loading work = {.screen = screen};
    pthread_t threads[BROWSER_CONNECTIONS];
    size_t started = 0;
    while (started < VX_COUNT(threads) && !vx_thread_start(&threads[started], "tiles", load, &work))
        started++;
    while (started)
        pthread_join(threads[--started], NULL);
    unsigned count = 0;
    for (size_t i = 0; i < VX_COUNT(screen->tiles); i++)
        if (!*screen->tiles[i].tag) /* the page tries again too */
            VX_TRY(fetch(screen->caller, &screen->tiles[i], &count));
    return VX_OK;
}

static int32_t item(const json_t *list, size_t index) {
    return (int32_t)floor(json_number_value(json_array_get(list, index)));
}

static void lay_out(vx_map_screen *screen, const json_t *info, const json_t *world,
                    const vx_ivec3 *cut) {
    const int32_t side = (int32_t)json_integer_value(json_object_get(info, "tile_cells"));
    const int32_t depth = (int32_t)json_integer_value(json_object_get(info, "cut_depth"));
    const json_t *spawn = json_object_get(world, "spawn");
    const json_t *outside = json_object_get(json_object_get(world, "outside"), "y");
    const int32_t top = cut ? cut->y : item(outside, 0);
    const int32_t bottom = cut ? cut->y - depth + 1 : item(outside, 1);
    char view[16] = "outside";
    if (cut)
        snprintf(view, sizeof view, "%d", cut->y);
    for (int i = 0; i < (int)VX_COUNT(screen->tiles); i++) {
        const int32_t x = (int32_t)floor((cut ? cut->x : item(spawn, 0)) / (double)side) +
                          i % VX_SCREEN_COLUMNS - VX_SCREEN_COLUMNS / 2;
        const int32_t z = (int32_t)floor((cut ? cut->z : item(spawn, 2)) / (double)side) +
                          i / VX_SCREEN_COLUMNS - VX_SCREEN_ROWS / 2;
        vx_screen_tile *tile = &screen->tiles[i];
        tile->low = (vx_ivec3){{x * side, bottom, z * side}};
        tile->high = (vx_ivec3){{x * side + side - 1, top, z * side + side - 1}};
        snprintf(tile->path, sizeof tile->path, "/api/v1/map/main/y/%s/0/%d/%d.png", view, x, z);
    }
}

vx_err vx_map_screen_open(vx_map_screen *screen, const vx_bench_caller *caller,
                          const vx_ivec3 *cut) {
    *screen = (vx_map_screen){.caller = caller};
    json_t *info = NULL, *world = NULL, *live = NULL;
    vx_err err = vx_bench_http_command(caller, "map info", &info);
    if (!err && !(err = vx_bench_http_command(caller, "map world main", &world)) &&
        !(err = vx_bench_http_command(caller, "map live main", &live))) {
        screen->version = json_integer_value(json_object_get(live, "version"));
        lay_out(screen, info, world, cut);
        err = load_all(screen);
    }
    json_decref(info);
    json_decref(world);
    json_decref(live);
    return err;
}

static bool shows(const vx_screen_tile *tile, const json_t *regions) {
    const int32_t low[] = {tile->low.x, tile->low.y, tile->low.z};
    const int32_t high[] = {tile->high.x, tile->high.y, tile->high.z};
    for (size_t i = 0; i < json_array_size(regions); i++) {
        bool overlaps = true;
        for (size_t axis = 0; axis < 3; axis++) {
            const int32_t start = item(json_array_get(regions, i), axis);
            overlaps &= start <= high[axis] && start + REGION_SIDE > low[axis];
        }
        if (overlaps)
            return true;
    }
    return !json_is_array(regions);
}

vx_err vx_map_screen_follow(vx_map_screen *screen, unsigned *wait_ms) {
    char line[64];
    json_t *live;
    snprintf(line, sizeof line, "map live main %" JSON_INTEGER_FORMAT, screen->version);
    VX_TRY(vx_bench_http_command(screen->caller, line, &live));
    const uint64_t due_ns =
        uv_hrtime() +
        1000000 * (uint64_t)(json_number_value(json_object_get(live, "next_ms")) + MARGIN_MS);
    screen->version = json_integer_value(json_object_get(live, "version"));
    vx_err err = VX_OK;
    for (size_t i = 0; !err && i < VX_COUNT(screen->tiles); i++)
        if (shows(&screen->tiles[i], json_object_get(live, "regions")))
            err = fetch(screen->caller, &screen->tiles[i], &screen->new_tiles);
    json_decref(live);
    const uint64_t now_ns = uv_hrtime();
    *wait_ms = (unsigned)((VX_MAX(due_ns, now_ns) - now_ns) / 1000000);
    return err;
}
