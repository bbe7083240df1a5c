/* Work on a whole world while the server runs. A job reads on the pool, and puts at most about
 * 1,024 records or 1 MiB into the open batch in each step. Main thread only.
 *
 * A job touches no vx_world_record. The caller stores one as VX_WORLD_MAKING or _PURGING before the
 * start, keeps that world closed meanwhile, and purges it after a failure or a cancellation. */
#pragma once

#include "core/pool.h"
#include "world/block_data/level_contents.h"
#include "world/level/level_file.h"
#include "world/storage/world_list.h"

typedef struct vx_world_job vx_world_job;

/* Copied. What it points to must outlive the job. */
typedef struct vx_world_job_host {
    vx_save *root;
    vx_pool *pool;
    vx_block_types *types; /* an import adds the types that are missing here */
    /* May be NULL. For what timing decides, such as whether the disk is behind: returns `value`, or
     * in a replay what that was when it was recorded. */
    bool (*observe)(void *user, bool value);
    /* Takes so many ids from the server's counter, and returns the first. If it is NULL, they come
     * from the root's settings. */
    uint64_t (*take_actor_ids)(void *user, uint64_t count);
    void *user;
} vx_world_job_host;

/* Deletes all of a world's records, and what players have parked for it alone. */
vx_world_job *vx_world_purge_start(const vx_world_job_host *host, uint32_t number);

/* Copies `from` as it is at the commit that holds what has been written so far, while it may go on
 * being played. The copy has no history, and its actors get new ids. A full save beforehand makes
 * their positions exact. */
vx_world_job *vx_world_copy_start(const vx_world_job_host *host, uint32_t from, uint32_t to);

/* Stores a level's blocks, and what they hold, over the terrain of `recipe`, the new world's
 * vx_recipe_build(). The plan's blocks are resolved. All three are copied. The level's actors are
 * for vx_level_plan_spawn(), once the world is loaded. */
vx_world_job *vx_world_fill_start(const vx_world_job_host *host, uint32_t to, vx_bytes recipe,
                                  const vx_level_plan *plan, const vx_level_contents *contents);

/* Reads a file of world_file.h from its start, twice: nothing is written until all of it has passed
 * its checks. The descriptor is duplicated, and must be able to seek. */
vx_world_job *vx_world_import_start(const vx_world_job_host *host, uint32_t to, int descriptor,
                                    const char *name);

/* Once a step, after vx_pool_poll(). `*done` is set once all is in the open batch. After that or a
 * failure, the job can only be destroyed. */
vx_err vx_world_job_step(vx_world_job *job, bool *done);
/* Written or deleted so far. */
uint64_t vx_world_job_records(const vx_world_job *job);
/* Cancels it without waiting. Accepts NULL. */
void vx_world_job_destroy(vx_world_job *job);
