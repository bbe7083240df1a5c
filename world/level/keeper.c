#include "world/level/keeper.h"

#include <inttypes.h>

#include "core/log.h"
#include "world/components/builtin.h"
#include "world/level/blame.h"
#include "world/level/record.h"
#include "world/level/stocktake.h"

enum {
    MOVEMENT_STEPS = 256, /* each actor is looked at once in this many */
    WAKE_STEPS = 64,
    MOVED_PER_STEP = 256, /* into or out of the level, which runs their callbacks */
    INDEXED_PER_STEP = 8192,
    PAGE_SLOTS = 256,
    /* Callbacks that keep spawning as their actors leave are given up on after this many. */
    MAX_ROUNDS = 16,
};

/* One persistent actor. It is loaded, dormant, or only stored. */
typedef struct kept {
    vx_stored_actor stored;
    vx_actor *actor;
    vx_writer record; /* as last written; empty while only stored, and before the first write */
    vx_leftovers leftovers;
    uint8_t warps; /* the actor's, at that write */
    bool queued;   /* in the keeper's `changed` */
    bool leaving;  /* its actor is being unloaded, not destroyed */
    char *refusal; /* why it is dormant, if its class is there and the level has room */
} kept;

typedef VX_ARRAY(vx_actor_id) id_list;

struct vx_keeper {
    vx_level *level;
    vx_loader *loader;
    VX_ARRAY(kept *) pages, free_slots; /* a free slot is all zeroes */
    vx_map index, dormant;              /* from ids to kept */
    vx_map class_names;                 /* one copy of each */
    id_list changed;
    vx_actor_id returning; /* is being restored, which is no change */
    vx_writer scratch;
    vx_actor_list found;

    struct {
        id_list ids; /* of the dormant, when it began */
        size_t next, woken;
        bool asked;          /* by vx_keeper_wake() */
        uint64_t resumes_at; /* a tick: it waits while classes are being thinned out */
    } review;

    bool index_complete;
    vx_stocktake *stocktake; /* while one is under way */
    vx_stock stock;          /* what it has read, and is not in the index yet */
    vx_map erased;           /* the ids of those destroyed meanwhile */
    char *stocktake_failure;
};

static kept *find(const vx_keeper *keeper, vx_actor_id id) {
    return vx_map_get(&keeper->index, vx_key_number(id));
}

static kept *take_slot(vx_keeper *keeper) {
    if (keeper->free_slots.count == 0) {
        kept *page = vx_alloc(PAGE_SLOTS, sizeof *page);
        vx_array_push(&keeper->pages, page);
        for (size_t i = PAGE_SLOTS; i-- > 0;)
            vx_array_push(&keeper->free_slots, &page[i]);
    }
    return keeper->free_slots.items[--keeper->free_slots.count];
}

static kept *add(vx_keeper *keeper, vx_actor_id id, const char *class_name, vx_pos position) {
    char *name = vx_map_get(&keeper->class_names, vx_key_string(class_name));
    if (!name) {
        name = vx_copy_string(class_name);
        vx_map_put(&keeper->class_names, vx_key_string(name), name);
    }
    kept *item = take_slot(keeper);
    item->stored = (vx_stored_actor){id, name, position};
    vx_map_put(&keeper->index, vx_key_number(id), item);
    return item;
}

/* Drops all but what the index needs. */
static void shelve(vx_keeper *keeper, kept *item) {
    vx_map_remove(&keeper->dormant, vx_key_number(item->stored.id));
    vx_writer_free(&item->record);
    vx_leftovers_free(&item->leftovers);
    free(item->refusal);
    *item = (kept){.stored = item->stored};
}

static bool is_loaded(const vx_keeper *keeper, vx_pos position) {
    return vx_world_chunk(keeper->level->world, position.chunk) != NULL;
}

static bool is_player(const vx_actor *actor) {
    return strcmp(actor->type->id.text, VX_PLAYER_CLASS) == 0;
}

static void erase(vx_keeper *keeper, kept *item) {
    if (item->record.size > 0 || !item->actor)
        vx_loader_delete_actor(keeper->loader, item->stored.position.chunk, item->stored.id);
    shelve(keeper, item);
    if (keeper->stocktake || keeper->stock.actors.count)
        vx_map_put(&keeper->erased, vx_key_number(item->stored.id), keeper);
    vx_map_remove(&keeper->index, vx_key_number(item->stored.id));
    *item = (kept){0};
    vx_array_push(&keeper->free_slots, item);
}

