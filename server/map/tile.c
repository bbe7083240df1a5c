#include "server/map/tile.h"

#include <sodium.h>
#include <time.h>

#include "world/storage/unsaved.h"

/* These two bound the copying on the main thread. */
enum { TILES_PER_STEP = 4, MAX_UNSAVED_CHUNKS = 256 };

_Static_assert(VX_TILE_CELLS << VX_TILE_MAX_LEVEL == VX_SKETCH_COLUMNS * VX_CHUNK_SIDE,
               "a sketch covers the largest tile");

struct vx_tile {
    vx_task task;
    atomic_int owners; /* the caller, and the pool while it has the task */
    vx_tile_def def;
    vx_slab slab;
    vx_sketch sketch;
    bool is_partial; /* some unsaved chunks were not copied */
    vx_palette *palette;
    _Atomic uint64_t cpu_us;
    vx_err err;
    char *png;

    vx_live_map *map; /* this and the next are for the main thread */
    bool drawn;
};

static void place_across(vx_tile_def *def, vx_side way, int32_t index) {
    const int32_t span = VX_TILE_CELLS << def->level;
    def->low.v[way / 2] = (way % 2 ? -index - 1 : index) * span;
    def->high.v[way / 2] = def->low.v[way / 2] + span - 1;
}

void vx_tile_place(vx_tile_def *def, int32_t x, int32_t y, int32_t cut) {
    place_across(def, vx_view_right(def->from), x);
    place_across(def, vx_view_down(def->from), y);
    const int32_t near = def->is_cut ? cut : def->outside.near,
                  far = def->is_cut ? cut + (def->from % 2 ? 1 : -1) * (VX_TILE_CUT_DEPTH - 1)
                                    : def->outside.far;
    def->low.v[def->from / 2] = VX_MIN(near, far);
    def->high.v[def->from / 2] = VX_MAX(near, far);
}

/* ---- On the map's thread ---- */

static vx_colour colour_of(void *user, vx_block block) {
    const vx_tile *tile = user;
    return vx_palette_colour(tile->palette, block, tile->def.from, tile->def.is_public);
}

static uint64_t thread_cpu_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

static vx_err encode(vx_tile *tile, const vx_projection *projection) {
    vx_writer png = {0};
    const vx_err err = vx_picture_encode(projection->cells, projection->size, 1, &png);
    const size_t size = sodium_base64_ENCODED_LEN(png.size, sodium_base64_VARIANT_ORIGINAL);
    tile->png = sodium_bin2base64(vx_alloc(size, 1), size, png.data, png.size,
                                  sodium_base64_VARIANT_ORIGINAL);
    vx_writer_free(&png);
    return err;
}

static void draw(vx_task *task) {
    vx_tile *tile = VX_CONTAINER_OF(task, vx_tile, task);
    const vx_tile_def *def = &tile->def;
    const uint64_t began_us = thread_cpu_us();
    vx_projection projection = {.from = def->from,
                                .low = def->low,
                                .high = def->high,
                                .stride = 1 << def->level,
                                .middle = def->is_cut
                                              ? VX_TILE_CUT_DEPTH / 4
                                              : abs(def->outside.near - def->outside.ground),
                                .darkens_cut = def->is_cut,
                                .outside = def->is_cut ? NULL : &def->outside,
                                .slab = &tile->slab,
                                .colour_of = colour_of,
                                .user = tile};
    const int bands = vx_projection_begin(&projection);
    vx_sketch *sketch = &tile->sketch;
    const size_t cell_bytes = sizeof(vx_colour[VX_TILE_CELLS][VX_TILE_CELLS]),
                 distance_bytes = sizeof(int16_t[VX_TILE_CELLS][VX_TILE_CELLS]);
    if (sketch->cells) {
        memcpy(projection.cells, sketch->cells, cell_bytes);
        memcpy(projection.distances, sketch->distances, distance_bytes);
    }
    for (int band = 0; band < bands && !vx_task_cancelled(task); band++) {
        for (int column = 0; column < bands; column++)
            if (!sketch->cells || sketch->changed[band] >> column & 1)
                vx_projection_draw_column(&projection, band, column);
        tile->cpu_us = thread_cpu_us() - began_us;
    }
    free(sketch->cells);
    free(sketch->distances);
    sketch->cells = vx_copy(projection.cells, cell_bytes);
    sketch->distances = vx_copy(projection.distances, distance_bytes);
    vx_projection_shade(&projection);
    tile->err = tile->slab.failure ? tile->slab.failure : encode(tile, &projection);
    vx_projection_free(&projection);
    vx_slab_free(&tile->slab);
    tile->cpu_us = thread_cpu_us() - began_us;
}

