#include "server/scripts/restart.h"

#include "core/log.h"
#include "server/scripts/loading.h"
#include "server/scripts/scripts.h"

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
    return (vx_script_def){script->mod, script->version, NULL, script->limits, script->scripts};
}

static void begin(vx_script *script) {
    const vx_script_def def = def_of(script);
    vx_restart *restart = VX_NEW(vx_restart);
    loading_task *loading = restart->loading = VX_NEW(loading_task);
    *loading = (loading_task){.task = {.run = run, .finish = finish, .release = release},
                              .script = vx_script_create(&def),
                              .version = vx_copy_string(script->version),
                              .restart = restart};
    vx_imports_copy(&loading->script->imports, &script->imports);
    if (vx_pool_submit(script->scripts->game->pool,
                       &loading->task)) { /* the next step tries again */
        release(&loading->task);
        free(restart);
        return;
    }
    script->restart = restart;
    vx_log_warning("mod %s is restarted: its variables are lost, and its stored data and actors "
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
        vx_pool_cancel(script->scripts->game->pool, &restart->loading->task);
    vx_script_destroy(restart->loaded);
    free(restart);
    script->restart = NULL;
}
