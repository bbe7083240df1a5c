#include "world/storage/loader.h"

#include <inttypes.h>

#include "core/log.h"
#include "world/storage/keys.h"
#include "world/storage/loader_state.h"
#include "world/storage/recovery.h"

/* Writing a chunk, or taking out an actor, takes about as long as unloading this many. */
enum { UNLOAD_COST_OF_WRITE = 64, UNLOAD_COST_OF_ACTOR = 8 };
enum { FAILURE_LOG_STEPS = 10000 / VX_STEP_MS };

vx_loader_def vx_loader_def_default(void) {
    return (vx_loader_def){.grace_steps = 125,
                           .checkpoint_steps = 312,
                           .history_days = 30,
                           .regions_while_full = 65536};
}

vx_err vx_loader_create(const vx_loader_def *def, vx_loader **loader) {
    vx_block_types *types = def->world->types;
    uint16_t damaged_type;
    VX_TRY(vx_block_types_reserve(types, &(vx_id){VX_DAMAGED_BLOCK_ID}, &damaged_type));
    vx_source *source;
    VX_TRY(vx_source_create(vx_save_store(def->save), def->recipe, types->all.count, &source));
    vx_source_follow_renames(source, types);
    vx_err err = vx_recover(vx_save_journal(def->save), source, types);
    vx_decorator_names decorating_mods = {0};
    if (!err)
        err = vx_decorating_mods_read(vx_save_store(def->save), &decorating_mods);
    if (err) {
        vx_source_release(source);
        return err;
    }
    vx_loader *made = VX_NEW(vx_loader);
    made->def = *def;
    made->def.recipe = (vx_bytes){0};
    made->source = source;
    made->decorating_mods = decorating_mods;
    made->journal = vx_save_journal(def->save);
    made->damaged_block = vx_block_make(damaged_type, 0);
    vx_emitting_types_of(types, &made->emitting);
    vx_linked_list_init(&made->scan_queue);
    vx_linked_list_init(&made->idle);
    vx_linked_list_init(&made->fresh_queue);
    for (int i = 0; i < VX_LOADER_PRIORITIES; i++)
        vx_linked_list_init(&made->queue[i]);
    vx_loader_finish_decorators(made);
    *loader = made;
    return VX_OK;
}

void vx_loader_destroy(vx_loader *loader) {
    if (!loader)
        return;
    while (!vx_linked_list_empty(&loader->fresh_queue))
        vx_slot_drop_fresh(loader, vx_first_slot(&loader->fresh_queue));
    vx_map_free(&loader->fresh);
    vx_array_free(&loader->decorators);
    vx_array_free(&loader->decorating_mods);
    vx_array_free(&loader->retries);
    vx_purge_cancel(&loader->purge, loader->def.pool);
    vx_history_index_cancel(&loader->history_index, loader->def.pool);
    vx_regions_free(loader);
    vx_source_release(loader->source);
    vx_array_free(&loader->unsaved);
    free(loader);
}

vx_err vx_loader_set_recipe(vx_loader *loader, vx_bytes recipe) {
    const uint64_t before = vx_source_recipe(loader->source);
    VX_TRY(vx_source_set_recipe(loader->source, recipe, loader->def.world->types->all.count));
    if (vx_source_recipe(loader->source) != before)
        vx_regions_follow_recipe(loader);
    return VX_OK;
}

void vx_loader_watch(vx_loader *loader, vx_loader_watcher watcher) {
    loader->watcher = watcher;
}

void vx_loader_watch_blocks(vx_loader *loader, vx_block_watcher watcher) {
    loader->block_watcher = watcher;
}

void vx_loader_read_failed(vx_loader *loader, vx_err err, const char *what, vx_ivec3 pos,
                           const char *cause) {
    loader->read_failure = err;
    if (loader->read_failures++ > 0 && loader->step - loader->failure_logged_at < FAILURE_LOG_STEPS)
        return;
    loader->failure_logged_at = loader->step;
    vx_log_error("cannot read %s %d %d %d, and will keep trying (failed reads: %" PRIu64 "): %s",
                 what, pos.x, pos.y, pos.z, loader->read_failures, cause);
}

