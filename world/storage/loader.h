/* Keeps a vx_world filled with the chunks that somebody holds, and hands its edits to the save.
 * Main thread only. Chunks arrive during vx_pool_poll(), vx_loader_step() and
 * vx_loader_decorate_next(), and leave only during vx_loader_step(). */
#pragma once

#include "world/storage/loader_def.h"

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

/* Replaces the watcher, which is at first all zeroes. */
void vx_loader_watch(vx_loader *loader, vx_loader_watcher watcher);
void vx_loader_watch_blocks(vx_loader *loader, vx_block_watcher watcher);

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
 * chunks. All four ignore a chunk outside the world. */
void vx_loader_hold(vx_loader *loader, vx_ivec3 chunk, uint32_t priority);
/* The same for a chunk that will be sent, so that the worker also conceals its blocks. */
void vx_loader_hold_in_view(vx_loader *loader, vx_ivec3 chunk, uint32_t priority);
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
/* Writes the chunks that were edited before the first call, a share at each call, so that the next
 * start has nothing to replay. Edits are safe without it. It covers those that vx_loader_step() has
 * seen. `*left` starts as SIZE_MAX. True when it is done. */
bool vx_loader_flush_some(vx_loader *loader, size_t *left);

/* An actor is stored under one chunk, loaded or not: to move it, delete and put in one step. */
void vx_loader_put_actor(vx_loader *loader, vx_ivec3 chunk, uint64_t id, vx_bytes bytes);
void vx_loader_delete_actor(vx_loader *loader, vx_ivec3 chunk, uint64_t id);

/* For a loaded chunk, with whose key `key` starts. An empty value deletes the record. */
void vx_loader_write_block_record(vx_loader *loader, vx_ivec3 chunk, vx_bytes key, vx_bytes value);

vx_loader_stats vx_loader_stats_of(const vx_loader *loader);
