/* Work that takes several steps, and the promise that a script has for it. */
#pragma once

#include "server/scripts/runtime/bind.h"

typedef struct vx_async_job_kind {
    const char *name; /* as the script calls it */
    size_t limit;     /* for one mod at one time */
    bool in_turn;     /* jobs of this kind run one at a time, in order */
    /* It goes on without its promise, so that a reload leaves nothing half built. */
    bool outlives_reload;
    /* Once a step, until it fails or sets `done`. The promise is settled in a later step. */
    vx_err (*advance)(vx_script *script, void *work, bool *done);
    JSValue (*result)(vx_script *script, void *work); /* optional */
    /* Ends the work, whether it is done or not, and frees it. */
    void (*free)(vx_scripts *scripts, void *work);
} vx_async_job_kind;

/* Returns the promise to the script. It takes over `work`, even if it fails. */
vx_err vx_async_job_start(vx_js_call *call, const vx_async_job_kind *kind, void *work);
