/* world.getBlocks and world.setBlocks. */
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/world/blocks.h"
#include "world/field/emitters.h"

enum { MAX_BOX_BLOCKS = 64 * 64 * 64, MAX_PALETTE = 65536 };

/* QuickJS does not publish these. */
typedef struct array_classes {
    JSClassID uint16_array, uint8_array;
} array_classes;

static array_classes *classes_of(const vx_script *script) {
    return script->parts[VX_PART_BOXES];
}

/* Goes through a box in the order of a BlockBox, with few look-ups. */
typedef struct box_walk {
    const vx_world *world;
    vx_level_box box;
    vx_ivec3 at;
    const vx_chunk *chunk;
} box_walk;

static box_walk walk_box(const vx_world *world, vx_level_box box) {
    return (box_walk){world, box, .at = vx_i3_sub(box.low, vx_i3(1, 0, 0))};
}

/* The box must be loaded. */
static vx_block next_block(box_walk *walk) {
    const vx_level_box *box = &walk->box;
    for (int axis = 0; ++walk->at.v[axis] - box->low.v[axis] == box->size.v[axis]; axis++)
        walk->at.v[axis] = box->low.v[axis];
    vx_ivec3 chunk = vx_chunk_of_block(walk->at);
    if (!walk->chunk || !vx_i3_equal(walk->chunk->pos, chunk))
        walk->chunk = vx_world_chunk(walk->world, chunk);
    return vx_voxels_get(&walk->chunk->voxels, vx_block_index(walk->at));
}

static JSValue new_typed_array(JSContext *js, JSTypedArrayEnum kind, size_t count) {
    JSValueConst arguments[] = {JS_NewInt64(js, (int64_t)count), JS_UNDEFINED, JS_UNDEFINED};
    return JS_NewTypedArray(js, VX_COUNT(arguments), arguments, kind);
}

/* The memory is good until the mod's code next runs. */
static vx_err typed_entries(vx_js_call *call, JSValueConst array, const char *what, size_t count,
                            void **entries) {
    size_t offset, bytes, entry_size, buffer_size;
    JSValue buffer = JS_GetTypedArrayBuffer(call->js, array, &offset, &bytes, &entry_size);
    VX_TRY(vx_js_keep(call, buffer));
    uint8_t *data = JS_GetArrayBuffer(call->js, &buffer_size, buffer);
    if (!data || bytes != count * entry_size || offset + bytes > buffer_size)
        return vx_fail(VX_ERR_INVALID, "%s has %zu entries, and the size asks for %zu", what,
                       bytes / entry_size, count);
    *entries = data + offset;
    return VX_OK;
}

/* Adds a typed array to the result. */
static vx_err put_entries(vx_js_call *call, const char *name, JSTypedArrayEnum kind, size_t count,
                          void **entries) {
    JSValue array = new_typed_array(call->js, kind, count);
    VX_TRY(vx_js_keep(call, array));
    vx_js_put(call->js, call->result, name, JS_DupValue(call->js, array));
    return typed_entries(call, array, name, count, entries);
}

VX_JS_FUNCTION(get_blocks) {
    vx_level_box box;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_box(call, MAX_BOX_BLOCKS, &box));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    const vx_world *world = call->game->world;
    const vx_level_box chunks = vx_level_box_chunks(box);
    for (size_t i = 0; i < vx_level_box_volume(chunks); i++)
        if (!vx_world_chunk(world, vx_level_box_block(chunks, i)))
            return VX_OK;

    const size_t volume = vx_level_box_volume(box);
    void *blocks, *orientations;
    JSValue palette = JS_NewArray(call->js);
    VX_TRY(vx_js_keep(call, palette));
    VX_TRY(vx_js_return(call, JS_NewObject(call->js)));
    vx_js_put(call->js, call->result, "size", vx_js_new_block_pos(call->js, box.size));
    vx_js_put(call->js, call->result, "palette", JS_DupValue(call->js, palette));
    VX_TRY(put_entries(call, "blocks", JS_TYPED_ARRAY_UINT16, volume, &blocks));
    VX_TRY(put_entries(call, "orientations", JS_TYPED_ARRAY_UINT8, volume, &orientations));

    uint32_t *places = vx_alloc(world->types->all.count, sizeof *places); /* by type, plus 1 */
    uint32_t palette_size = 0;
    box_walk walk = walk_box(world, box);
    vx_err err = VX_OK;
    for (size_t i = 0; !err && i < volume; i++) {
        vx_block block = next_block(&walk);
        uint32_t *place = &places[vx_block_type_number(block)];
        if (!*place) {
            err = vx_js_append(call->js, palette, palette_size, vx_js_new_block_id(call, block));
            *place = ++palette_size;
        }
        ((uint16_t *)blocks)[i] = (uint16_t)(*place - 1);
        ((uint8_t *)orientations)[i] = (uint8_t)vx_block_orientation(block);
    }
    free(places);
    return err;
}

