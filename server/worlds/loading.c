#include "server/worlds/loading.h"

#include "core/log.h"
#include "server/game/events.h"
#include "server/game/lifecycle.h"
#include "world/storage/journal.h"

enum { LOADS_PER_STEP = 2, UNLOADS_PER_STEP = 4, RETRY_STEPS = 5000 / VX_STEP_MS };

/* ---- Reading ahead ---- */

/* A worker reads what loading will, so that the loop does not wait for the disk. */
typedef struct vx_read_ahead {
    vx_task task;
    vx_store *store;
    vx_world_entry *entry; /* for the main thread */
} vx_read_ahead;

static vx_err skip_record(void *user, const vx_record *record) {
    (void)user, (void)record;
    return VX_OK;
}

static vx_err stop_at_record(void *user, const vx_record *record) {
    (void)user, (void)record;
    return VX_ERR_CANCELLED;
}

static void read_ahead(vx_task *task) {
    vx_store *store = VX_CONTAINER_OF(task, vx_read_ahead, task)->store;
    const vx_bytes first = {(const uint8_t[]){0}, 1};
    /* Loading meets any failure again. The later keys of `meta` are many, and not needed yet. */
    (void)vx_store_scan(store, VX_TABLE_META, first, 0, stop_at_record, NULL);
    (void)vx_store_scan(store, VX_TABLE_RECIPES, first, 0, skip_record, NULL);
    (void)vx_store_scan(store, VX_TABLE_AREAS, first, 0, skip_record, NULL);
    vx_journal journal;
    if (vx_journal_open(store, &journal) == VX_OK)
        vx_journal_close(&journal);
}

static void finish_reading(vx_task *task) {
    vx_world_entry *entry = VX_CONTAINER_OF(task, vx_read_ahead, task)->entry;
    entry->reading = NULL;
    entry->read_ahead = true;
}

static void release_reading(vx_task *task) {
    vx_read_ahead *self = VX_CONTAINER_OF(task, vx_read_ahead, task);
    vx_store_release(self->store);
    free(self);
}

static void begin_reading(vx_worlds *worlds, vx_world_entry *entry) {
    vx_read_ahead *self = VX_NEW(vx_read_ahead);
    *self =
        (vx_read_ahead){{.run = read_ahead, .finish = finish_reading, .release = release_reading},
                        vx_store_of_world(vx_common_store(&worlds->common), entry->record.number),
                        entry};
    if (vx_pool_submit(worlds->common.pool, &self->task))
        release_reading(&self->task); /* the next step tries again */
    else
        entry->reading = self;
}

void vx_world_cancel_loading(vx_worlds *worlds, vx_world_entry *entry) {
    if (entry->reading)
        vx_pool_cancel(worlds->common.pool, &entry->reading->task);
    if (entry->queued)
        vx_array_remove_value(&worlds->wanted, entry);
    entry->reading = NULL;
    entry->queued = entry->read_ahead = false;
}

/* ---- Loading ---- */

vx_err vx_world_need(vx_worlds *worlds, vx_world_entry *entry) {
    if (entry->record.stage == VX_WORLD_MAKING)
        return vx_fail(VX_ERR_BUSY, "the world %s is still being made", entry->record.name);
    return vx_world_need_unfinished(worlds, entry);
}

vx_err vx_world_need_unfinished(vx_worlds *worlds, vx_world_entry *entry) {
    const char *name = entry->record.name;
    if (!vx_world_has_its_name(entry))
        return vx_fail(VX_ERR_NOT_FOUND, "the world %s is gone", name);
    entry->wanted_tick = worlds->common.tick;
    if (entry->game)
        return VX_OK;
    if (entry->failure && worlds->common.tick - entry->failed_tick < RETRY_STEPS)
        return vx_fail(entry->failure, "%s", entry->failure_message);
    if (!entry->queued) {
        entry->queued = true;
        vx_array_push(&worlds->wanted, entry);
        entry->read_ahead = entry->record.stage == VX_WORLD_MAKING; /* it has just been written */
        if (!entry->read_ahead)
            begin_reading(worlds, entry);
    }
    return vx_fail(VX_ERR_NOT_LOADED, "the world %s is not loaded", name);
}

static void note_failure(vx_worlds *worlds, vx_world_entry *entry, vx_err err) {
    char *message =
        vx_format("cannot load the world %s: %s", entry->record.name, vx_error_message());
    if (!entry->failure || strcmp(message, entry->failure_message) != 0)
        vx_log_error("%s", message);
    free(entry->failure_message);
    entry->failure_message = message;
    entry->failure = err == VX_ERR_NOT_LOADED ? VX_ERR_IO : err;
    entry->failed_tick = worlds->common.tick;
}

