#include "world/level/actor_store.h"

#include <inttypes.h>

#include "core/log.h"
#include "world/level/actor_scan.h"
#include "world/level/blame.h"
#include "world/level/builtin.h"
#include "world/level/component.h"
#include "world/level/record.h"
#include "world/level/save_schedule.h"

enum {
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
    vx_unknown_fields unknown_fields;
    uint64_t turn; /* the tick at which its movement is next saved; past if none is planned */
    uint8_t warps; /* the actor's, at its last write */
    bool queued;   /* in the actor store's `changed` */
    bool leaving;  /* its actor is being unloaded, not destroyed */
    char *refusal; /* why it is dormant, if its class is there and the level has room */
} kept;

struct vx_actor_store {
    vx_level *level;
    vx_loader *loader;
    VX_ARRAY(kept *) pages, free_slots; /* a free slot is all zeroes */
    vx_map index, dormant;              /* from ids to kept */
    vx_map class_names;                 /* one copy of each */
    vx_actor_ids changed;
    vx_save_schedule schedule;
    vx_actor_id returning; /* is being restored, which is no change */
    vx_writer scratch;
    vx_actor_list found;

    struct {
        vx_actor_ids ids; /* of the dormant, when it began */
        size_t next, woken;
        bool asked;          /* by vx_actor_store_wake() */
        uint64_t resumes_at; /* a tick: it waits while classes are being thinned out */
    } review;

    bool index_complete;
    vx_actor_scan *actor_scan; /* while one is under way */
    vx_scanned_actors scanned; /* what it has read, and is not in the index yet */
    vx_map erased;             /* the ids of those destroyed meanwhile */
    char *actor_scan_failure;
};

static kept *find(const vx_actor_store *actor_store, vx_actor_id id) {
    return vx_map_get(&actor_store->index, vx_key_number(id));
}

static kept *take_slot(vx_actor_store *actor_store) {
    if (actor_store->free_slots.count == 0) {
        kept *page = vx_alloc(PAGE_SLOTS, sizeof *page);
        vx_array_push(&actor_store->pages, page);
        for (size_t i = PAGE_SLOTS; i-- > 0;)
            vx_array_push(&actor_store->free_slots, &page[i]);
    }
    return actor_store->free_slots.items[--actor_store->free_slots.count];
}

static kept *add(vx_actor_store *actor_store, vx_actor_id id, const char *class_name,
                 vx_pos position) {
    char *name = vx_map_get(&actor_store->class_names, vx_key_string(class_name));
    if (!name) {
        name = vx_copy_string(class_name);
        vx_map_put(&actor_store->class_names, vx_key_string(name), name);
    }
    kept *item = take_slot(actor_store);
    item->stored = (vx_stored_actor){id, name, position};
    vx_map_put(&actor_store->index, vx_key_number(id), item);
    return item;
}

/* Drops all but what the index needs. */
static void drop_details(vx_actor_store *actor_store, kept *item) {
    vx_map_remove(&actor_store->dormant, vx_key_number(item->stored.id));
    vx_writer_free(&item->record);
    vx_unknown_fields_free(&item->unknown_fields);
    free(item->refusal);
    *item = (kept){.stored = item->stored};
}

static bool is_loaded(const vx_actor_store *actor_store, vx_pos position) {
    return vx_world_chunk(actor_store->level->world, position.chunk) != NULL;
}

static bool is_player(const vx_actor *actor) {
    return strcmp(actor->type->id.text, VX_PLAYER_CLASS) == 0;
}

static void erase(vx_actor_store *actor_store, kept *item) {
    if (item->record.size > 0 || !item->actor)
        vx_loader_delete_actor(actor_store->loader, item->stored.position.chunk, item->stored.id);
    drop_details(actor_store, item);
    if (actor_store->actor_scan || actor_store->scanned.actors.count)
        vx_map_put(&actor_store->erased, vx_key_number(item->stored.id), actor_store);
    vx_map_remove(&actor_store->index, vx_key_number(item->stored.id));
    *item = (kept){0};
    vx_array_push(&actor_store->free_slots, item);
}

