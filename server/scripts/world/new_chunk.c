#include "server/scripts/world/new_chunk.h"

#include <sodium.h>

#include "server/scripts/world/blocks.h"
#include "world/field/emitters.h"

enum { MAX_EMITTERS_PLACED = 16 /* by one decorator */ };

JSClassID vx_new_chunk_class;

static vx_err chunk_of(const vx_js_call *call, vx_new_chunk **chunk) {
    *chunk = JS_GetOpaque(call->self, vx_new_chunk_class);
    return *chunk ? VX_OK
                  : vx_fail(VX_ERR_REFUSED, "a new chunk is good only while its decorator runs");
}

const vx_voxels *vx_new_chunk_blocks(const vx_new_chunk *chunk) {
    return chunk->drafted ? &chunk->draft : chunk->pass->voxels;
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
    vx_new_chunk *chunk;
    unsigned index;
    VX_TRY(chunk_of(call, &chunk));
    VX_TRY(read_index(call, &index));
    return vx_js_return(call,
                        vx_js_new_block_id(call, vx_voxels_get(vx_new_chunk_blocks(chunk), index)));
}

vx_err vx_new_chunk_set(vx_new_chunk *chunk, unsigned index, vx_block block) {
    if (vx_block_emits(chunk->game->types, block)) {
        if (++chunk->emitters_placed > MAX_EMITTERS_PLACED)
            return vx_fail(VX_ERR_LIMIT,
                           "a decorator may place %d blocks that give out a field in one chunk",
                           MAX_EMITTERS_PLACED);
        VX_TRY(vx_fields_check_edit(chunk->game->world->fields,
                                    vx_block_at_index(chunk->pass->chunk, index), block));
    }
    if (!chunk->drafted)
        chunk->draft = vx_voxels_copy(chunk->pass->voxels);
    chunk->drafted = true;
    vx_voxels_set(&chunk->draft, index, block);
    return VX_OK;
}

VX_JS_FUNCTION(set_block) {
    vx_new_chunk *chunk;
    unsigned index;
    vx_block block;
    VX_TRY(chunk_of(call, &chunk));
    VX_TRY(read_index(call, &index));
    VX_TRY(vx_js_block(call, vx_js_arg(call, 3), vx_js_arg(call, 4), &block));
    return vx_new_chunk_set(chunk, index, block);
}

VX_JS_FUNCTION(find) {
    vx_new_chunk *chunk;
    uint16_t type;
    VX_TRY(chunk_of(call, &chunk));
    VX_TRY(vx_js_block_type(call, vx_js_arg(call, 0), &type));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    const vx_voxels *voxels = vx_new_chunk_blocks(chunk);
    for (unsigned index = 0, found = 0; index < VX_CHUNK_VOLUME; index++)
        if (vx_block_type_number(vx_voxels_get(voxels, index)) == type)
            VX_TRY(vx_js_append(
                call->js, call->result, found++,
                vx_js_new_block_pos(call->js, vx_block_at_index(vx_i3(0, 0, 0), index))));
    return VX_OK;
}

/* Hashed, because players see what comes of it and must not learn the world's seed. */
static uint64_t seed_for(const vx_js_call *call, const vx_game *game, vx_ivec3 place,
                         uint64_t salt) {
    vx_writer secret = {0};
    vx_write_u64(&secret, vx_save_settings_of(game->save)->seed);
    vx_write_string(&secret, call->script->mod);
    vx_write_ivec3(&secret, place);
    if (salt)
        vx_write_u64(&secret, salt);
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, secret.data, secret.size);
    vx_writer_free(&secret);
    vx_reader reader = vx_reader_of((vx_bytes){digest, sizeof digest});
    return vx_read_u64(&reader);
}

vx_err vx_js_return_random(vx_js_call *call, const vx_game *game, vx_ivec3 place, uint64_t salt,
                           vx_place_random *random) {
    if (!random->seeded)
        random->numbers.state = seed_for(call, game, place, salt);
    random->seeded = true;
    const uint64_t bits = vx_random_next(&random->numbers);
    return vx_js_return(call, JS_NewFloat64(call->js, (double)(bits >> 11) * 0x1p-53));
}

VX_JS_FUNCTION(random_number) {
    vx_new_chunk *chunk;
    VX_TRY(chunk_of(call, &chunk));
    return vx_js_return_random(call, chunk->game, chunk->pass->chunk, 0, &chunk->random);
}

VX_JS_FUNCTION(get_origin) {
    vx_new_chunk *chunk;
    VX_TRY(chunk_of(call, &chunk));
    return vx_js_return(call,
                        vx_js_new_block_pos(call->js, vx_block_at_index(chunk->pass->chunk, 0)));
}

JSValue vx_js_new_spot(const vx_js_call *call, const vx_spot *spot) {
    JSContext *js = call->js;
    JSValue object = JS_NewObject(js);
    if (JS_IsException(object))
        return object;
    vx_js_put(js, object, "at", vx_js_new_block_pos(js, spot->at));
    vx_js_put(js, object, "up",
              vx_js_new_block_pos(js, vx_orientation_apply(spot->orientation, vx_i3(0, 1, 0))));
    vx_js_put(js, object, "orientation", JS_NewInt32(js, (int32_t)spot->orientation));
    vx_js_put(js, object, "ground", vx_js_new_block_id(call, spot->ground));
    vx_js_put(js, object, "biome",
              spot->biome ? JS_NewString(js, spot->biome->text) : JS_UNDEFINED);
    return object;
}

/* Argument 0 is a block anywhere in the world. */
static vx_err read_question(vx_js_call *call, const vx_generator **generator, vx_ivec3 *at) {
    vx_new_chunk *chunk;
    VX_TRY(chunk_of(call, &chunk));
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "at", at));
    *generator = chunk->pass->generator ? chunk->pass->generator : chunk->game->generator;
    return VX_OK;
}

VX_JS_FUNCTION(up_at) {
    const vx_generator *generator;
    vx_ivec3 at;
    VX_TRY(read_question(call, &generator, &at));
    return vx_js_return(
        call, vx_js_new_block_pos(call->js, vx_side_normal(vx_generator_up(generator, at))));
}

VX_JS_FUNCTION(surface_at) {
    const vx_generator *generator;
    vx_ivec3 at;
    vx_spot spot;
    VX_TRY(read_question(call, &generator, &at));
    return vx_generator_surface(generator, at, &spot)
               ? vx_js_return(call, vx_js_new_spot(call, &spot))
               : VX_OK;
}

void vx_new_chunk_install(vx_script *script) {
    static const vx_js_member members[] = {
        {"origin", .get = get_origin},         {"getBlock", .function = get_block},
        {"setBlock", .function = set_block},   {"find", .function = find},
        {"random", .function = random_number}, {"upAt", .function = up_at},
        {"surfaceAt", .function = surface_at}};
    JS_NewClass(script->runtime, JS_NewClassID(&vx_new_chunk_class),
                &(JSClassDef){.class_name = "NewChunk"});
    JSValue prototype = JS_NewObject(script->js);
    vx_js_define(script->js, prototype, members, VX_COUNT(members));
    JS_SetClassProto(script->js, vx_new_chunk_class, prototype);
}
