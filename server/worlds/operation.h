/* What the kinds of operation share. Private to this folder. */
#pragma once

#include "server/worlds/worlds.h"
#include "world/transfer/world_jobs.h"

enum { VX_MAX_WORLD_OPERATIONS = 256 };

typedef struct vx_world_operation vx_world_operation;

typedef struct vx_world_operation_kind {
    /* VX_ERR_NOT_LOADED asks for another call in the next step. */
    vx_err (*advance)(vx_worlds *worlds, vx_world_operation *operation);
    /* Once, however it ends. It frees all but the operation itself. */
    void (*end)(vx_worlds *worlds, vx_world_operation *operation, vx_err outcome);
} vx_world_operation_kind;

/* The first member of each kind's own struct. */
struct vx_world_operation {
    const vx_world_operation_kind *kind;
    uint32_t world;
    const vx_world_entry *source; /* which is not purged meanwhile; or NULL */
    uint64_t records;

    unsigned references;
    bool cancelled;
    vx_err outcome;
    char *message;
};

/* Fails while there are too many. */
vx_err vx_world_operations_check_room(const vx_worlds *worlds);
/* Takes over one that has its first members. The caller keeps a reference. */
void vx_world_operation_begin(vx_worlds *worlds, vx_world_operation *operation);
vx_world_job_host vx_world_job_host_of(vx_worlds *worlds);
/* Has the loaded worlds saved in full, and is VX_ERR_NOT_LOADED until that is committed. `*ticket`
 * starts as 0. */
vx_err vx_world_await_save(vx_worlds *worlds, uint64_t *ticket);

/* ---- An operation's work on another thread ---- */

/* The first member of the work's own struct, which the worker has until it has finished. Set the
 * two functions, and zero the rest. */
typedef struct vx_world_task {
    vx_err (*work)(struct vx_world_task *self);
    void (*destroy)(struct vx_world_task *self); /* any thread */

    vx_task task;
    atomic_int other_owners;
    enum { VX_TASK_WAITING, VX_TASK_WORKING, VX_TASK_FINISHED } stage;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];
} vx_world_task;

/* Starts it, is VX_ERR_NOT_LOADED until it has finished, and from then on yields its result. */
vx_err vx_world_task_poll(vx_world_task *self, vx_pool *pool);
/* Cancels and frees it, without waiting. Accepts NULL. */
void vx_world_task_drop(vx_world_task *self, vx_pool *pool);
