#include "server/scripts/restart.h"

#include "core/log.h"
#include "server/scripts/handlers.h"
#include "server/scripts/runtime/imports.h"
#include "server/scripts/runtime/loading.h"
#include "server/scripts/runtime/roster.h"

typedef struct loading_task {
    vx_task task;
    vx_script *script; /* NULL once it is handed over */
    char *version;
    struct vx_restart *restart;
} loading_task;

/* One of the two is set. */
typedef struct vx_restart {
    loading_task *loading;
    vx_script *loaded;
} vx_restart;

typedef struct vx_fallback {
    char *version;
    vx_imports imports;
} vx_fallback;

static const char *version_to_run(const vx_script *script) {
    return script->fallback ? script->fallback->version : script->version;
}

static void run(vx_task *task) {
    const loading_task *self = VX_CONTAINER_OF(task, loading_task, task);
    vx_script_run_main(self->script, self->version, NULL);
}

static void finish(vx_task *task) {
    loading_task *self = VX_CONTAINER_OF(task, loading_task, task);
    *self->restart = (vx_restart){.loaded = self->script};
    self->script = NULL;
}

static void release(vx_task *task) {
    loading_task *self = VX_CONTAINER_OF(task, loading_task, task);
    vx_script_destroy(self->script);
    free(self->version);
    free(self);
}

static vx_script_def def_of(const vx_script *script) {
    return (vx_script_def){script->mod, version_to_run(script), NULL, script->limits,
                           .scripts = script->scripts};
}

static void begin(vx_script *script) {
    const vx_script_def def = def_of(script);
    vx_restart *restart = VX_NEW(vx_restart);
    loading_task *loading = restart->loading = VX_NEW(loading_task);
    *loading = (loading_task){.task = {.run = run, .finish = finish, .release = release},
                              .script = vx_script_create(&def),
                              .version = vx_copy_string(def.version),
                              .restart = restart};
    vx_imports_copy(&loading->script->imports,
                    script->fallback ? &script->fallback->imports : &script->imports);
    if (vx_pool_submit(script->scripts->worlds->common.pool,
                       &loading->task)) { /* the next step tries again */
        release(&loading->task);
        free(restart);
        return;
    }
    script->restart = restart;
    if (script->fallback)
        vx_log_warning("mod %s failed to start, and goes back to its previous script", script->mod);
    else
        vx_log_warning(
            "mod %s is restarted: its variables are lost, and its stored data and actors "
            "are kept",
            script->mod);
}

vx_err vx_restart_step(vx_script *script, vx_script **next) {
    *next = NULL;
    if (!script->restart)
        begin(script);
    if (!script->restart || !script->restart->loaded)
        return VX_OK;
    vx_script *loaded = script->restart->loaded;
    free(script->restart);
    script->restart = NULL;
    const vx_script_def def = def_of(script);
    VX_TRY(vx_script_adopt(loaded, &def));
    loaded->total_ns += script->total_ns;
    loaded->failures = script->failures;
    loaded->restarts = script->restarts + 1;
    loaded->share = script->share;
    loaded->has_started_before =
        script->fallback || vx_handlers_start_state(script) == VX_START_DONE;
    loaded->faults.strikes = script->faults.strikes;
    loaded->faults.excused = script->faults.excused;
    memcpy(loaded->last_failure, script->last_failure, sizeof loaded->last_failure);
    *next = loaded;
    return VX_OK;
}

void vx_restart_cancel(vx_script *script) {
    vx_restart *restart = script->restart;
    if (!restart)
        return;
    if (restart->loading)
        vx_pool_cancel(script->scripts->worlds->common.pool, &restart->loading->task);
    vx_script_destroy(restart->loaded);
    free(restart);
    script->restart = NULL;
}

void vx_restart_keep_fallback(vx_script *script, vx_script *previous) {
    if (!previous)
        return;
    if (previous->fallback) {
        script->fallback = previous->fallback;
        previous->fallback = NULL;
    } else if (vx_handlers_start_state(previous) != VX_START_FAILED) {
        script->fallback = VX_NEW(vx_fallback);
        script->fallback->version = vx_copy_string(previous->version);
        vx_imports_copy(&script->fallback->imports, &previous->imports);
    }
}

void vx_restart_drop_fallback(vx_script *script) {
    if (!script->fallback)
        return;
    free(script->fallback->version);
    vx_imports_free(&script->fallback->imports);
    free(script->fallback);
    script->fallback = NULL;
}