static bool only_moved(vx_bytes before, const vx_saved_actor *now) {
    vx_saved_actor old;
    return before.size > 0 && vx_read_actor(before, &old) == VX_OK &&
           strcmp(old.name, now->name) == 0 && old.blame.instigator == now->blame.instigator &&
           vx_bytes_equal(old.components, now->components);
}

/* Writes a loaded actor if it has changed, or `with_movement` if it differs at all. */
static void write_actor(vx_actor_store *actor_store, kept *item, bool with_movement) {
    const vx_actor *actor = item->actor;
    actor_store->scratch.size = 0;
    vx_write_actor(&actor_store->scratch, actor_store->level, actor, &item->unknown_fields);
    vx_bytes before = vx_writer_bytes(&item->record),
             after = vx_writer_bytes(&actor_store->scratch);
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
        vx_loader_delete_actor(actor_store->loader, item->stored.position.chunk, actor->id);
    vx_loader_put_actor(actor_store->loader, now.motion.position.chunk, actor->id, after);
    item->stored.position = now.motion.position;
    item->warps = actor->warps;
    item->record.size = 0;
    vx_write_raw(&item->record, after.data, after.size);
}

static kept *track(vx_actor_store *actor_store, vx_actor *actor) {
    kept *item = find(actor_store, actor->id);
    if (!item) {
        item = add(actor_store, actor->id, actor->type->id.text, actor->motion.position);
        item->actor = actor;
    }
    return item;
}

static void on_changed(void *user, vx_actor *actor) {
    vx_actor_store *actor_store = user;
    if (!actor->persistent || actor->id == actor_store->returning)
        return;
    kept *item = track(actor_store, actor);
    if (item->queued || item->actor != actor)
        return;
    vx_array_push(&actor_store->changed, actor->id);
    item->queued = true;
}

static void on_removing(void *user, vx_actor *actor) {
    vx_actor_store *actor_store = user;
    kept *item = actor->persistent ? find(actor_store, actor->id) : NULL;
    actor->persistent = false; /* so that its destructors change nothing */
    if (!item || item->actor != actor)
        return;
    if (!item->leaving) {
        erase(actor_store, item);
        return;
    }
    write_actor(actor_store, item, true);
    actor->stays_stored = true;
    if (item->record.size > 0 && is_loaded(actor_store, item->stored.position)) {
        item->actor = NULL;
        item->leaving = item->queued = false;
        vx_map_put(&actor_store->dormant, vx_key_number(actor->id), item);
    } else {
        drop_details(actor_store, item);
    }
}

/* Takes the actor out of the level. A persistent one's record stays. */
static void unload(vx_actor_store *actor_store, vx_actor *actor) {
    if (actor->state == VX_ACTOR_DOOMED)
        return;
    if (actor->persistent)
        track(actor_store, actor)->leaving = true;
    vx_level_destroy_actor(actor_store->level, actor);
}

static vx_err check_room_and_class(const vx_actor_store *actor_store, const kept *item) {
    const vx_level *level = actor_store->level;
    if (!vx_map_get(&level->factory->classes, vx_key_string(item->stored.class_name)))
        return vx_fail(VX_ERR_NOT_FOUND, "its class %s is missing", item->stored.class_name);
    if (vx_level_room(level) == 0)
        return vx_fail(VX_ERR_LIMIT, "the limit of %zu actors is reached", level->max_actors);
    return VX_OK;
}

static vx_err restore(vx_actor_store *actor_store, kept *item) {
    vx_saved_actor saved;
    vx_actor_ref spawned;
    VX_TRY(vx_read_actor(vx_writer_bytes(&item->record), &saved));
    vx_spawn_def def = {.motion = saved.motion, .look = saved.look, .id = item->stored.id};
    actor_store->returning = def.id;
    vx_err err = vx_actor_restore(actor_store->level, saved.class_id.text, def, saved.components,
                                  &item->unknown_fields, &spawned);
    actor_store->returning = 0;
    VX_TRY(err);
    item->actor = spawned.actor;
    item->warps = item->actor->warps;
    vx_blame_restore(actor_store->level, item->actor, saved.blame);
    item->actor->persistent = true; /* even if its class has since become transient */
    memcpy(item->actor->name, saved.name, strlen(saved.name) + 1);
    /* Its first callbacks may have moved items, whose other owner is saved in this step. */
    if (vx_component_get(actor_store->level, item->actor, VX_INVENTORY))
        on_changed(actor_store, item->actor);
    return VX_OK;
}

