/* What the kinds of job share. Private to this folder. */
#pragma once

#include "world/transfer/slice.h"
#include "world/transfer/world_jobs.h"

typedef struct vx_world_job_kind {
    /* Main thread, before each slice; may be NULL. Clearing `*ready` puts that off for a step. */
    vx_err (*prepare)(vx_world_job *job, bool *ready);
    /* Worker. Fills the slice, and sets `ended` with the last. It must not use the host. */
    vx_err (*read)(vx_world_job *job);
    /* Any thread. Frees the job and what it owns beyond vx_world_job. */
    void (*destroy)(vx_world_job *job);
    bool deletes; /* the slice's keys */
} vx_world_job_kind;

/* The first member of each kind's own struct. The worker has all of it while there is a task. */
struct vx_world_job {
    const vx_world_job_kind *kind;
    vx_world_job_host host;
    vx_store *target;
    vx_slice slice;
    bool ended;

    atomic_int references;
    vx_task *task;
    bool has_slice;
    uint64_t records;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];
};

void vx_world_job_init(vx_world_job *job, const vx_world_job_kind *kind,
                       const vx_world_job_host *host, uint32_t target);
/* Main thread. Returns the first. */
uint64_t vx_world_job_take_actor_ids(vx_world_job *job, uint64_t count);
