/* Ties a level to a loader: persistent actors leave and return with their chunk, exactly once.
 * Main thread only, and never while the level is locked.
 *
 * To reach an actor that may not be loaded: vx_keeper_find(), hold the chunk of its position, and
 * once that has arrived vx_level_find() has it, unless it is dormant. An actor that is spawned in
 * or moved to a chunk that is not loaded is stored there, and leaves the level, in that step. */
#pragma once

#include "world/level/record.h"
#include "world/storage/loader.h"

typedef struct vx_keeper vx_keeper;

/* The share of work on all actors that one step does. */
enum { VX_ACTORS_PER_STEP = 1024 };

/* A persistent actor, loaded or not, as it was last written. */
typedef struct vx_stored_actor {
    vx_actor_id id;
    const char *class_name;
    vx_pos position;
} vx_stored_actor;

/* Call it before any chunk is loaded or actor spawned. */
vx_keeper *vx_keeper_create(vx_level *level, vx_loader *loader) VX_ALLOCATES;
/* Writes nothing, and leaves the level's actors where they are. */
void vx_keeper_destroy(vx_keeper *keeper);

/* After vx_loader_step() and before the commit. Writes this step's spawns, destructions, teleports
 * and changed properties, and a share of the actors that only moved. */
void vx_keeper_step(vx_keeper *keeper);
/* Writes all that moved, a share at each call. `*left` starts as SIZE_MAX. True when it is done. */
bool vx_keeper_flush_some(vx_keeper *keeper, size_t *left);

/* So that a large world starts as fast as a small one, the keeper knows at first only the actors
 * whose chunks have loaded. This has it learn of the rest. VX_ERR_BUSY until it has. */
vx_err vx_keeper_complete_index(vx_keeper *keeper, vx_store *store, vx_pool *pool);
/* NULL if it knows no persistent actor of the id. Good until the next step. */
const vx_stored_actor *vx_keeper_find(const vx_keeper *keeper, vx_actor_id id);
/* How many persistent actors it knows. */
size_t vx_keeper_count(const vx_keeper *keeper);
/* Each keeps one slot below this for as long as it exists, so a walk may last many steps. */
size_t vx_keeper_slots(const vx_keeper *keeper);
/* NULL for a free slot. `*loaded` is NULL for one that is unloaded or dormant. The class's name
 * lasts as long as the keeper. */
const vx_stored_actor *vx_keeper_at(const vx_keeper *keeper, size_t slot, const vx_actor **loaded);

/* What is kept for a loaded actor besides its components. NULL unless it is persistent. */
vx_leftovers *vx_keeper_leftovers(const vx_keeper *keeper, const vx_actor *actor);

/* A dormant actor's chunk is loaded, but it cannot be: its class is missing, or the level is full.
 * For such an actor this fails with the reason, and for any other id it is VX_OK. */
vx_err vx_keeper_check_dormant(const vx_keeper *keeper, vx_actor_id id);
bool vx_keeper_is_dormant(const vx_keeper *keeper, vx_actor_id id);
/* Destroys an actor that is not in the level, if there is one of the id, without its callbacks. */
void vx_keeper_erase(vx_keeper *keeper, vx_actor_id id);
/* Destroys a dormant actor. VX_ERR_NOT_FOUND for any other id. */
vx_err vx_keeper_discard(vx_keeper *keeper, vx_actor_id id);
/* Brings back the dormant actors that can be: a share at once, and the rest in the next steps.
 * Loaded actors get back their stored components whose types were missing. Call it after adding
 * classes or types. */
void vx_keeper_wake(vx_keeper *keeper);
/* False while that is under way. `*woken` is how many it has brought back. */
bool vx_keeper_has_woken(const vx_keeper *keeper, size_t *woken);

/* All zeroes at the start. */
typedef struct vx_thinning {
    bool begun;
    size_t left;
} vx_thinning;

typedef bool vx_class_filter(const void *user, const vx_class *type);
/* Prepares for removing the classes that `leaves` accepts, by taking a share of their actors out at
 * each call. True once few are left. If the calls stop, they return. */
bool vx_keeper_thin_out(vx_keeper *keeper, vx_class_filter *leaves, const void *user,
                        vx_thinning *progress);
/* Its persistent actors go dormant, and the others are destroyed. The players' class is refused. */
vx_err vx_keeper_remove_class(vx_keeper *keeper, const char *name);
