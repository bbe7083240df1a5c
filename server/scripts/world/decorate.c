#include "server/scripts/world/decorate.h"

#include <uv.h>

#include "core/text.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/roster.h"
#include "server/scripts/world/blocks.h"
#include "server/scripts/world/new_structure.h"

enum {
    MAX_DECORATORS = 64,
    /* No further chunk is begun after this long, or after a quarter of the scripts' budget. */
    SHARE_OF_A_STEP_NS = 4000000,
};

typedef struct decorator {
    JSValue function;
    bool wants_empty;
    vx_terrain_list terrains;
    vx_spot_grid grid; /* if it has a spacing, the function is called for each of its spots */
} decorator;

typedef VX_ARRAY(decorator) decorators;

static decorators *decorators_of(const vx_script *script) {
    return script->parts[VX_PART_DECORATE];
}

/* The object of class `kind` stands for `opaque` only during the call. */
static vx_decoration_result call_with(vx_script *script, JSValueConst function, JSClassID kind,
                                      void *opaque) {
    if (!vx_script_enter(script))
        return VX_DECORATION_FAILED;
    JSValue object = JS_NewObjectClass(script->js, (int)kind);
    JS_SetOpaque(object, opaque);
    JSValue outcome = JS_IsException(object)
                          ? JS_EXCEPTION
                          : JS_Call(script->js, function, JS_UNDEFINED, 1, &object);
    const bool returned = vx_script_leave(script, outcome, "a decorator");
    JS_SetOpaque(object, NULL);
    JS_FreeValue(script->js, object);
    if (!returned)
        return script->ending == VX_CALL_STOPPED ? VX_DECORATION_STOPPED : VX_DECORATION_FAILED;
    return VX_DECORATION_UNCHANGED;
}

static vx_decoration_result build_structures(vx_script *script, const decorator *each,
                                             vx_new_chunk *chunk) {
    vx_spots spots = {0};
    if (chunk->pass->generator)
        vx_generator_spots(chunk->pass->generator, &each->grid, chunk->pass->chunk,
                           chunk->pass->bare_regions, &spots);
    vx_decoration_result result = VX_DECORATION_UNCHANGED;
    for (size_t i = 0; i < spots.count && result == VX_DECORATION_UNCHANGED; i++)
        result = call_with(script, each->function, vx_new_structure_class,
                           &(vx_new_structure){chunk, &each->grid, .spot = spots.items[i]});
    vx_array_free(&spots);
    return result;
}

static vx_decoration_result run_decorator(vx_script *script, const decorator *each,
                                          vx_new_chunk *chunk) {
    chunk->emitters_placed = 0;
    const vx_decoration_result result =
        each->grid.spacing ? build_structures(script, each, chunk)
                           : call_with(script, each->function, vx_new_chunk_class, chunk);
    return result == VX_DECORATION_UNCHANGED && chunk->drafted ? VX_DECORATION_CHANGED : result;
}

static bool takes_part(const vx_game *game, const vx_script *script, const decorator *each) {
    return vx_generator_admits(game->generator, script->mod, &each->terrains);
}

static const decorators *active_decorators(const vx_scripted_mod *mod) {
    static const decorators none;
    bool running = mod->script && mod->script->state == VX_SCRIPT_RUNNING;
    return running ? decorators_of(mod->script) : &none;
}

/* All of the mod's decorators or none, so that a later pass does nothing twice. */
static vx_decoration_result decorate_chunk(void *user, vx_decoration *pass) {
    vx_script *script = user;
    vx_game *game = vx_script_game(script);
    vx_new_chunk chunk = {.game = game, .pass = pass};
    if (pass->late && vx_script_author(script, &pass->author))
        return VX_DECORATION_FAILED;
    vx_decoration_result result = VX_DECORATION_UNCHANGED;
    vx_level_lock(vx_game_level(game));
    script->by_player = pass->late; /* the failure has been counted once already */
    VX_EACH (each, decorators_of(script))
        if (result <= VX_DECORATION_CHANGED && (!pass->empty || each->wants_empty) &&
            takes_part(game, script, each))
            result = run_decorator(script, each, &chunk);
    script->by_player = false;
    vx_level_unlock(vx_game_level(game));
    vx_voxels_free(result == VX_DECORATION_CHANGED ? pass->voxels : &chunk.draft);
    if (result == VX_DECORATION_CHANGED)
        *pass->voxels = chunk.draft;
    return result;
}

/* A chunk waits while a decorator could not be called, rather than go without. */
static bool all_can_run(const vx_scripts *scripts) {
    VX_EACH (mod, &scripts->mods)
        if (mod->script && decorators_of(mod->script)->count &&
            (mod->script->out_of_time || mod->script->share.rest || mod->script->wants_restart))
            return false;
    return true;
}

static vx_decorating_mod describe(const vx_game *game, const vx_scripted_mod *mod) {
    const bool runs = mod->script && mod->script->state == VX_SCRIPT_RUNNING;
    vx_decorating_mod described = {.state = runs ? VX_DECORATOR_NONE : VX_DECORATOR_OFF,
                                   .decorate = decorate_chunk,
                                   .user = mod->script};
    vx_text_copy(described.name.text, sizeof described.name.text, mod->name);
    VX_EACH (each, active_decorators(mod)) {
        if (!takes_part(game, mod->script, each))
            continue;
        described.state = VX_DECORATOR_WORKS;
        described.wants_empty |= each->wants_empty;
    }
    return described;
}

