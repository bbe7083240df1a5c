/* Reading and changing blocks one at a time. */
#include "server/scripts/world/blocks.h"

#include "server/accounts/authors.h"
#include "server/game/edits.h"
#include "server/game/saving.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/roster.h"
#include "world/field/emitters.h"

enum {
    /* The journal, fields and clients deal with changes after the mod's clock has stopped. */
    MAX_CHANGES_PER_STEP = 65536,
    MAX_EMITTER_CHANGES_PER_STEP = 64,
};

typedef struct blocks_state {
    uint64_t tick;
    vx_change_count made; /* in that tick */
    uint32_t author;      /* 0 until it is needed */
} blocks_state;

static blocks_state *state_of(const vx_script *script) {
    return script->parts[VX_PART_BLOCKS];
}

vx_err vx_js_block_type(vx_js_call *call, JSValueConst value, uint16_t *type) {
    vx_id id;
    VX_TRY(vx_js_id(call, value, "the block type", &id));
    return vx_block_types_find(call->game->types, id.text, type);
}

vx_err vx_block_check_defined(const vx_block_types *types, vx_block block) {
    if (vx_block_flags(types, block) & VX_BLOCK_MISSING)
        return vx_fail(VX_ERR_NOT_FOUND, "no loaded mod defines the block type %s",
                       vx_block_type_of(types, block)->id.text);
    return VX_OK;
}

vx_err vx_js_block(vx_js_call *call, JSValueConst id, JSValueConst orientation, vx_block *block) {
    uint16_t type;
    int64_t turn = 0;
    VX_TRY(vx_js_block_type(call, id, &type));
    if (!vx_js_absent(orientation))
        VX_TRY(vx_js_integer(call, orientation, "the orientation", 0, VX_ORIENTATIONS - 1, &turn));
    *block = vx_block_make(type, type == VX_AIR ? 0 : (unsigned)turn);
    return vx_block_check_defined(call->game->types, *block);
}

JSValue vx_js_new_block_id(const vx_js_call *call, vx_block block) {
    return JS_NewString(call->js, vx_block_type_of(call->game->types, block)->id.text);
}

vx_err vx_box_check_volume(vx_ivec3 size, size_t max_blocks) {
    double blocks = (double)size.x * size.y * size.z;
    if (blocks > (double)max_blocks)
        return vx_fail(VX_ERR_LIMIT, "the box holds %.0f blocks, and the limit is %zu", blocks,
                       max_blocks);
    return VX_OK;
}

vx_err vx_js_box(vx_js_call *call, size_t max_blocks, vx_level_box *box) {
    vx_ivec3 from, to;
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "from", &from));
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 1), "to", &to));
    *box = vx_level_box_between(from, to);
    return vx_box_check_volume(box->size, max_blocks);
}

enum { ID, ORIENTATION };
enum { SET, SWAP };

VX_JS_FUNCTION(get_block) {
    vx_ivec3 at;
    vx_block block;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "at", &at));
    if (!vx_world_block(call->game->world, at, &block))
        return VX_OK;
    return vx_js_return(call, call->magic == ID
                                  ? vx_js_new_block_id(call, block)
                                  : JS_NewUint32(call->js, vx_block_orientation(block)));
}

vx_err vx_js_check_loaded(const vx_js_call *call, vx_ivec3 at) {
    VX_TRY(vx_saving_check_room(call->game));
    vx_err err = vx_loader_check(call->game->loader, vx_chunk_of_block(at));
    if (err == VX_ERR_NOT_LOADED)
        return vx_fail(err, "block %d %d %d is not loaded; await world.hold first", at.x, at.y,
                       at.z);
    return err;
}

vx_err vx_js_check_writable(const vx_js_call *call, vx_ivec3 at) {
    if (call->game->blocks_closed)
        return vx_fail(VX_ERR_REFUSED, "this step's blocks are saved already, as when chunks load "
                                       "or unload; change blocks from a timer or world.fill");
    return vx_js_check_loaded(call, at);
}

vx_err vx_script_author(vx_script *script, uint32_t *author) {
    uint32_t *own = &state_of(script)->author;
    VX_TRY(vx_author_of_mod(vx_common_store(&script->scripts->worlds->common), script->mod, own));
    *author = *own;
    return VX_OK;
}

