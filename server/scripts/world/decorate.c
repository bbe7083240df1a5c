#include "server/scripts/world/decorate.h"

#include <sodium.h>
#include <uv.h>

#include "core/text.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/roster.h"
#include "server/scripts/world/blocks.h"
#include "world/field/emitters.h"

enum {
    MAX_DECORATORS = 64,
    MAX_EMITTERS_PLACED = 16, /* in one call */
    /* No further chunk is begun after this long, or after a quarter of the scripts' budget. */
    SHARE_OF_A_STEP_NS = 4000000,
};

typedef struct decorator {
    JSValue function;
    bool wants_empty;
} decorator;

typedef VX_ARRAY(decorator) decorators;

/* One mod's pass with a chunk. */
typedef struct new_chunk {
    vx_ivec3 pos;
    vx_voxels *voxels;
    /* Made at the first change, and kept only if all of the mod's decorators succeed. */
    vx_voxels draft;
    bool drafted;
    unsigned emitters_placed;
    vx_random random;
    bool seeded;
} new_chunk;

static JSClassID chunk_class;

static decorators *decorators_of(const vx_script *script) {
    return script->parts[VX_PART_DECORATE];
}

static vx_err chunk_of(const vx_js_call *call, new_chunk **chunk) {
    *chunk = JS_GetOpaque(call->self, chunk_class);
    return *chunk ? VX_OK
                  : vx_fail(VX_ERR_REFUSED, "a new chunk is good only while its decorator runs");
}

static const vx_voxels *blocks_of(const new_chunk *chunk) {
    return chunk->drafted ? &chunk->draft : chunk->voxels;
}

static vx_err read_index(vx_js_call *call, unsigned *index) {
    static const char *const axes[] = {"x", "y", "z"};
    vx_ivec3 at;
    for (int axis = 0; axis < 3; axis++) {
        int64_t part;
        VX_TRY(vx_js_integer(call, vx_js_arg(call, axis), axes[axis], 0, VX_CHUNK_SIDE - 1, &part));
        at.v[axis] = (int32_t)part;
    }
    *index = vx_block_index(at);
    return VX_OK;
}

VX_JS_FUNCTION(get_block) {
    new_chunk *chunk;
    unsigned index;
    VX_TRY(chunk_of(call, &chunk));
    VX_TRY(read_index(call, &index));
    return vx_js_return(call, vx_js_new_block_id(call, vx_voxels_get(blocks_of(chunk), index)));
}

VX_JS_FUNCTION(set_block) {
    new_chunk *chunk;
    unsigned index;
    vx_block block;
    VX_TRY(chunk_of(call, &chunk));
    VX_TRY(read_index(call, &index));
    VX_TRY(vx_js_block(call, vx_js_arg(call, 3), vx_js_arg(call, 4), &block));
    if (vx_block_emits(call->game->types, block)) {
        if (++chunk->emitters_placed > MAX_EMITTERS_PLACED)
            return vx_fail(VX_ERR_LIMIT,
                           "a decorator may place %d blocks that give out a field in one chunk",
                           MAX_EMITTERS_PLACED);
        VX_TRY(vx_fields_check_edit(call->game->world->fields, vx_block_at_index(chunk->pos, index),
                                    block));
    }
    if (!chunk->drafted)
        chunk->draft = vx_voxels_copy(chunk->voxels);
    chunk->drafted = true;
    vx_voxels_set(&chunk->draft, index, block);
    return VX_OK;
}

VX_JS_FUNCTION(find) {
    new_chunk *chunk;
    uint16_t type;
    VX_TRY(chunk_of(call, &chunk));
    VX_TRY(vx_js_block_type(call, vx_js_arg(call, 0), &type));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    const vx_voxels *voxels = blocks_of(chunk);
    for (unsigned index = 0, found = 0; index < VX_CHUNK_VOLUME; index++)
        if (vx_block_type_number(vx_voxels_get(voxels, index)) == type)
            VX_TRY(vx_js_append(
                call->js, call->result, found++,
                vx_js_new_block_pos(call->js, vx_block_at_index(vx_i3(0, 0, 0), index))));
    return VX_OK;
}

/* Hashed, because players see what comes of it and must not learn the world's seed. */
static uint64_t seed_for(const vx_script *script, vx_ivec3 chunk) {
    vx_writer secret = {0};
    vx_write_u64(&secret, vx_save_settings_of(script->scripts->game->save)->seed);
    vx_write_string(&secret, script->mod);
    vx_write_ivec3(&secret, chunk);
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, secret.data, secret.size);
    vx_writer_free(&secret);
    vx_reader reader = vx_reader_of((vx_bytes){digest, sizeof digest});
    return vx_read_u64(&reader);
}

VX_JS_FUNCTION(random_number) {
    new_chunk *chunk;
    VX_TRY(chunk_of(call, &chunk));
    if (!chunk->seeded)
        chunk->random.state = seed_for(call->script, chunk->pos);
    chunk->seeded = true;
    uint64_t bits = vx_random_next(&chunk->random);
    return vx_js_return(call, JS_NewFloat64(call->js, (double)(bits >> 11) * 0x1p-53));
}

VX_JS_FUNCTION(get_origin) {
    new_chunk *chunk;
    VX_TRY(chunk_of(call, &chunk));
    return vx_js_return(call, vx_js_new_block_pos(call->js, vx_block_at_index(chunk->pos, 0)));
}