static bool only_moved(vx_bytes before, const vx_saved_actor *now) {
    vx_saved_actor old;
    return before.size > 0 && vx_read_actor(before, &old) == VX_OK &&
           strcmp(old.name, now->name) == 0 && old.blame.toucher == now->blame.toucher &&
           vx_bytes_equal(old.components, now->components);
}

/* Writes a loaded actor if it has changed, or `with_movement` if it differs at all. */
static void write_actor(vx_keeper *keeper, kept *item, bool with_movement) {
    const vx_actor *actor = item->actor;
    keeper->scratch.size = 0;
    vx_write_actor(&keeper->scratch, keeper->level, actor, &item->leftovers);
    vx_bytes before = vx_writer_bytes(&item->record), after = vx_writer_bytes(&keeper->scratch);
    if (vx_bytes_equal(before, after))
        return;
    vx_saved_actor now;
    if (vx_read_actor(after, &now)) {
        vx_log_error("actor %" PRIu64 " cannot be saved: %s", actor->id, vx_error_message());
        return;
    }
    if (!with_movement && item->warps == actor->warps && only_moved(before, &now))
        return;
    if (before.size > 0 && !vx_i3_equal(item->stored.position.chunk, now.motion.position.chunk))
        vx_loader_delete_actor(keeper->loader, item->stored.position.chunk, actor->id);
    vx_loader_put_actor(keeper->loader, now.motion.position.chunk, actor->id, after);
    item->stored.position = now.motion.position;
    item->warps = actor->warps;
    item->record.size = 0;
    vx_write_raw(&item->record, after.data, after.size);
}

static kept *track(vx_keeper *keeper, vx_actor *actor) {
    kept *item = find(keeper, actor->id);
    if (!item) {
        item = add(keeper, actor->id, actor->type->id.text, actor->motion.position);
        item->actor = actor;
    }
    return item;
}

static void on_changed(void *user, vx_actor *actor) {
    vx_keeper *keeper = user;
    if (!actor->persistent || actor->id == keeper->returning)
        return;
    kept *item = track(keeper, actor);
    if (item->queued || item->actor != actor)
        return;
    vx_array_push(&keeper->changed, actor->id);
    item->queued = true;
}

static void on_removing(void *user, vx_actor *actor) {
    vx_keeper *keeper = user;
    kept *item = actor->persistent ? find(keeper, actor->id) : NULL;
    actor->persistent = false; /* so that its destructors change nothing */
    if (!item || item->actor != actor)
        return;
    if (!item->leaving) {
        erase(keeper, item);
        return;
    }
    write_actor(keeper, item, true);
    if (item->record.size > 0 && is_loaded(keeper, item->stored.position)) {
        item->actor = NULL;
        item->leaving = item->queued = false;
        vx_map_put(&keeper->dormant, vx_key_number(actor->id), item);
    } else {
        shelve(keeper, item);
    }
}

/* Takes the actor out of the level. A persistent one's record stays. */
static void unload(vx_keeper *keeper, vx_actor *actor) {
    if (actor->state == VX_ACTOR_DOOMED)
        return;
    if (actor->persistent)
        track(keeper, actor)->leaving = true;
    vx_level_destroy_actor(keeper->level, actor);
}

static vx_err check_room_and_class(const vx_keeper *keeper, const kept *item) {
    const vx_level *level = keeper->level;
    if (!vx_map_get(&level->factory->classes, vx_key_string(item->stored.class_name)))
        return vx_fail(VX_ERR_NOT_FOUND, "its class %s is missing", item->stored.class_name);
    if (vx_level_room(level) == 0)
        return vx_fail(VX_ERR_LIMIT, "the limit of %zu actors is reached", level->max_actors);
    return VX_OK;
}

static vx_err restore(vx_keeper *keeper, kept *item) {
    vx_saved_actor saved;
    vx_actor_ref spawned;
    VX_TRY(vx_read_actor(vx_writer_bytes(&item->record), &saved));
    vx_spawn_def def = {.motion = saved.motion, .look = saved.look, .id = item->stored.id};
    keeper->returning = def.id;
    vx_err err = vx_actor_restore(keeper->level, saved.class_id.text, def, saved.components,
                                  &item->leftovers, &spawned);
    keeper->returning = 0;
    VX_TRY(err);
    item->actor = spawned.actor;
    item->warps = item->actor->warps;
    vx_blame_restore(keeper->level, item->actor, saved.blame);
    item->actor->persistent = true; /* even if its class has since become transient */
    memcpy(item->actor->name, saved.name, strlen(saved.name) + 1);
    return VX_OK;
}