/* A BlockBox on its way into the world. */
typedef struct pasting {
    vx_level_box box;
    VX_ARRAY(uint16_t) palette;
    void *blocks, *orientations;
    VX_ARRAY(vx_block_change) changes;
} pasting;

static vx_err read_size(vx_js_call *call, JSValueConst value, vx_level_box *box) {
    vx_vec3 size;
    VX_TRY(vx_js_vec3(call, value, "size", &size));
    for (int axis = 0; axis < 3; axis++) {
        if (size.v[axis] < 1 || size.v[axis] > MAX_BOX_BLOCKS ||
            size.v[axis] != floorf(size.v[axis]))
            return vx_fail(VX_ERR_INVALID, "size must be whole numbers from 1 to %d",
                           MAX_BOX_BLOCKS);
        box->size.v[axis] = (int32_t)size.v[axis];
    }
    return vx_box_check_volume(box->size, MAX_BOX_BLOCKS);
}

static vx_err read_palette(vx_js_call *call, JSValueConst palette, pasting *paste) {
    JSValueConst length;
    int64_t count;
    if (JS_IsArray(call->js, palette) <= 0)
        return vx_fail(VX_ERR_INVALID, "palette must be a list of block types");
    VX_TRY(vx_js_option(call, palette, "length", &length));
    VX_TRY(vx_js_integer(call, length, "the palette's length", 1, MAX_PALETTE, &count));
    for (uint32_t i = 0; i < count; i++) {
        uint16_t type;
        if (vx_script_overdue(call->script))
            return vx_js_thrown();
        JSValue entry = JS_GetPropertyUint32(call->js, palette, i);
        VX_TRY(vx_js_keep(call, entry));
        VX_TRY(vx_context(vx_js_block_type(call, entry, &type), "palette[%u]", i));
        vx_array_push(&paste->palette, type);
    }
    return VX_OK;
}

static vx_err read_pasting(vx_js_call *call, pasting *paste) {
    JSValueConst box = vx_js_arg(call, 1), size, palette, blocks, orientations;
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "the corner", &paste->box.low));
    if (!JS_IsObject(box))
        return vx_fail(VX_ERR_INVALID, "the box must be {size, palette, blocks}");
    VX_TRY(vx_js_option(call, box, "size", &size));
    VX_TRY(vx_js_option(call, box, "palette", &palette));
    VX_TRY(vx_js_option(call, box, "blocks", &blocks));
    VX_TRY(vx_js_option(call, box, "orientations", &orientations));
    VX_TRY(read_size(call, size, &paste->box));
    VX_TRY(read_palette(call, palette, paste));
    const size_t volume = vx_level_box_volume(paste->box);
    if (JS_GetClassID(blocks) != classes_of(call->script)->uint16_array)
        return vx_fail(VX_ERR_INVALID, "blocks must be a Uint16Array");
    VX_TRY(typed_entries(call, blocks, "blocks", volume, &paste->blocks));
    if (vx_js_absent(orientations))
        return VX_OK;
    if (JS_GetClassID(orientations) != classes_of(call->script)->uint8_array)
        return vx_fail(VX_ERR_INVALID, "orientations must be a Uint8Array");
    return typed_entries(call, orientations, "orientations", volume, &paste->orientations);
}

