#include "server/scripts/world/new_structure.h"

#include "server/scripts/world/blocks.h"

enum { REPLACES, FILLS_AIR };

JSClassID vx_new_structure_class;

static vx_err structure_of(const vx_js_call *call, vx_new_structure **structure) {
    *structure = JS_GetOpaque(call->self, vx_new_structure_class);
    return *structure
               ? VX_OK
               : vx_fail(VX_ERR_REFUSED, "a new structure is good only while its builder runs");
}

static vx_err read_number(vx_js_call *call, JSValueConst value, const char *what, int32_t min,
                          int32_t max, int32_t *number) {
    int64_t read = 0;
    VX_TRY(vx_js_integer(call, value, what, min, max, &read));
    *number = (int32_t)read;
    return VX_OK;
}

static vx_ivec3 in_world(const vx_new_structure *structure, vx_ivec3 offset) {
    return vx_i3_add(structure->spot.at, vx_orientation_apply(structure->spot.orientation, offset));
}

VX_JS_FUNCTION(set_block) {
    vx_new_structure *structure;
    vx_ivec3 offset;
    vx_block block;
    VX_TRY(structure_of(call, &structure));
    const vx_spot_grid *grid = structure->grid;
    VX_TRY(read_number(call, vx_js_arg(call, 0), "x", -grid->across, grid->across, &offset.x));
    VX_TRY(read_number(call, vx_js_arg(call, 1), "y", -grid->below, grid->above, &offset.y));
    VX_TRY(read_number(call, vx_js_arg(call, 2), "z", -grid->across, grid->across, &offset.z));
    VX_TRY(vx_js_block(call, vx_js_arg(call, 3), vx_js_arg(call, 4), &block));
    vx_new_chunk *chunk = structure->chunk;
    const vx_ivec3 at = in_world(structure, offset);
    if (!vx_i3_equal(vx_chunk_of_block(at), chunk->pass->chunk) ||
        (call->magic == FILLS_AIR &&
         vx_voxels_get(vx_new_chunk_blocks(chunk), vx_block_index(at)) != VX_AIR))
        return VX_OK;
    if (vx_block_type_has_sides(vx_block_type_of(chunk->game->types, block)))
        block = vx_block_make(
            vx_block_type_number(block),
            vx_orientation_compose(vx_block_orientation(block), structure->spot.orientation));
    return vx_new_chunk_set(chunk, vx_block_index(at), block);
}

VX_JS_FUNCTION(height_at) {
    vx_new_structure *structure;
    vx_ivec3 offset = {0};
    VX_TRY(structure_of(call, &structure));
    const int32_t across = structure->grid->across;
    VX_TRY(read_number(call, vx_js_arg(call, 0), "x", -across, across, &offset.x));
    VX_TRY(read_number(call, vx_js_arg(call, 1), "z", -across, across, &offset.z));
    int32_t height;
    if (!vx_generator_height(structure->chunk->pass->generator, &structure->spot, offset, &height))
        return VX_OK;
    return vx_js_return(call, JS_NewInt32(call->js, height));
}

VX_JS_FUNCTION(random_number) {
    vx_new_structure *structure;
    VX_TRY(structure_of(call, &structure));
    return vx_js_return_random(call, structure->chunk->game, structure->spot.at,
                               structure->grid->salt, &structure->random);
}

VX_JS_FUNCTION(get_spot) {
    vx_new_structure *structure;
    VX_TRY(structure_of(call, &structure));
    return vx_js_return(call, vx_js_new_spot(call, &structure->spot));
}

void vx_new_structure_install(vx_script *script) {
    static const vx_js_member members[] = {{"spot", .get = get_spot},
                                           {"setBlock", .function = set_block, .magic = REPLACES},
                                           {"addBlock", .function = set_block, .magic = FILLS_AIR},
                                           {"heightAt", .function = height_at},
                                           {"random", .function = random_number}};
    JS_NewClass(script->runtime, JS_NewClassID(&vx_new_structure_class),
                &(JSClassDef){.class_name = "NewStructure"});
    JSValue prototype = JS_NewObject(script->js);
    vx_js_define(script->js, prototype, members, VX_COUNT(members));
    JS_SetClassProto(script->js, vx_new_structure_class, prototype);
}

static vx_err read_option(vx_js_call *call, JSValueConst options, const char *name, int32_t min,
                          int32_t max, int32_t *number) {
    JSValueConst value;
    VX_TRY(vx_js_option(call, options, name, &value));
    return read_number(call, value, name, min, max, number);
}

vx_err vx_js_spot_grid(vx_js_call *call, JSValueConst options, vx_spot_grid *grid) {
    JSValueConst value;
    double chance = 1;
    int32_t height;
    VX_TRY(read_option(call, options, "radius", 0, VX_MAX_SPOT_REACH, &grid->across));
    VX_TRY(read_option(call, options, "height", 1, 2 * VX_MAX_SPOT_REACH, &height));
    VX_TRY(read_option(call, options, "spacing", VX_MAX(grid->across, 1), VX_MAX_SPOT_SPACING,
                       &grid->spacing));
    VX_TRY(vx_js_option(call, options, "depth", &value));
    if (!vx_js_absent(value))
        VX_TRY(read_number(call, value, "depth", 0, VX_MAX_SPOT_REACH, &grid->below));
    VX_TRY(vx_js_option(call, options, "chance", &value));
    if (!vx_js_absent(value))
        VX_TRY(vx_js_number(call, value, "chance", 0, 1, &chance));
    grid->above = height - 1;
    grid->chance = (float)chance;
    return VX_OK;
}
