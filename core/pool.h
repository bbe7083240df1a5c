/* The thread pool. A task computes on a worker; its second half runs on the main thread.
 * Workers have a lower priority than the thread that starts them. */
#pragma once

#include <stdatomic.h>

#include "core/memory.h"

typedef struct vx_pool vx_pool;
typedef struct vx_task vx_task;

/* Embed it in the job's own struct. The pool owns it from submit until it calls `release`. */
struct vx_task {
    /* Worker. Touches only what the task owns or holds a counted reference to, because it may
     * still be running after the pool and the task's submitter are gone. */
    void (*run)(vx_task *task);
    /* Main thread, after `run`. Never called once the task is cancelled. */
    void (*finish)(vx_task *task);
    /* Exactly once and last, on any thread: frees the job. */
    void (*release)(vx_task *task);
    uint32_t priority; /* lower runs sooner; equals run in the order submitted */
    bool incidental; /* what comes of it changes nothing that a replay checks: it gets no number */

    /* The pool's own. */
    atomic_bool cancelled;
    uint64_t order, number;
    size_t queue_slot;
    vx_task *next;
};

enum { VX_POOL_DEFAULT_THREADS = 4, VX_POOL_MAX_THREADS = 256, VX_POOL_MAX_TASKS = 65536 };

/* With no threads, vx_pool_poll() runs the tasks itself, which makes a run repeatable. */
vx_err vx_pool_create(unsigned threads, vx_pool **pool);
/* Cancels what is unfinished and returns without waiting for running tasks. */
void vx_pool_destroy(vx_pool *pool);

/* The rest is for the main thread. VX_ERR_BUSY when full; the task is then still the caller's. */
vx_err vx_pool_submit(vx_pool *pool, vx_task *task);
/* Allowed until `finish` is called. It may be released at once: do not touch it again. */
void vx_pool_cancel(vx_pool *pool, vx_task *task);
/* Runs the second half of what has finished, and returns how many that was. */
size_t vx_pool_poll(vx_pool *pool);
/* For recordings. Tasks are numbered from 1 as they are submitted, and `note`, unless it is NULL,
 * hears each number before that task's second half. */
size_t vx_pool_poll_noting(vx_pool *pool, void (*note)(void *user, uint64_t number), void *user);
/* For replays, in place of polling: waits for that one task, and runs its second half. False if
 * it is not among the unfinished. */
bool vx_pool_finish(vx_pool *pool, uint64_t number);
/* Blocks until there is something to poll or nothing unfinished. For start-up and tools. */
void vx_pool_wait(vx_pool *pool);
/* Tasks submitted and neither finished nor cancelled. */
size_t vx_pool_unfinished(const vx_pool *pool);

/* For a long `run` that can stop early. */
static inline bool vx_task_cancelled(vx_task *task) {
    return atomic_load_explicit(&task->cancelled, memory_order_relaxed);
}
