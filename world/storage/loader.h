/* Keeps a vx_world filled with the chunks that somebody holds, and hands its edits to the save.
 * Main thread only. Chunks arrive during vx_pool_poll(), vx_loader_step() and
 * vx_loader_decorate_next(), and leave only during vx_loader_step(). */
#pragma once

#include "core/pool.h"
#include "world/blocks/world.h"
#include "world/storage/save.h"
#include "world/storage/undecorated.h"

typedef struct vx_loader vx_loader;

/* Fills a chunk whose record cannot be read. No mod defines it, so it is a missing type. */
#define VX_DAMAGED_BLOCK_ID "base:damaged"

typedef struct vx_actor_record {
    uint64_t id;
    vx_bytes bytes;
} vx_actor_record;

typedef struct vx_loader_def {
    /* These three must outlive the loader. If world->fields is set, it is kept supplied. */
    vx_save *save;
    vx_world *world;
    vx_pool *pool;
    vx_bytes recipe; /* from vx_recipe_build(), for regions not explored yet; copied */

    uint32_t grace_steps;      /* how long a chunk stays after its last release */
    uint32_t checkpoint_steps; /* how long an edited chunk waits to be written whole */
    uint32_t history_days;     /* how long the journal is kept; 0 is for ever */
    /* How many new regions may be explored while the store is full. Then loading waits for it. */
    uint32_t regions_while_full;
    bool purges_journal; /* see purge.h. Its commits come at times that no replay could repeat. */
    /* If set, it is asked once a step in place of vx_store_full(). */
    bool (*is_store_full)(void *user);
    void *user;
} vx_loader_def;

vx_loader_def vx_loader_def_default(void);

/* Call it once the mods' block types are defined. It replays what the journal has beyond the
 * stored chunks. */
vx_err vx_loader_create(const vx_loader_def *def, vx_loader **loader);
/* Cancels its tasks without waiting, and calls nobody. The chunks stay in the world. */
void vx_loader_destroy(vx_loader *loader);

/* For the regions that are explored from now on. It fails as vx_generator_create() does. */
vx_err vx_loader_set_recipe(vx_loader *loader, vx_bytes recipe);
void vx_loader_set_history_days(vx_loader *loader, uint32_t days);
/* Starts on no more than so many chunks in a step, apart from urgent ones. 0 ends that. */
void vx_loader_throttle(vx_loader *loader, unsigned chunks_per_step);
/* Call it after the field of a block type has changed. Blocks of a type that had none before begin
 * to give it out some steps later, once their region has been searched. */
void vx_loader_follow_fields(vx_loader *loader);

typedef struct vx_loader_watcher {
    /* Either may be NULL. They may hold, release and write actor records, but not change blocks.
     * `actors` are in order of id, and good during the call. */
    void (*loaded)(void *user, vx_chunk *chunk, const vx_actor_record *actors, size_t count);
    size_t (*unloading)(void *user, vx_chunk *chunk); /* returns how many actors it dealt with */
    void *user;
} vx_loader_watcher;

/* Replaces the watcher, which is at first all zeroes. */
void vx_loader_watch(vx_loader *loader, vx_loader_watcher watcher);

/* One mod's pass with one chunk. */
typedef struct vx_decoration {
    vx_ivec3 chunk;
    vx_voxels *voxels; /* to be left as they are after a failure */
    bool empty;        /* the terrain is all air */
    bool late;         /* the chunk is in the world, and the changes are journaled */
    uint32_t author;   /* of those; for the decorator to set */
} vx_decoration;

typedef enum vx_decoration_result {
    VX_DECORATION_UNCHANGED,
    VX_DECORATION_CHANGED,
    VX_DECORATION_FAILED,
    VX_DECORATION_STOPPED, /* failed, at the cost of its whole budget */
} vx_decoration_result;

/* A mod has one successful pass with each generated chunk: before that enters the world, or else as
 * soon as it works. Regions that were first explored while no mod decorated are left as they are.
 */