/* `item` is dormant, and may be gone afterwards: its callbacks can destroy it. */
static bool wake(vx_actor_store *actor_store, kept *item) {
    free(item->refusal);
    item->refusal = NULL;
    if (check_room_and_class(actor_store, item))
        return false;
    vx_level_lock(actor_store->level);
    vx_err err = restore(actor_store, item);
    if (err) {
        item->refusal = vx_copy_string(vx_error_message());
        vx_log_error("actor %" PRIu64 " stays dormant: %s", item->stored.id, item->refusal);
    } else {
        vx_map_remove(&actor_store->dormant, vx_key_number(item->stored.id));
    }
    vx_level_unlock(actor_store->level);
    return !err;
}

static bool is_reviewing(const vx_actor_store *actor_store) {
    return actor_store->review.next < actor_store->review.ids.count;
}

static void begin_review(vx_actor_store *actor_store, bool asked) {
    actor_store->review.ids.count = actor_store->review.next = 0;
    actor_store->review.asked = asked;
    VX_MAP_EACH (entry, &actor_store->dormant)
        vx_array_push(&actor_store->review.ids, entry->key.low);
}

/* Those that were refused get another try only when it was asked for. */
static void review_some(vx_actor_store *actor_store) {
    if (actor_store->level->tick < actor_store->review.resumes_at)
        return;
    for (size_t looks = 0, woken = 0;
         is_reviewing(actor_store) && looks < VX_ACTORS_PER_STEP && woken < MOVED_PER_STEP;
         looks++) {
        const vx_actor_id id = actor_store->review.ids.items[actor_store->review.next++];
        kept *item = vx_map_get(&actor_store->dormant, vx_key_number(id));
        if (item && !is_loaded(actor_store, item->stored.position)) {
            drop_details(actor_store, item);
        } else if (item && (actor_store->review.asked || !item->refusal) &&
                   wake(actor_store, item)) {
            woken++;
            actor_store->review.woken += actor_store->review.asked;
        }
    }
}

static kept *find_or_add(vx_actor_store *actor_store, const vx_actor_record *record) {
    kept *item = find(actor_store, record->id);
    vx_saved_actor saved;
    if (item)
        return item;
    if (vx_read_actor(record->bytes, &saved) == VX_OK)
        return add(actor_store, record->id, saved.class_id.text, saved.motion.position);
    vx_log_error("actor %" PRIu64 " is kept, but left out: %s", record->id, vx_error_message());
    return NULL;
}

static void on_loaded(void *user, vx_chunk *chunk, const vx_actor_record *records, size_t count) {
    vx_actor_store *actor_store = user;
    for (size_t i = 0; i < count; i++) {
        kept *item = find_or_add(actor_store, &records[i]);
        /* A loaded actor may have walked out of the chunk that it is stored under. */
        if (!item || item->actor || !vx_i3_equal(item->stored.position.chunk, chunk->pos))
            continue;
        item->record.size = 0;
        vx_write_raw(&item->record, records[i].bytes.data, records[i].bytes.size);
        vx_map_put(&actor_store->dormant, vx_key_number(records[i].id), item);
        wake(actor_store, item);
    }
}

static size_t on_unloading(void *user, vx_chunk *chunk) {
    vx_actor_store *actor_store = user;
    vx_level_in_chunk(actor_store->level, chunk->pos, &actor_store->found);
    vx_level_lock(actor_store->level);
    VX_EACH (actor, &actor_store->found)
        if (!is_player(*actor))
            unload(actor_store, *actor);
    vx_level_unlock(actor_store->level);
    return actor_store->found.count;
}