static void tell_loader(const vx_scripts *scripts, const vx_game *game) {
    vx_loader_clear_decorators(game->loader);
    VX_EACH (mod, &scripts->mods)
        vx_loader_add_decorator(game->loader, describe(game, mod));
    vx_loader_finish_decorators(game->loader);
}

/* False if the step's time for it is over, or a decorator cannot run. */
static bool decorate_world(vx_scripts *scripts, vx_game *game, uint64_t end_ns) {
    const vx_world_scope world = vx_world_scope_begin(scripts, game);
    bool goes_on = true;
    while (goes_on && vx_loader_decorate_next(game->loader))
        goes_on = !vx_tape_observe(game->tape, VX_VALUE_DECORATION_OVER, uv_hrtime() >= end_ns) &&
                  all_can_run(scripts);
    vx_world_scope_end(&world);
    return goes_on;
}

void vx_decoration_step(vx_scripts *scripts) {
    const vx_common *common = &scripts->worlds->common;
    uint64_t share_ns = SHARE_OF_A_STEP_NS;
    VX_EACH (mod, &scripts->mods)
        if (active_decorators(mod)->count)
            share_ns = VX_MIN(share_ns, (uint64_t)*mod->script->limits.budget_ms * 1000000 / 4);
    VX_EACH (game, &common->games)
        tell_loader(scripts, *game);
    const uint64_t end_ns = uv_hrtime() + share_ns;
    /* A different world is first in each step. */
    const size_t count = all_can_run(scripts) ? common->games.count : 0;
    for (size_t i = 0; i < count; i++)
        if (!decorate_world(scripts, common->games.items[(common->tick + i) % count], end_ns))
            break;
}

static vx_err read_terrains(vx_js_call *call, JSValueConst options, vx_terrain_list *terrains) {
    JSValueConst list, length;
    int64_t count;
    VX_TRY(vx_js_option(call, options, "terrains", &list));
    if (vx_js_absent(list))
        return VX_OK;
    if (JS_IsArray(call->js, list) <= 0)
        return vx_fail(VX_ERR_INVALID, "terrains must be an array of identifiers");
    VX_TRY(vx_js_option(call, list, "length", &length));
    VX_TRY(
        vx_js_integer(call, length, "the number of terrains", 1, VX_MAX_LISTED_TERRAINS, &count));
    for (uint32_t i = 0; i < count; i++) {
        vx_id id;
        JSValue item = JS_GetPropertyUint32(call->js, list, i);
        VX_TRY(vx_js_keep(call, item));
        VX_TRY(vx_js_id(call, item, "a terrain", &id));
        VX_TRY(vx_terrain_list_add(terrains, vx_resources_vfs(call->script->imports.resources),
                                   call->script->mod, &id));
    }
    return VX_OK;
}

/* For both kinds, whose arguments are the function and the options. */
static vx_err add(vx_js_call *call, decorator added) {
    VX_TRY(read_terrains(call, vx_js_arg(call, 1), &added.terrains));
    decorators *all = decorators_of(call->script);
    if (all->count == MAX_DECORATORS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d decorators", MAX_DECORATORS);
    added.function = JS_DupValue(call->js, vx_js_arg(call, 0));
    added.grid.salt = vx_key_string(call->script->mod).low;
    VX_EACH (earlier, all)
        added.grid.salt += earlier->grid.spacing ? VX_SIDE_COUNT : 0;
    vx_array_push(all, added);
    return VX_OK;
}

VX_JS_FUNCTION(add_decorator) {
    JSValueConst empty;
    decorator added = {0};
    VX_TRY(vx_js_loading(call));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 0), "the decorator"));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "empty", "terrains"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 1), "empty", &empty));
    if (!vx_js_absent(empty))
        VX_TRY(vx_js_bool(call, empty, "empty", &added.wants_empty));
    return add(call, added);
}

VX_JS_FUNCTION(add_scatter) {
    decorator added = {.wants_empty = true};
    VX_TRY(vx_js_loading(call));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 0), "the builder"));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), VX_SPOT_GRID_OPTIONS, "terrains"));
    VX_TRY(vx_js_spot_grid(call, vx_js_arg(call, 1), &added.grid));
    return add(call, added);
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"decorate", .function = add_decorator},
                                           {"scatter", .function = add_scatter}};
    vx_new_chunk_install(script);
    vx_new_structure_install(script);
    for (size_t i = 0; i < VX_COUNT(members); i++)
        vx_js_put(script->js, script->exports, members[i].name,
                  JS_NewCFunctionMagic(script->js, members[i].function, members[i].name, 1,
                                       JS_CFUNC_generic_magic, 0));
}

/* A restart runs the same code, so missed passes are not retried at once. */
static void start(vx_script *script, vx_script *previous) {
    if (!previous || !previous->wants_restart)
        VX_EACH (game, &script->scripts->worlds->common.games)
            vx_loader_retry_decorator((*game)->loader, script->mod);
}

static void release(vx_script *script) {
    VX_EACH (each, decorators_of(script))
        JS_FreeValue(script->js, each->function);
    vx_array_free(decorators_of(script));
}

const vx_script_part vx_decorate_part = {
    .state_size = sizeof(decorators), .install = install, .start = start, .release = release};
