#include "server/scripts/world/async_jobs.h"

#include "core/log.h"
#include "server/game/events.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"
#include "server/worlds/loading.h"

typedef struct async_job {
    const vx_async_job_kind *kind;
    void *work;
    uint32_t player;      /* who caused it, or 0 */
    vx_world_name caller; /* the world that was current, and is so again for what awaits it */
    vx_world_name world;  /* where it works */
    vx_game *game;        /* that world, which it holds, once it has begun there */
    bool ended, freed;
    char *failure;
    /* All undefined after a reload. The error is made at the start, for the caller's stack. */
    JSValue resolve, reject, error;
} async_job;

typedef VX_ARRAY(async_job) async_jobs;

static async_jobs *async_jobs_of(const vx_script *script) {
    return script->parts[VX_PART_ASYNC_JOBS];
}

vx_err vx_async_job_check_room(const vx_js_call *call, const vx_async_job_kind *kind) {
    size_t count = 0;
    VX_EACH (entry, async_jobs_of(call->script))
        count += entry->kind == kind;
    return count < kind->limit ? VX_OK
                               : vx_fail(VX_ERR_LIMIT, "%zu calls of %s are waiting already",
                                         kind->limit, kind->name);
}

static vx_err fail_closing(const char *world) {
    return vx_fail(VX_ERR_CANCELLED, "the world %s was deleted or reset", world);
}

static void fail(const vx_script *script, async_job *entry) {
    entry->ended = true;
    if (!entry->failure)
        entry->failure = vx_format("%s: %s", entry->kind->name, vx_script_error_message(script));
}

static vx_err begin(vx_script *script, async_job *entry, vx_game *game) {
    const vx_world_scope world = vx_world_scope_begin(script->scripts, game);
    const vx_err err = entry->kind->begin ? entry->kind->begin(script, entry->work) : VX_OK;
    vx_world_scope_end(&world);
    VX_TRY(err);
    entry->game = game;
    game->holds++;
    return VX_OK;
}

static vx_err add(vx_js_call *call, const vx_async_job_kind *kind, void *work) {
    JSValue settlers[2];
    VX_TRY(vx_async_job_check_room(call, kind));
    VX_TRY(vx_js_return(call, JS_NewPromiseCapability(call->js, settlers)));
    VX_TRY(vx_js_keep(call, settlers[0]));
    VX_TRY(vx_js_keep(call, settlers[1]));
    async_job entry = {kind, work, call->scripts->causes.player,
                       vx_world_name_of(vx_current_world(call->scripts)),
                       .world = vx_world_name_of(call->world)};
    vx_game *game = kind->in_world ? call->world.game : NULL;
    if (game && game->closing && !kind->ends_by_itself) {
        (void)fail_closing(call->world.name);
        fail(call->script, &entry);
    } else if (game) {
        VX_TRY(begin(call->script, &entry, game));
    }
    JS_ThrowTypeError(call->js, "%s", "");
    entry.error = JS_GetException(call->js);
    entry.resolve = JS_DupValue(call->js, settlers[0]);
    entry.reject = JS_DupValue(call->js, settlers[1]);
    vx_array_push(async_jobs_of(call->script), entry);
    return VX_OK;
}

vx_err vx_async_job_start(vx_js_call *call, const vx_async_job_kind *kind, void *work) {
    vx_err err = add(call, kind, work);
    if (err)
        kind->free(call->scripts, work);
    return err;
}

static void forget_promise(const vx_script *script, async_job *entry) {
    JS_FreeValue(script->js, entry->resolve);
    JS_FreeValue(script->js, entry->reject);
    JS_FreeValue(script->js, entry->error);
    entry->resolve = entry->reject = entry->error = JS_UNDEFINED;
}

static void free_work(const vx_script *script, async_job *entry) {
    if (!entry->freed)
        entry->kind->free(script->scripts, entry->work);
    if (entry->game)
        entry->game->holds--;
    entry->freed = true;
    entry->game = NULL;
}

static void discard(const vx_script *script, async_job *entry) {
    forget_promise(script, entry);
    free_work(script, entry);
    free(entry->failure);
}

/* What waits for the promise runs later, when the script is left. */
static JSValue settle(vx_script *script, const async_job *entry) {
    JSContext *js = script->js;
    if (JS_IsUndefined(entry->resolve)) {
        if (entry->failure)
            vx_log_error("mod %s: %s", script->mod, entry->failure);
        return JS_UNDEFINED;
    }
    JSValue value = JS_UNDEFINED;
    if (entry->failure) {
        value = JS_DupValue(js, entry->error);
        vx_js_put(js, value, "message", JS_NewString(js, entry->failure));
    } else if (entry->kind->result) {
        value = entry->kind->result(script, entry->work);
    }
    if (JS_IsException(value))
        return value;
    JSValue outcome =
        JS_Call(js, entry->failure ? entry->reject : entry->resolve, JS_UNDEFINED, 1, &value);
    JS_FreeValue(js, value);
    return outcome;
}

