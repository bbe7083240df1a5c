/* world.fill and level.load, which build over several steps. */
#include "core/text.h"
#include "server/editor/placement.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/roster.h"
#include "server/scripts/world/async_jobs.h"
#include "server/scripts/world/blocks.h"

enum {
    MAX_WAITING = 256, /* of each kind */
    PRIORITY = 4,      /* after the ground under players' feet */
};

typedef struct filling {
    vx_fill_def def;
    vx_fill *fill; /* NULL once it has ended */
    uint64_t changed;
    vx_err err;
    char cause[VX_ERROR_MESSAGE_SIZE];
} filling;

static void fill_ended(void *user, vx_err err, uint64_t changed) {
    filling *job = user;
    job->fill = NULL;
    job->changed = changed;
    job->err = err;
    if (err)
        vx_text_copy(job->cause, sizeof job->cause, vx_error_message());
}

static vx_err begin_fill(vx_script *script, void *work) {
    filling *job = work;
    job->def.user = job;
    job->def.game = vx_script_game(script);
    return vx_fill_start(&script->scripts->editor->fills, &job->def, &job->fill);
}

static vx_err watch_fill(vx_script *script, void *work, bool *done) {
    (void)script;
    const filling *job = work;
    *done = !job->fill;
    return job->err ? vx_fail(job->err, "%s", job->cause) : VX_OK;
}

static JSValue blocks_filled(vx_script *script, void *work) {
    return JS_NewInt64(script->js, (int64_t)((const filling *)work)->changed);
}

static void free_filling(vx_scripts *scripts, void *work) {
    vx_fill_cancel(&scripts->editor->fills, ((filling *)work)->fill);
    free(work);
}

VX_JS_FUNCTION(fill) {
    static const vx_async_job_kind kind = {"world.fill",          .limit = MAX_WAITING,
                                           .in_world = true,      .begin = begin_fill,
                                           .advance = watch_fill, .result = blocks_filled,
                                           .free = free_filling,  .outlives_reload = true};
    vx_fill_def def = {.done = fill_ended};
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "from", &def.from));
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 1), "to", &def.to));
    VX_TRY(vx_js_block(call, vx_js_arg(call, 2), vx_js_arg(call, 3), &def.block));
    VX_TRY(vx_js_author(call, &def.author));
    VX_TRY(vx_fill_check_box(def.from, def.to));
    return vx_async_job_start(call, &kind, vx_copy(&(filling){.def = def}, sizeof(filling)));
}

typedef struct loading {
    vx_task task;
    atomic_int owners; /* the async_job, and the pool while it has the task */
    enum { WAITING, READING, READ, PLACING } stage;
    vx_game *game; /* once it is placing */
    vx_vfs *vfs;
    char *path;
    bool moved;
    vx_ivec3 origin;
    /* The worker's, while it is reading. */
    vx_placement placement;
    vx_err err;
    char cause[VX_ERROR_MESSAGE_SIZE];
} loading;

static void read_level(vx_task *task) {
    loading *job = VX_CONTAINER_OF(task, loading, task);
    vx_file text = {0};
    job->err = vx_vfs_read(job->vfs, job->path, VX_JSON_MAX_SIZE, &text);
    if (!job->err)
        job->err = vx_placement_parse(&job->placement, text.name, vx_file_bytes(&text),
                                      job->moved ? &job->origin : NULL);
    if (job->err)
        vx_text_copy(job->cause, sizeof job->cause, vx_error_message());
    vx_file_free(&text);
}

static void finish_reading(vx_task *task) {
    VX_CONTAINER_OF(task, loading, task)->stage = READ;
}

static void release_loading(vx_task *task) {
    loading *job = VX_CONTAINER_OF(task, loading, task);
    if (atomic_fetch_sub(&job->owners, 1) > 1)
        return;
    vx_placement_free(&job->placement);
    vx_vfs_release(job->vfs);
    free(job->path);
    free(job);
}

static vx_err advance_loading(vx_script *script, void *work, bool *done) {
    loading *job = work;
    if (job->stage == WAITING) {
        job->owners++;
        if (vx_pool_submit(script->scripts->worlds->common.pool, &job->task) == VX_OK)
            job->stage = READING;
        else
            job->owners--;
    }
    if (job->stage < READ)
        return VX_OK;
    if (job->err)
        return vx_fail(job->err, "%s", job->cause);
    job->game = vx_script_game(script);
    const vx_level_box chunks = vx_level_box_chunks(job->placement.plan.box);
    for (size_t i = 0; job->stage == READ && i < vx_level_box_volume(chunks); i++)
        vx_loader_hold(job->game->loader, vx_level_box_block(chunks, i), PRIORITY);
    job->stage = PLACING;
    VX_TRY(vx_placement_step(job->game, &job->placement));
    *done = !job->placement.waiting_for;
    return VX_OK;
}

static void free_loading(vx_scripts *scripts, void *work) {
    loading *job = work;
    if (job->stage == READING)
        vx_pool_cancel(scripts->worlds->common.pool, &job->task);
    if (job->stage == PLACING) {
        const vx_level_box chunks = vx_level_box_chunks(job->placement.plan.box);
        for (size_t i = 0; i < vx_level_box_volume(chunks); i++)
            vx_loader_release(job->game->loader, vx_level_box_block(chunks, i));
    }
    release_loading(&job->task);
}

VX_JS_FUNCTION(load_level) {
    static const vx_async_job_kind kind = {
        "level.load",           .limit = MAX_WAITING,       .in_turn = true,
        .in_world = true,       .advance = advance_loading, .free = free_loading,
        .outlives_reload = true};
    vx_id id;
    vx_ivec3 origin = {0};
    const bool moved = !vx_js_absent(vx_js_arg(call, 1));
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the level", &id));
    if (moved)
        VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 1), "at", &origin));
    uint32_t author;
    VX_TRY(vx_js_author(call, &author));
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(&id, mod);
    loading *job = VX_NEW(loading);
    *job = (loading){.task = {.run = read_level,
                              .finish = finish_reading,
                              .release = release_loading,
                              .priority = PRIORITY},
                     .owners = 1,
                     .vfs = vx_vfs_retain(call->game->assets->vfs),
                     .path = vx_format("game/%s/levels/%s.json", mod, vx_id_path(&id)),
                     .moved = moved,
                     .origin = origin,
                     .placement.author = author};
    return vx_async_job_start(call, &kind, job);
}

static void install(vx_script *script) {
    vx_js_define_in_world(script, "world",
                          &(vx_js_member){"fill", .function = fill, .unloaded = VX_JS_WORKS}, 1);
    vx_js_define_in_world(script, "level",
                          &(vx_js_member){"load", .function = load_level, .unloaded = VX_JS_WORKS},
                          1);
}

const vx_script_part vx_building_part = {.install = install};