static vx_err list_changes(const vx_js_call *call, pasting *paste, vx_change_count *count) {
    const vx_block_types *types = call->game->types;
    const vx_level_box chunks = vx_level_box_chunks(paste->box);
    for (size_t i = 0; i < vx_level_box_volume(chunks); i++)
        VX_TRY(vx_js_check_writable(call, vx_block_at_index(vx_level_box_block(chunks, i), 0)));
    uint32_t author;
    VX_TRY(vx_js_author(call, &author));
    box_walk walk = walk_box(call->game->world, paste->box);
    for (size_t i = 0, volume = vx_level_box_volume(paste->box); i < volume; i++) {
        unsigned entry = ((const uint16_t *)paste->blocks)[i];
        unsigned turn = paste->orientations ? ((const uint8_t *)paste->orientations)[i] : 0;
        if (entry >= paste->palette.count)
            return vx_fail(VX_ERR_INVALID, "blocks[%zu] is %u, and the palette ends at %zu", i,
                           entry, paste->palette.count - 1);
        if (turn >= VX_ORIENTATIONS)
            return vx_fail(VX_ERR_INVALID, "orientations[%zu] is %u; use 0 to %d", i, turn,
                           VX_ORIENTATIONS - 1);
        uint16_t type = paste->palette.items[entry];
        vx_block before = next_block(&walk), after = vx_block_make(type, type == VX_AIR ? 0 : turn);
        if (before == after)
            continue;
        VX_TRY(vx_block_check_defined(types, after));
        VX_TRY(vx_count_change(types, before, after, count));
        vx_array_push(&paste->changes, (vx_block_change){walk.at, before, after, author});
    }
    return VX_OK;
}

/* A region's limit on emitters counts the step's changes, so these stand in their list for a while.
 * Making them and taking them back would lose what the blocks hold. */
static vx_err check_emitters(vx_world *world, const pasting *paste) {
    const size_t made = world->changes.count;
    vx_err err = VX_OK;
    for (size_t i = 0; i < paste->changes.count && !err; i++) {
        const vx_block_change change = paste->changes.items[i];
        err = vx_fields_check_edit(world->fields, change.at, change.after);
        vx_array_push(&world->changes, change);
    }
    world->changes.count = made;
    return err;
}

static vx_err apply_changes(vx_world *world, const pasting *paste) {
    VX_TRY(check_emitters(world, paste));
    VX_EACH (change, &paste->changes)
        VX_TRY(vx_world_set_block(world, change->at, change->after, change->author));
    return VX_OK;
}

static vx_err paste_box(vx_js_call *call, pasting *paste) {
    VX_TRY(read_pasting(call, paste));
    vx_change_count count = *vx_js_changes_made(call);
    VX_TRY(list_changes(call, paste, &count));
    *vx_js_changes_made(call) = count;
    return apply_changes(call->game->world, paste);
}

VX_JS_FUNCTION(set_blocks) {
    pasting paste = {0};
    VX_TRY(vx_js_running(call));
    vx_err err = paste_box(call, &paste);
    vx_array_free(&paste.palette);
    vx_array_free(&paste.changes);
    return err;
}

static JSClassID class_of_typed_array(JSContext *js, JSTypedArrayEnum kind) {
    JSValue sample = new_typed_array(js, kind, 0);
    JSClassID id = JS_GetClassID(sample);
    JS_FreeValue(js, sample);
    return id;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"getBlocks", .function = get_blocks, .unloaded = VX_JS_UNDEFINED},
        {"setBlocks", .function = set_blocks}};
    vx_js_define_in_world(script, "world", members, VX_COUNT(members));
    classes_of(script)->uint16_array = class_of_typed_array(script->js, JS_TYPED_ARRAY_UINT16);
    classes_of(script)->uint8_array = class_of_typed_array(script->js, JS_TYPED_ARRAY_UINT8);
}

const vx_script_part vx_boxes_part = {.state_size = sizeof(array_classes), .install = install};