/* `item` is dormant, and may be gone afterwards: its callbacks can destroy it. */
static bool wake(vx_keeper *keeper, kept *item) {
    free(item->refusal);
    item->refusal = NULL;
    if (check_room_and_class(keeper, item))
        return false;
    vx_level_lock(keeper->level);
    vx_err err = restore(keeper, item);
    if (err) {
        item->refusal = vx_copy_string(vx_error_message());
        vx_log_error("actor %" PRIu64 " stays dormant: %s", item->stored.id, item->refusal);
    } else {
        vx_map_remove(&keeper->dormant, vx_key_number(item->stored.id));
    }
    vx_level_unlock(keeper->level);
    return !err;
}

static bool is_reviewing(const vx_keeper *keeper) {
    return keeper->review.next < keeper->review.ids.count;
}

static void begin_review(vx_keeper *keeper, bool asked) {
    keeper->review.ids.count = keeper->review.next = 0;
    keeper->review.asked = asked;
    VX_MAP_EACH (entry, &keeper->dormant)
        vx_array_push(&keeper->review.ids, entry->key.low);
}

/* Those that were refused get another try only when it was asked for. */
static void review_some(vx_keeper *keeper) {
    if (keeper->level->tick < keeper->review.resumes_at)
        return;
    for (size_t looks = 0, woken = 0;
         is_reviewing(keeper) && looks < VX_ACTORS_PER_STEP && woken < MOVED_PER_STEP; looks++) {
        const vx_actor_id id = keeper->review.ids.items[keeper->review.next++];
        kept *item = vx_map_get(&keeper->dormant, vx_key_number(id));
        if (item && !is_loaded(keeper, item->stored.position)) {
            shelve(keeper, item);
        } else if (item && (keeper->review.asked || !item->refusal) && wake(keeper, item)) {
            woken++;
            keeper->review.woken += keeper->review.asked;
        }
    }
}

static kept *find_or_add(vx_keeper *keeper, const vx_actor_record *record) {
    kept *item = find(keeper, record->id);
    vx_saved_actor saved;
    if (item)
        return item;
    if (vx_read_actor(record->bytes, &saved) == VX_OK)
        return add(keeper, record->id, saved.class_id.text, saved.motion.position);
    vx_log_error("actor %" PRIu64 " is kept, but left out: %s", record->id, vx_error_message());
    return NULL;
}

static void on_loaded(void *user, vx_chunk *chunk, const vx_actor_record *records, size_t count) {
    vx_keeper *keeper = user;
    for (size_t i = 0; i < count; i++) {
        kept *item = find_or_add(keeper, &records[i]);
        /* A loaded actor may have walked out of the chunk that it is stored under. */
        if (!item || item->actor || !vx_i3_equal(item->stored.position.chunk, chunk->pos))
            continue;
        item->record.size = 0;
        vx_write_raw(&item->record, records[i].bytes.data, records[i].bytes.size);
        vx_map_put(&keeper->dormant, vx_key_number(records[i].id), item);
        wake(keeper, item);
    }
}

static size_t on_unloading(void *user, vx_chunk *chunk) {
    vx_keeper *keeper = user;
    vx_level_in_chunk(keeper->level, chunk->pos, &keeper->found);
    vx_level_lock(keeper->level);
    VX_EACH (actor, &keeper->found)
        if (!is_player(*actor))
            unload(keeper, *actor);
    vx_level_unlock(keeper->level);
    return keeper->found.count;
}

/* What the keeper knows already is newer than what was read. */
static void index_some(vx_keeper *keeper) {
    vx_stock *stock = &keeper->stock;
    for (int i = 0; i < INDEXED_PER_STEP && stock->actors.count; i++) {
        const vx_stored_actor *next = &stock->actors.items[--stock->actors.count];
        if (!find(keeper, next->id) && !vx_map_get(&keeper->erased, vx_key_number(next->id)))
            add(keeper, next->id, next->class_name, next->position);
    }
    if (stock->actors.count)
        return;
    vx_stock_free(stock);
    vx_map_free(&keeper->erased);
    keeper->index_complete = !keeper->stocktake_failure;
}

static void take_stock(void *user, vx_err err, vx_stock stock) {
    vx_keeper *keeper = user;
    keeper->stocktake = NULL;
    keeper->stock = stock;
    if (err) {
        keeper->stocktake_failure = vx_copy_string(vx_error_message());
        vx_stock_free(&keeper->stock);
    }
    index_some(keeper);
}

