/* world.hold: the chunks that a mod keeps loaded. */
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/roster.h"
#include "server/scripts/world/async_jobs.h"
#include "server/scripts/world/blocks.h"

enum {
    MAX_HELD_CHUNKS = 8192,
    MAX_WAITING = 1024,
    CHUNK_PRIORITY = 4, /* after the ground under players' feet */
};

typedef struct held_box {
    vx_level_box chunks;
    vx_game *game; /* NULL until the world is loaded */
} held_box;

typedef struct holds {
    vx_map by_number; /* of held_box */
    size_t chunks;
    int64_t last_number;
} holds;

typedef struct waiting {
    vx_script *script;
    int64_t number;
    vx_level_box chunks;
    size_t loaded;
    bool handed_out;
} waiting;

static holds *holds_of(const vx_script *script) {
    return script->parts[VX_PART_HOLDS];
}

static void let_go(const vx_script *script, held_box *box) {
    if (!box)
        return;
    for (size_t i = 0; box->game && i < vx_level_box_volume(box->chunks); i++)
        vx_loader_release(box->game->loader, vx_level_box_block(box->chunks, i));
    if (box->game)
        box->game->holds--;
    holds_of(script)->chunks -= vx_level_box_volume(box->chunks);
    free(box);
}

static void release_hold(const vx_script *script, int64_t number) {
    let_go(script, vx_map_remove(&holds_of(script)->by_number, vx_key_number((uint64_t)number)));
}

static JSValue on_release(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                          int magic, JSValue *data) {
    (void)self, (void)count, (void)arguments, (void)magic;
    int64_t number = 0;
    JS_ToInt64(js, &number, data[0]);
    sigjmp_buf *paused = vx_sandbox_pause(vx_sandbox_of(js));
    release_hold(vx_script_of(js), number);
    vx_sandbox_resume(vx_sandbox_of(js), paused);
    return JS_UNDEFINED;
}

static vx_err begin(vx_script *script, void *work) {
    const waiting *wait = work;
    held_box *box = vx_map_get(&holds_of(script)->by_number, vx_key_number((uint64_t)wait->number));
    box->game = vx_script_game(script);
    box->game->holds++;
    for (size_t i = 0; i < vx_level_box_volume(box->chunks); i++)
        vx_loader_hold(box->game->loader, vx_level_box_block(box->chunks, i), CHUNK_PRIORITY);
    return VX_OK;
}

static vx_err advance(vx_script *script, void *work, bool *done) {
    waiting *wait = work;
    for (; wait->loaded < vx_level_box_volume(wait->chunks); wait->loaded++) {
        vx_err err = vx_loader_check(vx_script_game(script)->loader,
                                     vx_level_box_block(wait->chunks, wait->loaded));
        if (err == VX_ERR_NOT_LOADED)
            return VX_OK;
        VX_TRY(err);
    }
    *done = true;
    return VX_OK;
}

static JSValue new_handle(vx_script *script, void *work) {
    JSContext *js = script->js;
    waiting *wait = work;
    wait->handed_out = true;
    JSValue handle = JS_NewObject(js), number = JS_NewInt64(js, wait->number);
    vx_js_put(js, handle, "release", JS_NewCFunctionData(js, on_release, 0, 0, 1, &number));
    return handle;
}

static void free_waiting(vx_scripts *scripts, void *work) {
    (void)scripts;
    waiting *wait = work;
    if (!wait->handed_out)
        release_hold(wait->script, wait->number);
    free(wait);
}

VX_JS_FUNCTION(hold) {
    static const vx_async_job_kind kind = {
        "world.hold",       .limit = MAX_WAITING, .in_world = true,    .begin = begin,
        .advance = advance, .result = new_handle, .free = free_waiting};
    vx_level_box box;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_box(call, (size_t)MAX_HELD_CHUNKS * VX_CHUNK_VOLUME, &box));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    holds *all = holds_of(call->script);
    const waiting wait = {call->script, ++all->last_number, .chunks = vx_level_box_chunks(box)};
    const size_t count = vx_level_box_volume(wait.chunks);
    if (all->chunks + count > MAX_HELD_CHUNKS)
        return vx_fail(VX_ERR_LIMIT,
                       "the box touches %zu chunks and the mod holds %zu; the limit is %d in all",
                       count, all->chunks, MAX_HELD_CHUNKS);
    vx_map_put(&all->by_number, vx_key_number((uint64_t)wait.number),
               vx_copy(&(held_box){.chunks = wait.chunks}, sizeof(held_box)));
    all->chunks += count;
    return vx_async_job_start(call, &kind, vx_copy(&wait, sizeof wait));
}

static void world_closing(vx_script *script, vx_game *game) {
    holds *all = holds_of(script);
    vx_map old = all->by_number;
    all->by_number = (vx_map){0};
    VX_MAP_EACH (entry, &old)
        if (((const held_box *)entry->value)->game == game)
            let_go(script, entry->value);
        else
            vx_map_put(&all->by_number, entry->key, entry->value);
    vx_map_free(&old);
}

static void install(vx_script *script) {
    vx_js_define_in_world(script, "world",
                          &(vx_js_member){"hold", .function = hold, .unloaded = VX_JS_WORKS}, 1);
}

static void release(vx_script *script) {
    VX_MAP_EACH (entry, &holds_of(script)->by_number)
        let_go(script, entry->value);
    vx_map_free(&holds_of(script)->by_number);
}

const vx_script_part vx_holds_part = {.state_size = sizeof(holds),
                                      .install = install,
                                      .release = release,
                                      .world_closing = world_closing};