/* What the actor store knows already is newer than what was read. */
static void index_some(vx_actor_store *actor_store) {
    vx_scanned_actors *scanned = &actor_store->scanned;
    for (int i = 0; i < INDEXED_PER_STEP && scanned->actors.count; i++) {
        const vx_stored_actor *next = &scanned->actors.items[--scanned->actors.count];
        if (!find(actor_store, next->id) &&
            !vx_map_get(&actor_store->erased, vx_key_number(next->id)))
            add(actor_store, next->id, next->class_name, next->position);
    }
    if (scanned->actors.count)
        return;
    vx_scanned_actors_free(scanned);
    vx_map_free(&actor_store->erased);
    actor_store->index_complete = !actor_store->actor_scan_failure;
}

static void take_scanned(void *user, vx_err err, vx_scanned_actors scanned) {
    vx_actor_store *actor_store = user;
    actor_store->actor_scan = NULL;
    actor_store->scanned = scanned;
    if (err) {
        actor_store->actor_scan_failure = vx_copy_string(vx_error_message());
        vx_scanned_actors_free(&actor_store->scanned);
    }
    index_some(actor_store);
}

vx_err vx_actor_store_complete_index(vx_actor_store *actor_store, vx_store *store, vx_pool *pool) {
    if (actor_store->index_complete)
        return VX_OK;
    if (actor_store->actor_scan_failure) {
        vx_error_set("the stored actors: %s", actor_store->actor_scan_failure);
        free(actor_store->actor_scan_failure);
        actor_store->actor_scan_failure = NULL;
        return VX_ERR_IO;
    }
    if (!actor_store->actor_scan && !actor_store->scanned.actors.count)
        VX_TRY(
            vx_actor_scan_start(store, pool, take_scanned, actor_store, &actor_store->actor_scan));
    return vx_fail(VX_ERR_BUSY, "the stored actors are being read");
}

vx_actor_store *vx_actor_store_create(vx_level *level, vx_loader *loader) {
    vx_actor_store *actor_store = VX_NEW(vx_actor_store);
    actor_store->level = level;
    actor_store->loader = loader;
    level->watcher = (vx_level_watcher){actor_store, on_changed, on_removing};
    vx_loader_watch(loader, (vx_loader_watcher){on_loaded, on_unloading, actor_store});
    return actor_store;
}

void vx_actor_store_destroy(vx_actor_store *actor_store) {
    if (!actor_store)
        return;
    actor_store->level->watcher = (vx_level_watcher){0};
    vx_loader_watch(actor_store->loader, (vx_loader_watcher){0});
    VX_MAP_EACH (entry, &actor_store->index)
        drop_details(actor_store, entry->value);
    VX_EACH (page, &actor_store->pages)
        free(*page);
    vx_array_free(&actor_store->pages);
    vx_array_free(&actor_store->free_slots);
    vx_array_free(&actor_store->review.ids);
    vx_scanned_actors_free(&actor_store->scanned);
    VX_MAP_EACH (entry, &actor_store->class_names)
        free(entry->value);
    vx_actor_scan_cancel(actor_store->actor_scan);
    vx_map_free(&actor_store->erased);
    free(actor_store->actor_scan_failure);
    vx_map_free(&actor_store->index);
    vx_map_free(&actor_store->dormant);
    vx_map_free(&actor_store->class_names);
    vx_array_free(&actor_store->changed);
    vx_save_schedule_free(&actor_store->schedule);
    vx_array_free(&actor_store->found);
    vx_writer_free(&actor_store->scratch);
    free(actor_store);
}

static bool has_strayed(const vx_actor_store *actor_store, const vx_actor *actor) {
    return !is_loaded(actor_store, actor->motion.position) && !is_player(actor);
}

/* Looks for movement, and for having strayed from the loaded chunks. The level must be locked. */
static void visit(vx_actor_store *actor_store, vx_actor *actor) {
    if (has_strayed(actor_store, actor))
        unload(actor_store, actor);
    else if (actor->persistent)
        write_actor(actor_store, track(actor_store, actor), true);
}