static void promote(vx_loader *loader, vx_slot *slot, uint32_t priority) {
    if (priority >= slot->priority)
        return;
    slot->priority = (uint16_t)priority;
    if (slot->state == VX_SLOT_QUEUED) {
        vx_slot_withdraw(loader, slot);
        vx_slot_enqueue(loader, slot);
    }
}

void vx_loader_promote(vx_loader *loader, vx_ivec3 chunk, uint32_t priority) {
    vx_slot *slot = vx_slot_find(loader, chunk);
    if (slot)
        promote(loader, slot, priority);
}

static void hold(vx_loader *loader, vx_ivec3 chunk, uint32_t priority, bool in_view) {
    if (!vx_chunk_in_world(chunk))
        return;
    vx_slot *slot = vx_slot_find(loader, chunk);
    if (!slot) {
        slot = vx_slot_claim(loader, chunk);
        slot->priority = (uint16_t)VX_MIN(priority, VX_LOADER_PRIORITIES - 1);
        vx_slot_enqueue(loader, slot);
        loader->stats.waiting++;
    } else if (slot->state == VX_SLOT_IDLE) {
        vx_linked_list_remove(&slot->node);
        slot->state = VX_SLOT_HELD;
    }
    promote(loader, slot, priority);
    slot->holds++;
    slot->in_view |= in_view;
}

void vx_loader_hold(vx_loader *loader, vx_ivec3 chunk, uint32_t priority) {
    hold(loader, chunk, priority, false);
}

void vx_loader_hold_in_view(vx_loader *loader, vx_ivec3 chunk, uint32_t priority) {
    hold(loader, chunk, priority, true);
}

void vx_loader_release(vx_loader *loader, vx_ivec3 chunk) {
    if (!vx_chunk_in_world(chunk))
        return;
    vx_slot *slot = vx_slot_find(loader, chunk);
    VX_ASSERT(slot && slot->holds > 0);
    if (--slot->holds > 0)
        return;
    if (slot->state == VX_SLOT_HELD) {
        slot->state = VX_SLOT_IDLE;
        slot->idle_since = loader->step;
        vx_linked_list_append(&loader->idle, &slot->node);
    } else {
        vx_slot_withdraw(loader, slot);
        vx_slot_vacate(loader, slot);
        loader->stats.waiting--;
    }
}

vx_err vx_loader_check(const vx_loader *loader, vx_ivec3 chunk) {
    if (!vx_chunk_in_world(chunk))
        return vx_fail(VX_ERR_INVALID, "chunk %d %d %d is outside the world", chunk.x, chunk.y,
                       chunk.z);
    const vx_chunk *loaded = vx_world_chunk(loader->def.world, chunk);
    if (!loaded)
        return vx_fail(VX_ERR_NOT_LOADED, "chunk %d %d %d is not loaded", chunk.x, chunk.y,
                       chunk.z);
    return vx_chunk_check(loaded);
}

vx_err vx_loader_wait(vx_loader *loader) {
    loader->read_failure = VX_OK;
    while (loader->stats.waiting > 0 && !loader->read_failure) {
        if (vx_loader_paused(loader))
            return vx_fail(VX_ERR_BUSY, "loading waits until the disk has caught up");
        vx_loader_dispatch(loader);
        vx_pool_wait(loader->def.pool);
        vx_pool_poll(loader->def.pool);
    }
    return loader->read_failure ? vx_fail(loader->read_failure, "cannot read the world") : VX_OK;
}

/* Returns how many actors were in it. */
static size_t unload(vx_loader *loader, vx_slot *slot) {
    vx_ivec3 pos = vx_slot_pos(slot);
    /* Held for the callback, which may itself hold and release the chunk. */
    vx_loader_hold(loader, pos, slot->priority);
    size_t actors = 0;
    if (loader->watcher.unloading)
        actors =
            loader->watcher.unloading(loader->watcher.user, vx_world_chunk(loader->def.world, pos));
    if (loader->block_watcher.unloading)
        loader->block_watcher.unloading(loader->block_watcher.user, pos);
    vx_slot_write(loader, slot);
    vx_region *region = vx_slot_region(slot);
    region->scan_outdated |= vx_chunk_set_has(&region->plan.stored, slot->index);
    if (loader->def.concealment)
        vx_concealment_remove_chunk(loader->def.concealment,
                                    vx_world_chunk(loader->def.world, pos));
    vx_world_remove_chunk(loader->def.world, pos);
    loader->stats.damaged -= slot->damaged;
    slot->damaged = false;
    vx_slot_enqueue(loader, slot);
    loader->stats.waiting++;
    vx_loader_release(loader, pos);
    return actors;
}