vx_err vx_js_author(const vx_js_call *call, uint32_t *author) {
    *author = call->game->common->causing_player;
    return *author ? VX_OK : vx_script_author(call->script, author);
}

vx_change_count *vx_js_changes_made(const vx_js_call *call) {
    blocks_state *state = state_of(call->script);
    if (state->tick != vx_game_tick(call->game))
        state->made = (vx_change_count){0};
    state->tick = vx_game_tick(call->game);
    return &state->made;
}

vx_err vx_count_change(const vx_block_types *types, vx_block before, vx_block after,
                       vx_change_count *count) {
    if (++count->blocks > MAX_CHANGES_PER_STEP)
        return vx_fail(VX_ERR_LIMIT, "a mod may change %d blocks in one step; use world.fill",
                       MAX_CHANGES_PER_STEP);
    if ((vx_block_emits(types, before) || vx_block_emits(types, after)) &&
        ++count->emitters > MAX_EMITTER_CHANGES_PER_STEP)
        return vx_fail(VX_ERR_LIMIT,
                       "a mod may change %d blocks that give out a field in one step; use "
                       "world.fill",
                       MAX_EMITTER_CHANGES_PER_STEP);
    return VX_OK;
}

VX_JS_FUNCTION(set_block) {
    vx_ivec3 at;
    vx_block before = VX_AIR, after;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "at", &at));
    VX_TRY(vx_js_block(call, vx_js_arg(call, 1), vx_js_arg(call, 2), &after));
    VX_TRY(vx_js_check_writable(call, at));
    vx_world_block(call->game->world, at, &before);
    if (call->magic == SWAP && after != VX_AIR && vx_js_absent(vx_js_arg(call, 2)))
        after = vx_block_make(vx_block_type_number(after), vx_block_orientation(before));
    if (before == after)
        return VX_OK;
    vx_change_count count = *vx_js_changes_made(call);
    VX_TRY(vx_count_change(call->game->types, before, after, &count));
    uint32_t author;
    VX_TRY(vx_js_author(call, &author));
    VX_TRY(call->magic == SWAP ? vx_swap_block(call->game, at, after, author)
                               : vx_edit_block(call->game, at, after, author));
    *vx_js_changes_made(call) = count;
    return VX_OK;
}

VX_JS_FUNCTION(block_type) {
    vx_id id;
    uint16_t number;
    JSContext *js = call->js;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the block type", &id));
    if (vx_script_overdue(call->script)) /* a miss searches for the nearest name */
        return vx_js_thrown();
    const vx_block_types *types = call->game->types;
    if (vx_block_types_find(types, id.text, &number) || vx_block_check_defined(types, number))
        return VX_OK;
    const vx_block_type *type = vx_block_type_of(types, number);
    JSValue tags = JS_NewArray(js);
    VX_TRY(vx_js_keep(call, tags));
    for (uint32_t i = 0; i < type->tags.count; i++)
        VX_TRY(vx_js_append(js, tags, i, JS_NewString(js, type->tags.items[i].text)));
    VX_TRY(vx_js_return(call, JS_NewObject(js)));
    vx_js_put(js, call->result, "id", JS_NewString(js, type->id.text));
    vx_js_put(js, call->result, "solid", JS_NewBool(js, type->flags & VX_BLOCK_SOLID));
    vx_js_put(js, call->result, "opaque", JS_NewBool(js, type->flags & VX_BLOCK_OPAQUE));
    vx_js_put(js, call->result, "light", JS_NewInt32(js, type->light_emitted));
    vx_js_put(js, call->result, "tags", JS_DupValue(js, tags));
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"getBlock", .function = get_block, .magic = ID, .unloaded = VX_JS_UNDEFINED},
        {"getOrientation", .function = get_block, .magic = ORIENTATION,
         .unloaded = VX_JS_UNDEFINED},
        {"setBlock", .function = set_block, .magic = SET},
        {"swapBlock", .function = set_block, .magic = SWAP},
        {"blockType", .function = block_type, .unloaded = VX_JS_WORKS}};
    vx_js_define_in_world(script, "world", members, VX_COUNT(members));
}

const vx_script_part vx_blocks_part = {.state_size = sizeof(blocks_state), .install = install};