vx_err vx_keeper_complete_index(vx_keeper *keeper, vx_store *store, vx_pool *pool) {
    if (keeper->index_complete)
        return VX_OK;
    if (keeper->stocktake_failure) {
        vx_error_set("the stored actors: %s", keeper->stocktake_failure);
        free(keeper->stocktake_failure);
        keeper->stocktake_failure = NULL;
        return VX_ERR_IO;
    }
    if (!keeper->stocktake && !keeper->stock.actors.count)
        VX_TRY(vx_stocktake_start(store, pool, take_stock, keeper, &keeper->stocktake));
    return vx_fail(VX_ERR_BUSY, "the stored actors are being read");
}

vx_keeper *vx_keeper_create(vx_level *level, vx_loader *loader) {
    vx_keeper *keeper = VX_NEW(vx_keeper);
    keeper->level = level;
    keeper->loader = loader;
    level->watcher = (vx_level_watcher){keeper, on_changed, on_removing};
    vx_loader_watch(loader, (vx_loader_watcher){on_loaded, on_unloading, keeper});
    return keeper;
}

void vx_keeper_destroy(vx_keeper *keeper) {
    if (!keeper)
        return;
    keeper->level->watcher = (vx_level_watcher){0};
    vx_loader_watch(keeper->loader, (vx_loader_watcher){0});
    VX_MAP_EACH (entry, &keeper->index)
        shelve(keeper, entry->value);
    VX_EACH (page, &keeper->pages)
        free(*page);
    vx_array_free(&keeper->pages);
    vx_array_free(&keeper->free_slots);
    vx_array_free(&keeper->review.ids);
    vx_stock_free(&keeper->stock);
    VX_MAP_EACH (entry, &keeper->class_names)
        free(entry->value);
    vx_stocktake_cancel(keeper->stocktake);
    vx_map_free(&keeper->erased);
    free(keeper->stocktake_failure);
    vx_map_free(&keeper->index);
    vx_map_free(&keeper->dormant);
    vx_map_free(&keeper->class_names);
    vx_array_free(&keeper->changed);
    vx_array_free(&keeper->found);
    vx_writer_free(&keeper->scratch);
    free(keeper);
}

/* Looks for movement, and for having strayed from the loaded chunks. The level must be locked. */
static void visit(vx_keeper *keeper, vx_actor *actor) {
    if (!is_loaded(keeper, actor->motion.position) && !is_player(actor))
        unload(keeper, actor);
    else if (actor->persistent)
        write_actor(keeper, track(keeper, actor), true);
}

static void write_changed(vx_keeper *keeper) {
    for (int round = 0; round < MAX_ROUNDS && keeper->changed.count > 0; round++) {
        vx_level_lock(keeper->level);
        VX_EACH (id, &keeper->changed) {
            kept *item = find(keeper, *id);
            if (!item || !item->actor)
                continue;
            item->queued = false;
            write_actor(keeper, item, false);
            if (!is_loaded(keeper, item->actor->motion.position))
                unload(keeper, item->actor);
        }
        keeper->changed.count = 0;
        vx_level_unlock(keeper->level);
    }
}

void vx_keeper_step(vx_keeper *keeper) {
    vx_level *level = keeper->level;
    if (keeper->stock.actors.count)
        index_some(keeper);
    if (level->tick % WAKE_STEPS == 0 && !is_reviewing(keeper))
        begin_review(keeper, false);
    review_some(keeper);
    vx_level_lock(level);
    for (size_t i = level->tick % MOVEMENT_STEPS; i < level->actors.count; i += MOVEMENT_STEPS)
        visit(keeper, level->actors.items[i]);
    vx_level_unlock(level);
    write_changed(keeper);
}

/* From the list's end down: a removal moves the last actor forward, so none is missed. */
bool vx_keeper_flush_some(vx_keeper *keeper, size_t *left) {
    vx_level *level = keeper->level;
    const size_t end = VX_MIN(*left, level->actors.count);
    *left = end - VX_MIN(end, VX_ACTORS_PER_STEP);
    vx_level_lock(level);
    for (size_t i = *left; i < end; i++)
        visit(keeper, level->actors.items[i]);
    vx_level_unlock(level);
    write_changed(keeper);
    return *left == 0;
}

const vx_stored_actor *vx_keeper_find(const vx_keeper *keeper, vx_actor_id id) {
    const kept *item = find(keeper, id);
    return item ? &item->stored : NULL;
}

size_t vx_keeper_count(const vx_keeper *keeper) {
    return keeper->index.count;
}

size_t vx_keeper_slots(const vx_keeper *keeper) {
    return keeper->pages.count * PAGE_SLOTS;
}