typedef struct vx_decorating_mod {
    vx_decorator_name name;
    enum {
        VX_DECORATOR_NONE, /* it runs, and has none */
        VX_DECORATOR_OFF,  /* it does not run, and may have one */
        VX_DECORATOR_WORKS,
    } state;
    bool wants_empty; /* also chunks that are all air */
    vx_decoration_result (*decorate)(void *user, vx_decoration *pass);
    void *user;
} vx_decorating_mod;

/* Before vx_loader_decorate_next() in each step: clear, add each mod that has code, in load order,
 * and finish. A mod that has decorated before, and is now left out, counts as off. */
void vx_loader_clear_decorators(vx_loader *loader);
void vx_loader_add_decorator(vx_loader *loader, vx_decorating_mod mod);
void vx_loader_finish_decorators(vx_loader *loader);
/* For a mod that may have been mended: its missed passes are tried at once. */
void vx_loader_retry_decorator(vx_loader *loader, const char *mod);
/* Decorates the chunk that has waited longest, stores it if it changed, and puts it in the world.
 * If none waits, it makes up for a missed pass. False if there is neither, or the store is full. */
bool vx_loader_decorate_next(vx_loader *loader);

/* Counted: each hold needs a release. Lower priorities load first; use the squared distance in
 * chunks. All three ignore a chunk outside the world. */
void vx_loader_hold(vx_loader *loader, vx_ivec3 chunk, uint32_t priority);
void vx_loader_release(vx_loader *loader, vx_ivec3 chunk);
/* Moves a chunk that is held and still waiting forward, without another hold. */
void vx_loader_promote(vx_loader *loader, vx_ivec3 chunk, uint32_t priority);

/* VX_OK once the chunk is in the world, and VX_ERR_NOT_LOADED until then. Two answers are final:
 * _INVALID outside the world, and _CORRUPT for a damaged chunk. That one is in the world as solid
 * VX_DAMAGED_BLOCK_ID, and vx_world_set_block() refuses to change it. */
vx_err vx_loader_check(const vx_loader *loader, vx_ivec3 chunk);
/* By the recipe that made the block's region. NULL if none fits, or the region is not loaded. It
 * lasts as long as the loader. */
const vx_id *vx_loader_biome(const vx_loader *loader, vx_ivec3 block);
/* Blocks, polling the pool, until every held chunk is in the world. For start-up and tools.
 * VX_ERR_BUSY if loading waits for the store. */
vx_err vx_loader_wait(vx_loader *loader);

/* Journals all of world->changes, writes the chunks that are due, unloads, and starts loads. The
 * host then empties the list, and changes no block between this call and that. */
void vx_loader_step(vx_loader *loader, uint64_t tick, int64_t unix_ms);
enum { VX_CHUNKS_FLUSHED_PER_STEP = 32 };
/* Writes the chunks that were edited before the first call, a share at each call, so that the next
 * start has nothing to replay. Edits are safe without it. It covers those that vx_loader_step() has
 * seen. `*left` starts as SIZE_MAX. True when it is done. */
bool vx_loader_flush_some(vx_loader *loader, size_t *left);

/* An actor is stored under one chunk, loaded or not: to move it, delete and put in one step. */
void vx_loader_put_actor(vx_loader *loader, vx_ivec3 chunk, uint64_t id, vx_bytes bytes);
void vx_loader_delete_actor(vx_loader *loader, vx_ivec3 chunk, uint64_t id);

typedef struct vx_loader_stats {
    size_t waiting; /* chunks held and not loaded yet */
    size_t unsaved; /* chunks whose latest edits are only in the journal */
    size_t damaged; /* stand-ins now in the world */
    size_t regions, tasks;
    uint64_t generated, read; /* chunks since the start */
} vx_loader_stats;

vx_loader_stats vx_loader_stats_of(const vx_loader *loader);