static void save_movement(vx_actor_store *actor_store, kept *item) {
    const vx_level *level = actor_store->level;
    const vx_actor *actor = item->actor;
    write_actor(actor_store, item, true);
    item->turn =
        vx_save_schedule_add(&actor_store->schedule, actor->id, actor->motion.position.chunk,
                             level->tick, level->actors.count);
}

/* A share of the level's list is searched for strays, and for actors that have no turn yet. */
static void follow_movement(vx_actor_store *actor_store) {
    const vx_level *level = actor_store->level;
    const vx_actor_ids *due = vx_save_schedule_take(&actor_store->schedule, level->tick);
    VX_EACH (id, due) {
        kept *item = find(actor_store, *id);
        if (item && item->actor && item->turn == level->tick &&
            is_loaded(actor_store, item->actor->motion.position))
            save_movement(actor_store, item);
    }
    for (size_t i = level->tick % VX_MOVEMENT_STEPS; i < level->actors.count;
         i += VX_MOVEMENT_STEPS) {
        vx_actor *actor = level->actors.items[i];
        if (has_strayed(actor_store, actor))
            unload(actor_store, actor);
        else if (actor->persistent && track(actor_store, actor)->turn <= level->tick)
            save_movement(actor_store, track(actor_store, actor));
    }
}

static void write_changed(vx_actor_store *actor_store) {
    for (int round = 0; round < MAX_ROUNDS && actor_store->changed.count > 0; round++) {
        vx_level_lock(actor_store->level);
        VX_EACH (id, &actor_store->changed) {
            kept *item = find(actor_store, *id);
            if (!item || !item->actor)
                continue;
            item->queued = false;
            write_actor(actor_store, item, false);
            if (!is_loaded(actor_store, item->actor->motion.position))
                unload(actor_store, item->actor);
        }
        actor_store->changed.count = 0;
        vx_level_unlock(actor_store->level);
    }
}

bool vx_actor_store_write_changes(vx_actor_store *actor_store) {
    const bool any = actor_store->changed.count > 0;
    write_changed(actor_store);
    return any;
}

void vx_actor_store_step(vx_actor_store *actor_store) {
    vx_level *level = actor_store->level;
    if (actor_store->scanned.actors.count)
        index_some(actor_store);
    if (level->tick % WAKE_STEPS == 0 && !is_reviewing(actor_store))
        begin_review(actor_store, false);
    review_some(actor_store);
    vx_level_lock(level);
    follow_movement(actor_store);
    vx_level_unlock(level);
    write_changed(actor_store);
}

/* From the list's end down: a removal moves the last actor forward, so none is missed. */
bool vx_actor_store_flush_some(vx_actor_store *actor_store, size_t *left) {
    vx_level *level = actor_store->level;
    const size_t end = VX_MIN(*left, level->actors.count);
    *left = end - VX_MIN(end, VX_ACTORS_PER_STEP);
    vx_level_lock(level);
    for (size_t i = *left; i < end; i++)
        visit(actor_store, level->actors.items[i]);
    vx_level_unlock(level);
    write_changed(actor_store);
    return *left == 0;
}

const vx_stored_actor *vx_actor_store_find(const vx_actor_store *actor_store, vx_actor_id id) {
    const kept *item = find(actor_store, id);
    return item ? &item->stored : NULL;
}

size_t vx_actor_store_count(const vx_actor_store *actor_store) {
    return actor_store->index.count;
}

size_t vx_actor_store_slots(const vx_actor_store *actor_store) {
    return actor_store->pages.count * PAGE_SLOTS;
}

const vx_stored_actor *vx_actor_store_at(const vx_actor_store *actor_store, size_t slot,
                                         const vx_actor **loaded) {
    const kept *item = &actor_store->pages.items[slot / PAGE_SLOTS][slot % PAGE_SLOTS];
    *loaded = item->actor;
    return item->stored.class_name ? &item->stored : NULL;
}

