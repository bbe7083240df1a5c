/* What a loader is made from, and what it reports. */
#pragma once

#include "core/pool.h"
#include "world/blocks/world.h"
#include "world/conceal/concealment.h"
#include "world/storage/save.h"
#include "world/storage/undecorated.h"

typedef struct vx_loader vx_loader;

typedef struct vx_actor_record {
    uint64_t id;
    vx_bytes bytes;
} vx_actor_record;

typedef struct vx_loader_def {
    /* These three must outlive the loader. If world->fields is set, it is kept supplied. */
    vx_save *save;
    vx_world *world;
    vx_pool *pool;
    vx_concealment *concealment; /* the world's, if it has one */
    vx_bytes recipe;             /* from vx_recipe_build(), for regions not explored yet; copied */

    uint32_t grace_steps;      /* how long a chunk stays after its last release */
    uint32_t checkpoint_steps; /* how long an edited chunk waits to be written whole */
    uint32_t history_days;     /* how long the journal is kept; 0 is for ever */
    /* How many new regions may be explored while the store is full. Then loading waits for it. */
    uint32_t regions_while_full;
    /* See purge.h and history_index.h. Their commits come at times that no replay could repeat. */
    bool tends_journal;
    /* If set, it is asked once a step in place of vx_store_full(). */
    bool (*is_store_full)(void *user);
    void *user;
} vx_loader_def;

typedef struct vx_loader_watcher {
    /* Either may be NULL. They may hold, release and write actor records, but not change blocks.
     * `actors` are in order of id, and good during the call. */
    void (*loaded)(void *user, vx_chunk *chunk, const vx_actor_record *actors, size_t count);
    size_t (*unloading)(void *user, vx_chunk *chunk); /* returns how many actors it dealt with */
    void *user;
} vx_loader_watcher;

/* For what blocks hold. It hears of a chunk before its actors come, and after they have left. */
typedef struct vx_block_watcher {
    /* Both or neither are set. `records` are the chunk's in VX_TABLE_BLOCK_DATA. */
    void (*loaded)(void *user, const vx_chunk *chunk, const vx_record *records, size_t count);
    void (*unloading)(void *user, vx_ivec3 chunk);
    void *user;
} vx_block_watcher;

/* One mod's pass with one chunk. */
typedef struct vx_decoration {
    vx_ivec3 chunk;
    const vx_generator *generator; /* of its region; NULL after damage */
    /* The regions round it that are never decorated, as vx_generator_spots() takes them. */
    uint32_t bare_regions;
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

enum { VX_CHUNKS_FLUSHED_PER_STEP = 32 };

typedef struct vx_loader_stats {
    size_t waiting; /* chunks held and not loaded yet */
    size_t unsaved; /* chunks whose latest edits are only in the journal */
    size_t damaged; /* stand-ins now in the world */
    size_t regions, tasks;
    uint64_t generated, read; /* chunks since the start */
} vx_loader_stats;
