/* Ties a level to a loader: persistent actors leave and return with their chunk, exactly once.
 * Main thread only, and never while the level is locked.
 *
 * To reach an actor that may not be loaded: vx_actor_store_find(), hold the chunk of its position,
 * and once that has arrived vx_level_find() has it, unless it is dormant. An actor that is spawned
 * in or moved to a chunk that is not loaded is stored there, and leaves the level, in that step. */
#pragma once

#include "world/level/record.h"
#include "world/level/stored_actor.h"
#include "world/storage/loader.h"

typedef struct vx_actor_store vx_actor_store;

/* The share of work on all actors that one step does. */
enum { VX_ACTORS_PER_STEP = 1024 };

/* Call it before any chunk is loaded or actor spawned. */
vx_actor_store *vx_actor_store_create(vx_level *level, vx_loader *loader) VX_ALLOCATES;
/* Writes nothing, and leaves the level's actors where they are. */
void vx_actor_store_destroy(vx_actor_store *actor_store);

/* After vx_loader_step() and before the commit. Writes this step's spawns, destructions, teleports
 * and changed properties, and a share of the actors that only moved. */
void vx_actor_store_step(vx_actor_store *actor_store);
/* Writes what has changed since, as callbacks in another world can cause. False if nothing had. */
bool vx_actor_store_write_changes(vx_actor_store *actor_store);
/* Writes all that moved, a share at each call. `*left` starts as SIZE_MAX. True when it is done. */
bool vx_actor_store_flush_some(vx_actor_store *actor_store, size_t *left);

/* So that a large world starts as fast as a small one, the actor store knows at first only the
 * actors whose chunks have loaded. This has it learn of the rest. VX_ERR_BUSY until it has. */
vx_err vx_actor_store_complete_index(vx_actor_store *actor_store, vx_store *store, vx_pool *pool);
/* NULL if it knows no persistent actor of the id. Good until the next step. */
const vx_stored_actor *vx_actor_store_find(const vx_actor_store *actor_store, vx_actor_id id);
/* How many persistent actors it knows. */
size_t vx_actor_store_count(const vx_actor_store *actor_store);
/* Each keeps one slot below this for as long as it exists, so a walk may last many steps. */
size_t vx_actor_store_slots(const vx_actor_store *actor_store);
/* NULL for a free slot. `*loaded` is NULL for one that is unloaded or dormant. The class's name
 * lasts as long as the actor store. */
const vx_stored_actor *vx_actor_store_at(const vx_actor_store *actor_store, size_t slot,
                                         const vx_actor **loaded);

/* What is kept for a loaded actor besides its components. NULL unless it is persistent. */
vx_unknown_fields *vx_actor_store_unknown_fields(const vx_actor_store *actor_store,
                                                 const vx_actor *actor);

/* A dormant actor's chunk is loaded, but it cannot be: its class is missing, or the level is full.
 * For such an actor this fails with the reason, and for any other id it is VX_OK. */
vx_err vx_actor_store_check_dormant(const vx_actor_store *actor_store, vx_actor_id id);
bool vx_actor_store_is_dormant(const vx_actor_store *actor_store, vx_actor_id id);
/* Stores a persistent actor and takes it out of the level, which may be locked. It is dormant until
 * there is room. */
void vx_actor_store_put_away(vx_actor_store *actor_store, vx_actor *actor);
/* Destroys an actor that is not in the level, if there is one of the id, without its callbacks. */
void vx_actor_store_erase(vx_actor_store *actor_store, vx_actor_id id);
/* Destroys a dormant actor. VX_ERR_NOT_FOUND for any other id. */
vx_err vx_actor_store_discard(vx_actor_store *actor_store, vx_actor_id id);
/* Brings back the dormant actors that can be: a share at once, and the rest in the next steps.
 * Loaded actors get back their stored components whose types were missing. Call it after adding
 * classes or types. */
void vx_actor_store_wake(vx_actor_store *actor_store);
/* False while that is under way. `*woken` is how many it has brought back. */
bool vx_actor_store_has_woken(const vx_actor_store *actor_store, size_t *woken);

/* All zeroes at the start. */
typedef struct vx_drain_progress {
    bool begun;
    size_t left;
} vx_drain_progress;

typedef bool vx_class_filter(const void *user, const vx_class *type);
/* Prepares for removing the classes that `leaves` accepts, by taking a share of their actors out at
 * each call. True once few are left. If the calls stop, they return. */
bool vx_actor_store_drain(vx_actor_store *actor_store, vx_class_filter *leaves, const void *user,
                          vx_drain_progress *progress);
/* The class's persistent actors go dormant, and the others are destroyed. */
void vx_actor_store_unload_class(vx_actor_store *actor_store, const vx_class *type);