static void resume_state(vx_game *game) {
    if (game->record->game_state == 1)
        (void)vx_engine_pause(game->engine, true);
    else if (game->record->game_state == 2)
        vx_engine_stop(game->engine);
}

static void load(vx_worlds *worlds, vx_world_entry *entry) {
    vx_game *game = vx_game_create(&worlds->common);
    const vx_err err =
        worlds->common.games.count < VX_MAX_LOADED_WORLDS
            ? vx_game_load(game, &entry->record)
            : vx_fail(VX_ERR_LIMIT, "%d worlds are loaded already", VX_MAX_LOADED_WORLDS);
    if (err) {
        note_failure(worlds, entry, err);
        vx_game_destroy(game);
        return;
    }
    entry->game = game;
    entry->failure = VX_OK;
    entry->wanted_tick = worlds->common.tick;
    entry->record.open = true;
    vx_worlds_save_record(worlds, entry);
    if (entry->record.stage == VX_WORLD_READY && strcmp(entry->record.name, VX_MAIN_WORLD) == 0) {
        worlds->main->is_main = false;
        worlds->main = game;
        game->is_main = true;
    }
    vx_game_start(game);
    resume_state(game);
}

void vx_world_recover(vx_worlds *worlds, vx_world_entry *entry) {
    load(worlds, entry);
}

static void load_wanted(vx_worlds *worlds) {
    for (size_t i = 0, loads = 0; i < worlds->wanted.count && loads < LOADS_PER_STEP;) {
        vx_world_entry *entry = worlds->wanted.items[i];
        const bool ready = vx_world_has_its_name(entry);
        if (ready && !entry->read_ahead) {
            if (!entry->reading)
                begin_reading(worlds, entry);
            i++;
            continue;
        }
        vx_world_cancel_loading(worlds, entry);
        if (ready) {
            load(worlds, entry);
            loads++;
        }
    }
}

/* ---- Unloading ---- */

/* Chunks leave a while after their last hold, and take their actors and edits to the store. */
static bool is_empty(const vx_game *game) {
    return !game->players.count && !game->holds && !game->world->chunks.count &&
           !vx_game_level(game)->by_id.count && !vx_loader_stats_of(game->loader).waiting;
}

static void unload(vx_worlds *worlds, vx_world_entry *entry) {
    vx_game *game = entry->game;
    VX_NOTIFY(&worlds->common, on_game_close, game);
    for (size_t left = SIZE_MAX; !vx_loader_flush_some(game->loader, &left);)
        continue; /* the chunks are written, so this only moves the journal's checkpoint */
    entry->game = NULL;
    vx_game_destroy(game);
    entry->record.open = false;
    vx_worlds_save_record(worlds, entry);
}

/* The main world always starts playing. */
static void save_state(vx_worlds *worlds, vx_world_entry *entry) {
    const vx_game_state now = entry->game->engine->state;
    const uint8_t state = now == VX_GAME_PLAYING ? 0 : now == VX_GAME_PAUSED ? 1 : 2;
    if (state == entry->record.game_state)
        return;
    entry->record.game_state = state;
    vx_worlds_save_record(worlds, entry);
}

void vx_worlds_load_and_unload(vx_worlds *worlds) {
    vx_common *common = &worlds->common;
    vx_world_entry *next_main;
    if (worlds->main->record->stage != VX_WORLD_READY &&
        vx_worlds_find(worlds, VX_MAIN_WORLD, &next_main) == VX_OK)
        (void)vx_world_need(worlds, next_main);
    load_wanted(worlds);
    for (size_t i = common->games.count, unloads = 0; i-- > 0;) {
        vx_game *game = common->games.items[i];
        vx_world_entry *entry = vx_world_entry_of(game);
        if (game->is_main)
            continue;
        save_state(worlds, entry);
        const bool was_closing = game->closing;
        game->closing = !vx_world_has_its_name(entry);
        if (game->closing && !was_closing)
            VX_NOTIFY(common, on_game_closing, game);
        if (!is_empty(game))
            entry->wanted_tick = common->tick;
        else if ((was_closing || common->tick - entry->wanted_tick > VX_WORLD_GRACE_STEPS) &&
                 unloads++ < UNLOADS_PER_STEP)
            unload(worlds, entry);
    }
}