const vx_stored_actor *vx_keeper_at(const vx_keeper *keeper, size_t slot, const vx_actor **loaded) {
    const kept *item = &keeper->pages.items[slot / PAGE_SLOTS][slot % PAGE_SLOTS];
    *loaded = item->actor;
    return item->stored.class_name ? &item->stored : NULL;
}

vx_leftovers *vx_keeper_leftovers(const vx_keeper *keeper, const vx_actor *actor) {
    kept *item = find(keeper, actor->id);
    return item && item->actor == actor ? &item->leftovers : NULL;
}

bool vx_keeper_is_dormant(const vx_keeper *keeper, vx_actor_id id) {
    const kept *item = vx_map_get(&keeper->dormant, vx_key_number(id));
    return item && is_loaded(keeper, item->stored.position);
}

vx_err vx_keeper_check_dormant(const vx_keeper *keeper, vx_actor_id id) {
    if (!vx_keeper_is_dormant(keeper, id))
        return VX_OK;
    const kept *item = find(keeper, id);
    if (item->refusal)
        return vx_fail(VX_ERR_REFUSED, "actor %" PRIu64 " is dormant: %s", id, item->refusal);
    VX_TRY(vx_context(check_room_and_class(keeper, item), "actor %" PRIu64 " is dormant", id));
    return vx_fail(VX_ERR_BUSY, "actor %" PRIu64 " is dormant, and wakes within a second", id);
}

void vx_keeper_erase(vx_keeper *keeper, vx_actor_id id) {
    kept *item = find(keeper, id);
    if (item && !item->actor)
        erase(keeper, item);
}

vx_err vx_keeper_discard(vx_keeper *keeper, vx_actor_id id) {
    kept *item = vx_map_get(&keeper->dormant, vx_key_number(id));
    if (!item)
        return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " is not dormant", id);
    erase(keeper, item);
    return VX_OK;
}

void vx_keeper_wake(vx_keeper *keeper) {
    vx_level_lock(keeper->level);
    VX_EACH (actor, &keeper->level->actors) {
        kept *item = find(keeper, (*actor)->id);
        if (item && item->actor == *actor)
            vx_actor_use_leftovers(keeper->level, *actor, &item->leftovers);
    }
    vx_level_unlock(keeper->level);
    keeper->review.resumes_at = keeper->review.woken = 0;
    begin_review(keeper, true);
    review_some(keeper);
}

bool vx_keeper_has_woken(const vx_keeper *keeper, size_t *woken) {
    *woken = keeper->review.woken;
    return !keeper->review.asked || !is_reviewing(keeper);
}

/* From the list's end down, like a flush. */
bool vx_keeper_thin_out(vx_keeper *keeper, vx_class_filter *leaves, const void *user,
                        vx_thinning *progress) {
    vx_level *level = keeper->level;
    size_t instances = 0;
    VX_MAP_EACH (entry, &level->factory->classes) {
        const vx_class *type = entry->value;
        if (leaves(user, type) && strcmp(type->id.text, VX_PLAYER_CLASS) != 0)
            instances += type->instances;
    }
    size_t *left = &progress->left;
    *left = progress->begun ? VX_MIN(*left, level->actors.count) : level->actors.count;
    progress->begun = true;
    if (instances <= MOVED_PER_STEP || *left == 0) {
        keeper->review.resumes_at = 0;
        return true;
    }
    keeper->review.resumes_at = level->tick + WAKE_STEPS;
    vx_level_lock(level);
    for (size_t looks = 0, moved = 0; *left && looks < INDEXED_PER_STEP && moved < MOVED_PER_STEP;
         looks++) {
        vx_actor *actor = level->actors.items[--*left];
        if (leaves(user, actor->type) && !is_player(actor)) {
            unload(keeper, actor);
            moved++;
        }
    }
    vx_level_unlock(level);
    return false;
}

vx_err vx_keeper_remove_class(vx_keeper *keeper, const char *name) {
    vx_level *level = keeper->level;
    vx_class *type;
    VX_TRY(vx_factory_find_class(level->factory, name, &type));
    if (strcmp(type->id.text, VX_PLAYER_CLASS) == 0)
        return vx_fail(VX_ERR_REFUSED, "players need the class %s", VX_PLAYER_CLASS);
    for (int round = 0; round < MAX_ROUNDS && type->instances > 0; round++) {
        vx_level_lock(level);
        VX_EACH (actor, &level->actors)
            if ((*actor)->type == type)
                unload(keeper, *actor);
        vx_level_unlock(level);
    }
    return vx_factory_remove_class(level->factory, type);
}