/* False if the time budget is used up. */
static bool settle_and_remove(vx_script *script, size_t i) {
    async_jobs *all = async_jobs_of(script);
    async_job entry = all->items[i];
    if (!vx_script_enter(script))
        return false;
    const vx_world_scope world = vx_world_scope_resume(
        script->scripts, vx_script_world_named(script->scripts, entry.caller.text));
    memmove(&all->items[i], &all->items[i + 1], (--all->count - i) * sizeof entry);
    JSValue outcome = settle(script, &entry);
    discard(script, &entry);
    vx_script_leave(script, outcome, entry.kind->name);
    vx_world_scope_end(&world);
    return true;
}

/* Jobs that do not fit in the time budget wait for the next step. */
static void settle_ended(vx_script *script) {
    const async_jobs *all = async_jobs_of(script);
    for (size_t i = 0; i < all->count;) {
        const uint32_t player = all->items[i].player;
        if (!all->items[i].ended || vx_cause_check(script->scripts, player, VX_CAUSE_FOLLOW_UP)) {
            i++;
            continue;
        }
        const vx_cause_scope cause = vx_cause_begin(script, player, VX_CAUSE_FOLLOW_UP);
        i += !settle_and_remove(script, i);
        vx_cause_end(&cause);
    }
}

static bool is_waiting_its_turn(const async_jobs *all, size_t index) {
    const async_job *entry = &all->items[index];
    for (size_t i = 0; entry->kind->in_turn && i < index; i++)
        if (all->items[i].kind == entry->kind &&
            strcmp(all->items[i].world.text, entry->world.text) == 0)
            return true;
    return false;
}

/* Leaves `entry->game` NULL while the world loads. */
static vx_err load_world(vx_script *script, async_job *entry) {
    vx_worlds *worlds = script->scripts->worlds;
    vx_world_entry *world = NULL;
    vx_err err = vx_worlds_find(worlds, entry->world.text, &world);
    if (!err)
        err = vx_world_need(worlds, world);
    if (err)
        return err == VX_ERR_NOT_LOADED || err == VX_ERR_BUSY ? VX_OK : err;
    return begin(script, entry, world->game);
}

static vx_err advance(vx_script *script, size_t index, bool *done) {
    async_job *entry = &async_jobs_of(script)->items[index];
    if (!entry->kind->in_world)
        return entry->kind->advance(script, entry->work, done);
    if (!entry->game)
        VX_TRY(load_world(script, entry));
    if (!entry->game)
        return VX_OK;
    vx_game *game = entry->game;
    const vx_world_scope world = vx_world_scope_begin(script->scripts, game);
    vx_level_lock(vx_game_level(game));
    const vx_err err = entry->kind->advance(script, entry->work, done);
    vx_world_scope_end(&world);
    return vx_events_unlock(game, err);
}

static void step(vx_script *script) {
    async_jobs *all = async_jobs_of(script);
    if (script->share.rest)
        return;
    settle_ended(script);
    /* By number, since the actors that one spawns may start more. */
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].ended || is_waiting_its_turn(all, i))
            continue;
        bool done = false;
        const vx_cause_scope cause =
            vx_cause_begin(script, all->items[i].player, VX_CAUSE_FOLLOW_UP);
        const vx_err err = advance(script, i, &done);
        vx_cause_end(&cause);
        all->items[i].ended = done;
        if (err)
            fail(script, &all->items[i]);
    }
}

static void world_closing(vx_script *script, vx_game *game) {
    VX_EACH (entry, async_jobs_of(script)) {
        if (entry->game != game || entry->kind->ends_by_itself)
            continue;
        free_work(script, entry);
        (void)fail_closing(entry->world.text);
        fail(script, entry);
    }
}

static void start(vx_script *script, vx_script *previous) {
    if (!previous)
        return;
    async_jobs *old = async_jobs_of(previous), *all = async_jobs_of(script), kept = {0};
    VX_EACH (entry, old) {
        forget_promise(previous, entry);
        if (entry->kind->outlives_reload)
            vx_array_push(&kept, *entry);
        else
            discard(previous, entry);
    }
    old->count = 0;
    VX_EACH (entry, all)
        vx_array_push(&kept, *entry);
    vx_array_free(all);
    *all = kept;
}

static void release(vx_script *script) {
    VX_EACH (entry, async_jobs_of(script))
        discard(script, entry);
    vx_array_free(async_jobs_of(script));
}

const vx_script_part vx_async_jobs_part = {.state_size = sizeof(async_jobs),
                                           .start = start,
                                           .step = step,
                                           .release = release,
                                           .world_closing = world_closing};