vx_unknown_fields *vx_actor_store_unknown_fields(const vx_actor_store *actor_store,
                                                 const vx_actor *actor) {
    kept *item = find(actor_store, actor->id);
    return item && item->actor == actor ? &item->unknown_fields : NULL;
}

bool vx_actor_store_is_dormant(const vx_actor_store *actor_store, vx_actor_id id) {
    const kept *item = vx_map_get(&actor_store->dormant, vx_key_number(id));
    return item && is_loaded(actor_store, item->stored.position);
}

vx_err vx_actor_store_check_dormant(const vx_actor_store *actor_store, vx_actor_id id) {
    if (!vx_actor_store_is_dormant(actor_store, id))
        return VX_OK;
    const kept *item = find(actor_store, id);
    if (item->refusal)
        return vx_fail(VX_ERR_REFUSED, "actor %" PRIu64 " is dormant: %s", id, item->refusal);
    VX_TRY(vx_context(check_room_and_class(actor_store, item), "actor %" PRIu64 " is dormant", id));
    return vx_fail(VX_ERR_BUSY, "actor %" PRIu64 " is dormant, and wakes within a second", id);
}

void vx_actor_store_put_away(vx_actor_store *actor_store, vx_actor *actor) {
    unload(actor_store, actor);
}

void vx_actor_store_erase(vx_actor_store *actor_store, vx_actor_id id) {
    kept *item = find(actor_store, id);
    if (item && !item->actor)
        erase(actor_store, item);
}

vx_err vx_actor_store_discard(vx_actor_store *actor_store, vx_actor_id id) {
    kept *item = vx_map_get(&actor_store->dormant, vx_key_number(id));
    if (!item)
        return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " is not dormant", id);
    erase(actor_store, item);
    return VX_OK;
}

void vx_actor_store_wake(vx_actor_store *actor_store) {
    vx_level_lock(actor_store->level);
    /* By slot, since a look-up for each actor takes far longer. */
    for (size_t slot = 0; slot < vx_actor_store_slots(actor_store); slot++) {
        kept *item = &actor_store->pages.items[slot / PAGE_SLOTS][slot % PAGE_SLOTS];
        if (item->actor && item->unknown_fields.components.size)
            vx_actor_apply_unknown_fields(actor_store->level, item->actor, &item->unknown_fields);
    }
    vx_level_unlock(actor_store->level);
    actor_store->review.resumes_at = actor_store->review.woken = 0;
    begin_review(actor_store, true);
    review_some(actor_store);
}

bool vx_actor_store_has_woken(const vx_actor_store *actor_store, size_t *woken) {
    *woken = actor_store->review.woken;
    return !actor_store->review.asked || !is_reviewing(actor_store);
}

/* From the list's end down, like a flush. */
bool vx_actor_store_drain(vx_actor_store *actor_store, vx_class_filter *leaves, const void *user,
                          vx_drain_progress *progress) {
    vx_level *level = actor_store->level;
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
        actor_store->review.resumes_at = 0;
        return true;
    }
    actor_store->review.resumes_at = level->tick + WAKE_STEPS;
    vx_level_lock(level);
    for (size_t looks = 0, moved = 0; *left && looks < INDEXED_PER_STEP && moved < MOVED_PER_STEP;
         looks++) {
        vx_actor *actor = level->actors.items[--*left];
        if (leaves(user, actor->type) && !is_player(actor)) {
            unload(actor_store, actor);
            moved++;
        }
    }
    vx_level_unlock(level);
    return false;
}

void vx_actor_store_unload_class(vx_actor_store *actor_store, const vx_class *type) {
    vx_level *level = actor_store->level;
    bool found = true;
    for (int round = 0; round < MAX_ROUNDS && found && type->instances; round++) {
        found = false;
        vx_level_lock(level);
        VX_EACH (actor, &level->actors)
            if ((*actor)->type == type) {
                unload(actor_store, *actor);
                found = true;
            }
        vx_level_unlock(level);
    }
}
