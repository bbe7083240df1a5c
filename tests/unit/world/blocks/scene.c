#include "scene.h"

#include "support/test.h"

vx_world *scene_create(vx_ivec3 centre) {
    vx_block_types *types = vx_block_types_create();
    vx_block_type defined[] = {vx_block_type_default(&(vx_id){"base:stone"}),
                               vx_block_type_default(&(vx_id){"base:slab"}),
                               vx_block_type_default(&(vx_id){"base:glass"})};
    defined[SCENE_SLAB - 1].shapes[0].boxes[0].max[1] = VX_SHAPE_GRID / 2;
    defined[SCENE_GLASS - 1].flags &= ~(uint32_t)VX_BLOCK_OPAQUE;
    for (size_t i = 0; i < VX_COUNT(defined); i++)
        assert_ok(vx_block_types_define(types, &defined[i], NULL));

    vx_world *world = vx_world_create(types);
    for (int i = 0; i < 27; i++) {
        vx_ivec3 pos =
            vx_i3_add(vx_chunk_of_block(centre), vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1));
        if (vx_chunk_in_world(pos))
            vx_world_put_chunk(world, pos, (vx_voxels){0});
    }
    return world;
}

void scene_destroy(vx_world *world) {
    vx_block_types *types = world->types;
    vx_world_destroy(world);
    vx_block_types_destroy(types);
}

void scene_set(vx_world *world, vx_ivec3 at, vx_block block) {
    assert_ok(vx_world_set_block(world, at, block, VX_AUTHOR_SERVER));
}