static vx_decoration_result run_decorator(vx_script *script, JSValueConst function,
                                          new_chunk *chunk) {
    if (!vx_script_enter(script))
        return VX_DECORATION_FAILED;
    JSValue object = JS_NewObjectClass(script->js, (int)chunk_class);
    JS_SetOpaque(object, chunk);
    JSValue outcome = JS_IsException(object)
                          ? JS_EXCEPTION
                          : JS_Call(script->js, function, JS_UNDEFINED, 1, &object);
    const bool returned = vx_script_leave(script, outcome, "a decorator");
    JS_SetOpaque(object, NULL);
    JS_FreeValue(script->js, object);
    chunk->emitters_placed = 0;
    if (!returned)
        return script->ending == VX_CALL_STOPPED ? VX_DECORATION_STOPPED : VX_DECORATION_FAILED;
    return chunk->drafted ? VX_DECORATION_CHANGED : VX_DECORATION_UNCHANGED;
}

static const decorators *active_decorators(const vx_scripted_mod *mod) {
    static const decorators none;
    bool running = mod->script && mod->script->state == VX_SCRIPT_RUNNING;
    return running ? decorators_of(mod->script) : &none;
}

/* All of the mod's decorators or none, so that a later pass does nothing twice. */
static vx_decoration_result decorate_chunk(void *user, vx_decoration *pass) {
    vx_script *script = user;
    new_chunk chunk = {.pos = pass->chunk, .voxels = pass->voxels};
    if (pass->late && vx_script_author(script, &pass->author))
        return VX_DECORATION_FAILED;
    vx_decoration_result result = VX_DECORATION_UNCHANGED;
    vx_level_lock(vx_game_level(script->scripts->game));
    script->by_player = pass->late; /* the failure has been counted once already */
    VX_EACH (each, decorators_of(script))
        if (result <= VX_DECORATION_CHANGED && (!pass->empty || each->wants_empty))
            result = run_decorator(script, each->function, &chunk);
    script->by_player = false;
    vx_level_unlock(vx_game_level(script->scripts->game));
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

static vx_decorating_mod describe(const vx_scripted_mod *mod) {
    const bool runs = mod->script && mod->script->state == VX_SCRIPT_RUNNING;
    vx_decorating_mod described = {.state = runs ? VX_DECORATOR_NONE : VX_DECORATOR_OFF,
                                   .decorate = decorate_chunk,
                                   .user = mod->script};
    vx_text_copy(described.name.text, sizeof described.name.text, mod->name);
    VX_EACH (each, active_decorators(mod)) {
        described.state = VX_DECORATOR_WORKS;
        described.wants_empty |= each->wants_empty;
    }
    return described;
}

void vx_decoration_step(vx_scripts *scripts) {
    vx_loader *loader = scripts->game->loader;
    uint64_t share_ns = SHARE_OF_A_STEP_NS;
    vx_loader_clear_decorators(loader);
    VX_EACH (mod, &scripts->mods) {
        vx_loader_add_decorator(loader, describe(mod));
        if (active_decorators(mod)->count)
            share_ns = VX_MIN(share_ns, (uint64_t)*mod->script->limits.budget_ms * 1000000 / 4);
    }
    vx_loader_finish_decorators(loader);
    const uint64_t end_ns = uv_hrtime() + share_ns;
    while (all_can_run(scripts) && vx_loader_decorate_next(loader))
        if (vx_tape_observe(scripts->game->tape, VX_VALUE_DECORATION_OVER, uv_hrtime() >= end_ns))
            break;
}

VX_JS_FUNCTION(add_decorator) {
    JSValueConst empty;
    bool wants_empty = false;
    VX_TRY(vx_js_loading(call));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 0), "the decorator"));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "empty"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 1), "empty", &empty));
    if (!vx_js_absent(empty))
        VX_TRY(vx_js_bool(call, empty, "empty", &wants_empty));
    decorators *all = decorators_of(call->script);
    if (all->count == MAX_DECORATORS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d decorators", MAX_DECORATORS);
    vx_array_push(all, (decorator){JS_DupValue(call->js, vx_js_arg(call, 0)), wants_empty});
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"origin", .get = get_origin},
                                           {"getBlock", .function = get_block},
                                           {"setBlock", .function = set_block},
                                           {"find", .function = find},
                                           {"random", .function = random_number}};
    JSContext *js = script->js;
    JS_NewClass(script->runtime, JS_NewClassID(&chunk_class),
                &(JSClassDef){.class_name = "NewChunk"});
    JSValue prototype = JS_NewObject(js);
    vx_js_define(js, prototype, members, VX_COUNT(members));
    JS_SetClassProto(js, chunk_class, prototype);
    vx_js_put(js, script->exports, "decorate",
              JS_NewCFunctionMagic(js, add_decorator, "decorate", 1, JS_CFUNC_generic_magic, 0));
}

/* A restart runs the same code, so missed passes are not retried at once. */
static void start(vx_script *script, vx_script *previous) {
    if (!previous || !previous->wants_restart)
        vx_loader_retry_decorator(script->scripts->game->loader, script->mod);
}

static void release(vx_script *script) {
    VX_EACH (each, decorators_of(script))
        JS_FreeValue(script->js, each->function);
    vx_array_free(decorators_of(script));
}

const vx_script_part vx_decorate_part = {
    .state_size = sizeof(decorators), .install = install, .start = start, .release = release};