static void unload_idle(vx_loader *loader) {
    for (int budget = VX_LOADER_STEP_BUDGET; budget > 0 && !vx_linked_list_empty(&loader->idle);) {
        vx_slot *slot = vx_first_slot(&loader->idle);
        if (loader->step - slot->idle_since <= loader->def.grace_steps)
            break;
        budget -= slot->unsaved ? UNLOAD_COST_OF_WRITE : 1;
        budget -= (int)unload(loader, slot) * UNLOAD_COST_OF_ACTOR;
    }
}

void vx_loader_step(vx_loader *loader, uint64_t tick, int64_t unix_ms) {
    loader->step++;
    loader->store_full = loader->def.is_store_full ? loader->def.is_store_full(loader->def.user)
                                                   : vx_store_full(vx_source_store(loader->source));
    if (!loader->store_full)
        loader->explored_while_full = 0;
    vx_loader_note_edits(loader);
    loader->changes_noted = 0;
    vx_loader_journal_changes(loader, (vx_moment){tick, unix_ms});
    vx_loader_write_due(loader);
    if (loader->def.tends_journal) {
        vx_purge_step(&loader->purge, loader->journal, loader->def.pool);
        vx_history_index_step(&loader->history_index, loader->journal, loader->def.pool);
    }
    unload_idle(loader);
    vx_world_shrink_some(loader->def.world);
    if (loader->def.world->fields)
        vx_fields_expire_some(loader->def.world->fields);
    vx_loader_dispatch(loader);
}

/* A job under way may have read the chunk's actors already, so the chunk is read again. */
static void note_actor_write(vx_loader *loader, vx_ivec3 chunk) {
    vx_region *region = vx_region_at(loader, vx_region_of_chunk(chunk));
    if (region)
        vx_chunk_set_add(&region->with_actors, vx_chunk_index(chunk));
    vx_slot *slot = vx_slot_find(loader, chunk);
    if (slot && (slot->state == VX_SLOT_LOADING || slot->state == VX_SLOT_FRESH)) {
        vx_slot_withdraw(loader, slot);
        vx_slot_enqueue(loader, slot);
    }
}

void vx_loader_put_actor(vx_loader *loader, vx_ivec3 chunk, uint64_t id, vx_bytes bytes) {
    vx_store_key key = vx_actor_key(chunk, id);
    vx_store_put(vx_source_store(loader->source), VX_TABLE_ACTORS, vx_store_key_bytes(&key), bytes);
    note_actor_write(loader, chunk);
}

void vx_loader_delete_actor(vx_loader *loader, vx_ivec3 chunk, uint64_t id) {
    vx_store_key key = vx_actor_key(chunk, id);
    vx_store_delete(vx_source_store(loader->source), VX_TABLE_ACTORS, vx_store_key_bytes(&key));
    note_actor_write(loader, chunk);
}

void vx_loader_write_block_record(vx_loader *loader, vx_ivec3 chunk, vx_bytes key, vx_bytes value) {
    vx_store *store = vx_source_store(loader->source);
    if (value.size)
        vx_store_put(store, VX_TABLE_BLOCK_DATA, key, value);
    else
        vx_store_delete(store, VX_TABLE_BLOCK_DATA, key);
    vx_chunk_set_add(&vx_region_at(loader, vx_region_of_chunk(chunk))->with_block_data,
                     vx_chunk_index(chunk));
}

vx_loader_stats vx_loader_stats_of(const vx_loader *loader) {
    vx_loader_stats stats = loader->stats;
    stats.regions = loader->regions.count;
    return stats;
}
