/* Work that takes several steps, and the promise that a script has for it. */
#pragma once

#include "server/scripts/runtime/bind.h"

typedef struct vx_async_job_kind {
    const char *name; /* as the script calls it */
    size_t limit;     /* for one mod at one time */
    bool in_turn;     /* jobs of this kind run one at a time in a world, in order */
    /* It goes on without its promise, so that a reload leaves nothing half built. */
    bool outlives_reload;
    /* It works in the call's world, which is loaded for it and kept so. That is the current world
     * of `begin` and `advance`. The job fails if the world closes, unless it `ends_by_itself` then.
     */
    bool in_world, ends_by_itself;
    /* Optional, with `in_world`: as soon as the world is loaded, which may be within the call. */
    vx_err (*begin)(vx_script *script, void *work);
    /* Once a step, until it fails or sets `done`. The promise is settled in a later step. */
    vx_err (*advance)(vx_script *script, void *work, bool *done);
    JSValue (*result)(vx_script *script, void *work); /* optional */
    /* Ends the work, whether it is done or not, and frees it. */
    void (*free)(vx_scripts *scripts, void *work);
} vx_async_job_kind;

/* For work that cannot be taken back: fails if a start would, for the kind's limit. */
vx_err vx_async_job_check_room(const vx_js_call *call, const vx_async_job_kind *kind);
/* Returns the promise to the script. It takes over `work`, even if it fails. */
vx_err vx_async_job_start(vx_js_call *call, const vx_async_job_kind *kind, void *work);
