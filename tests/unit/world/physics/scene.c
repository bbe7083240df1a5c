#include "scene.h"

#include <stdio.h>

static vx_block_type new_type(const scene *s) {
    vx_id id;
    (void)snprintf(id.text, sizeof id.text, "test:type%zu", s->types->all.count);
    return vx_block_type_default(&id);
}

static vx_block define(const scene *s, const vx_block_type *type) {
    uint16_t number = 0;
    assert_ok(vx_block_types_define(s->types, type, &number));
    return number;
}

static vx_block shaped(const scene *s, vx_shape shape) {
    vx_block_type type = new_type(s);
    type.shapes[0] = shape;
    return define(s, &type);
}

vx_block scene_emitter(const scene *s, vx_emission emission) {
    vx_block_type type = new_type(s);
    type.flags &= ~(uint32_t)VX_BLOCK_SOLID;
    type.emission = emission;
    return define(s, &type);
}

scene scene_create(vx_ivec3 chunk, int radius) {
    scene s = {.types = vx_block_types_create(), .origin = vx_i3_scale(chunk, VX_CHUNK_SIDE)};
    s.world = vx_world_create(s.types);
    s.fields = vx_fields_create(s.world);
    s.stone = shaped(&s, (vx_shape){1, {{{0, 0, 0}, {16, 16, 16}}}});
    s.slab = shaped(&s, (vx_shape){1, {{{0, 0, 0}, {16, 8, 16}}}});
    s.stair = shaped(&s, (vx_shape){2, {{{0, 0, 0}, {16, 8, 16}}, {{8, 8, 0}, {16, 16, 16}}}});
    s.mist = scene_emitter(&s, (vx_emission){.kind = VX_EMITS_NOTHING});
    for (int i = 0; i < 5 * 5 * 5; i++) {
        vx_ivec3 step = vx_i3(i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2);
        vx_ivec3 region = vx_i3_add(vx_region_of_chunk(chunk), step);
        if (vx_chunk_in_world(vx_i3_scale(region, VX_REGION_SIDE)))
            vx_fields_set_region(s.fields, region, NULL, 0);
    }
    for (int z = -radius; z < radius; z++)
        for (int y = -radius; y < radius; y++)
            for (int x = -radius; x < radius; x++)
                vx_world_put_chunk(s.world, vx_i3_add(chunk, vx_i3(x, y, z)), (vx_voxels){0});
    return s;
}

void scene_destroy(scene *s) {
    vx_fields_destroy(s->fields);
    vx_world_destroy(s->world);
    vx_block_types_destroy(s->types);
}

void scene_fill(const scene *s, vx_ivec3 min, vx_ivec3 max, vx_block block) {
    for (int z = min.z; z <= max.z; z++)
        for (int y = min.y; y <= max.y; y++)
            for (int x = min.x; x <= max.x; x++)
                assert_ok(vx_world_set_block(s->world, vx_i3_add(s->origin, vx_i3(x, y, z)), block,
                                             VX_AUTHOR_SERVER));
    vx_fields_apply(s->fields, s->world->changes.items, s->world->changes.count);
    s->world->changes.count = 0;
}

void scene_set(const scene *s, vx_ivec3 at, vx_block block) {
    scene_fill(s, at, at, block);
}

void scene_pull(const scene *s, vx_ivec3 at, vx_vec3 acceleration) {
    vx_emission everywhere = {.kind = VX_EMITS_BOX,
                              .acceleration = acceleration,
                              .min = vx_i3(-100, -100, -100),
                              .max = vx_i3(100, 100, 100)};
    scene_set(s, at, scene_emitter(s, everywhere));
}

vx_pos scene_pos(const scene *s, vx_vec3 metres) {
    return vx_pos_move(vx_pos_of_block(s->origin), metres);
}

vx_vec3 scene_field(const scene *s, vx_vec3 metres) {
    vx_vec3 field = vx_v3(0, 0, 0);
    assert_true(vx_field_at(s->world, scene_pos(s, metres), &field));
    return field;
}

vx_vec3 random_vector(vx_random *random, float extent) {
    vx_vec3 vector;
    for (int axis = 0; axis < 3; axis++)
        vector.v[axis] = vx_random_between(random, -extent, extent);
    return vector;
}

vx_ivec3 random_block(vx_random *random, int extent) {
    vx_ivec3 block;
    for (int axis = 0; axis < 3; axis++)
        block.v[axis] = (int32_t)vx_random_below(random, 2 * (uint32_t)extent) - extent;
    return block;
}