static void release(vx_task *task) {
    vx_tile *tile = VX_CONTAINER_OF(task, vx_tile, task);
    if (atomic_fetch_sub(&tile->owners, 1) > 1)
        return;
    vx_slab_free(&tile->slab);
    vx_source_release(tile->slab.source);
    vx_palette_release(tile->palette);
    free(tile->sketch.cells);
    free(tile->sketch.distances);
    free(tile->png);
    free(tile);
}

/* ---- On the main thread ---- */

static void finish(vx_task *task) {
    VX_CONTAINER_OF(task, vx_tile, task)->drawn = true;
}

static vx_err check_limits(vx_live_map *map, const vx_tile_def *def) {
    const vx_common *common = &map->worlds->common;
    const uint64_t burst_us =
        UINT64_C(1000) * VX_PUBLIC_TILE_BURST_MS * 100 / VX_PUBLIC_TILE_PERCENT;
    if (map->waiting >= VX_MAX_WAITING_TILES ||
        (def->is_public &&
         (map->waiting_public >= VX_MAX_WAITING_PUBLIC_TILES || common->stats->overload.level ||
          vx_allowance_wait_us(map->public_time, vx_common_ms(common), burst_us))))
        return vx_fail(VX_ERR_BUSY, "too many tiles are being drawn; try again soon");
    if (map->begun_tick != common->tick)
        map->begun = 0;
    map->begun_tick = common->tick;
    return map->begun++ < TILES_PER_STEP ? VX_OK : VX_ERR_NOT_LOADED;
}

static vx_palette *present_palette(vx_live_map *map) {
    const vx_common *common = &map->worlds->common;
    if (!map->palette || map->palette_revision != common->types->revision) {
        vx_palette_release(map->palette);
        map->palette = vx_palette_create(common->types, common->assets->vfs);
        map->palette_revision = common->types->revision;
    }
    return map->palette;
}

vx_err vx_tile_begin(vx_live_map *map, vx_mapped_world *world, const vx_tile_def *def,
                     vx_tile **begun) {
    VX_ASSERT(!def->is_public || !def->is_cut);
    VX_TRY(check_limits(map, def));
    if (!map->pool)
        VX_TRY(vx_pool_create(1, &map->pool));
    const vx_game *game = world->game;
    vx_tile *tile = VX_NEW(vx_tile);
    *tile = (vx_tile){
        .task = {.run = draw, .finish = finish, .release = release, .priority = def->is_public},
        .owners = 2,
        .def = *def,
        .slab = {.source = vx_source_retain(vx_loader_source(game->loader)),
                 .type_count = game->types->all.count,
                 .successors = vx_successors_copy(&game->types->successors)},
        .sketch = {.from = def->from,
                   .is_public = def->is_public,
                   .is_cut = def->is_cut,
                   .low = vx_chunk_of_block(def->low),
                   .high = vx_chunk_of_block(def->high),
                   .near = def->low.v[def->from / 2],
                   .far = def->high.v[def->from / 2]},
        .palette = vx_palette_retain(present_palette(map)),
        .map = map};
    vx_sketches_lend(&world->sketches, &tile->sketch, tile, game->common->tick);
    /* The rest is saved within seconds, and the tile is drawn again until then. */
    tile->is_partial = !vx_loader_copy_unsaved(game->loader, tile->sketch.low, tile->sketch.high,
                                               MAX_UNSAVED_CHUNKS, &tile->slab.stored);
    if (tile->is_partial)
        vx_mapped_world_touch(world, def->low);
    VX_ASSERT(vx_pool_submit(map->pool, &tile->task) == VX_OK);
    map->waiting++;
    map->waiting_public += def->is_public;
    *begun = tile;
    return VX_OK;
}

vx_err vx_tile_poll(vx_tile *tile, const char **png) {
    vx_pool_poll(tile->map->pool);
    if (!tile->drawn)
        return VX_ERR_NOT_LOADED;
    *png = tile->png;
    return tile->err ? vx_fail(tile->err, "the world's blocks cannot be read now") : VX_OK;
}

void vx_tile_end(vx_tile *tile) {
    vx_live_map *map = tile->map;
    if (!tile->drawn)
        vx_pool_cancel(map->pool, &tile->task);
    const bool is_sound = tile->drawn && !tile->err && !tile->is_partial;
    VX_EACH (world, &map->mapped)
        vx_sketches_return(&(*world)->sketches, is_sound ? &tile->sketch : NULL, tile);
    map->waiting--;
    map->waiting_public -= tile->def.is_public;
    if (tile->def.is_public)
        vx_allowance_charge(&map->public_time, vx_common_ms(&map->worlds->common),
                            tile->cpu_us * 100 / VX_PUBLIC_TILE_PERCENT);
    release(&tile->task);
}
