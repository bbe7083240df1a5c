#include "support/test.h"

#include "scene.h"

static vx_ivec3 turned(unsigned orientation, vx_side side) {
    return vx_orientation_apply(orientation, vx_side_normal(side));
}

TEST(the_orientations_are_the_24_rotations_of_a_cube) {
    const vx_ivec3 probe = vx_i3(1, 2, 3);
    assert_true(vx_i3_equal(vx_orientation_apply(0, probe), probe));
    for (unsigned a = 0; a < VX_ORIENTATIONS; a++) {
        vx_vec3 z = vx_v3_cross(vx_i3_to_v3(turned(a, VX_SIDE_POS_X)),
                                vx_i3_to_v3(turned(a, VX_SIDE_POS_Y)));
        assert_true(vx_v3_dot(z, vx_i3_to_v3(turned(a, VX_SIDE_POS_Z))) == 1);
        assert_true(vx_i3_equal(turned(a, VX_SIDE_POS_Y), vx_side_normal((a / 4 + 2) % 6)));
        for (unsigned b = 0; b < a; b++)
            assert_false(
                vx_i3_equal(vx_orientation_apply(a, probe), vx_orientation_apply(b, probe)));
    }
    assert_true(vx_i3_equal(turned(1, VX_SIDE_POS_Z), vx_i3(1, 0, 0)));
}

TEST(shapes_turn_with_the_block) {
    vx_world *world = scene_create(vx_i3(0, 0, 0));
    const vx_shape_box on_ceiling = {{0, 8, 0}, {16, 16, 16}}, on_wall = {{0, 0, 0}, {8, 16, 16}};
    assert_memory_equal(vx_block_shape(world->types, vx_block_make(SCENE_SLAB, 4))->boxes,
                        &on_ceiling, sizeof on_ceiling);
    assert_memory_equal(vx_block_shape(world->types, vx_block_make(SCENE_SLAB, 17))->boxes,
                        &on_wall, sizeof on_wall);
    assert_true(vx_block_flags(world->types, SCENE_STONE) & VX_BLOCK_FULL_CUBE);
    assert_false(vx_block_flags(world->types, SCENE_SLAB) & VX_BLOCK_FULL_CUBE);
    assert_true(vx_shape_is_full(&(vx_shape){2, {on_ceiling, {{0, 0, 0}, {16, 8, 16}}}}));
    assert_false(vx_shape_is_full(&(vx_shape){2, {on_ceiling, on_wall}}));
    scene_destroy(world);
}

TEST(a_missing_type_is_untouchable_and_keeps_its_number_when_it_returns) {
    vx_block_types *types = vx_block_types_create();
    vx_block_type gem = vx_block_type_default(&(vx_id){"gems:ruby"});
    uint16_t reserved = 0, defined = 0;
    assert_ok(vx_block_types_reserve(types, &gem.id, &reserved));
    assert_ok(vx_block_types_reserve(types, &(vx_id){"base:stone"}, NULL));
    assert_int_equal(vx_block_flags(types, reserved),
                     VX_BLOCK_SOLID | VX_BLOCK_OPAQUE | VX_BLOCK_FULL_CUBE | VX_BLOCK_MISSING);
    assert_ok(vx_block_types_define(types, &gem, &defined));
    assert_int_equal(defined, reserved);
    assert_int_equal(vx_block_flags(types, defined), gem.flags | VX_BLOCK_FULL_CUBE);
    vx_block_types_destroy(types);
}

TEST(types_are_found_as_people_type_them) {
    vx_world *world = scene_create(vx_i3(0, 0, 0));
    uint16_t number = 0;
    assert_ok(vx_block_types_find(world->types, " Glass ", &number));
    assert_int_equal(number, SCENE_GLASS);
    assert_fails(vx_block_types_find(world->types, "base:ston", &number), VX_ERR_NOT_FOUND,
                 "nearest is base:stone");
    scene_destroy(world);
}

TEST(definitions_outside_the_limits_are_refused) {
    vx_block_types *types = vx_block_types_create();
    vx_block_type type = vx_block_type_default(&(vx_id){"base:air"});
    assert_fails(vx_block_types_define(types, &type, NULL), VX_ERR_INVALID, "must be empty");
    type.id = (vx_id){"base:core"};
    type.emission = (vx_emission){.kind = VX_EMITS_RADIAL, .strength = NAN, .reach = 5};
    assert_fails(vx_block_types_define(types, &type, NULL), VX_ERR_INVALID, "strength");
    type.emission = (vx_emission){.kind = VX_EMITS_RADIAL, .full_reach = 6, .reach = 5};
    assert_fails(vx_block_types_define(types, &type, NULL), VX_ERR_INVALID, "full_reach is 6");
    type.emission = (vx_emission){.kind = VX_EMITS_BOX, .acceleration = {{0, INFINITY, 0}}};
    assert_fails(vx_block_types_define(types, &type, NULL), VX_ERR_INVALID, "acceleration");
    type.emission = (vx_emission){.kind = VX_EMITS_BOX, .max = {{0, 0, 129}}};
    assert_fails(vx_block_types_define(types, &type, NULL), VX_ERR_INVALID, "along z");
    assert_int_equal(types->all.count, 1);
    vx_block_types_destroy(types);
}

static vx_writer describe_lamp(void) {
    vx_id tags[] = {{"base:warm"}, {"base:fragile"}};
    vx_block_type lamp = vx_block_type_default(&(vx_id){"base:lamp"});
    lamp.shapes[0].boxes[0].min[2] = 3;
    lamp.light_emitted = 12;
    lamp.textures[VX_SIDE_NEG_Y] = (vx_id){"base:lamp/foot"};
    lamp.sounds[VX_SOUND_STEP] = (vx_id){"base:clink"};
    lamp.tags.items = tags;
    lamp.tags.count = VX_COUNT(tags);
    vx_writer writer = {0};
    vx_block_type_write(&writer, &lamp);
    return writer;
}

TEST(a_client_learns_a_type_and_skips_fields_it_does_not_know) {
    vx_block_types *types = vx_block_types_create();
    vx_writer sent = describe_lamp(), learnt = {0};
    vx_write_string(&sent, "a later field");
    assert_ok(vx_block_types_read(types, 1, vx_writer_bytes(&sent)));
    assert_ok(vx_block_types_read(types, 1, vx_writer_bytes(&sent)));
    const vx_block_type *lamp = vx_block_type_of(types, 1);
    assert_int_equal(lamp->light_emitted, 12);
    assert_string_equal(lamp->tags.items[1].text, "base:fragile");
    vx_block_type_write(&learnt, lamp);
    assert_memory_equal(learnt.data, sent.data, learnt.size);

    assert_fails(vx_block_types_read(types, 0, vx_writer_bytes(&sent)), VX_ERR_INVALID,
                 "belongs to base:air");
    assert_fails(vx_block_types_read(types, 2, vx_writer_bytes(&sent)), VX_ERR_INVALID,
                 "another number");
    assert_fails(vx_block_types_read(types, 3, vx_writer_bytes(&sent)), VX_ERR_INVALID,
                 "next free number is 2");
    vx_writer_free(&sent);
    vx_writer_free(&learnt);
    vx_block_types_destroy(types);
}

TEST(a_damaged_description_defines_a_valid_type_or_none) {
    vx_writer sent = describe_lamp();
    for (size_t i = 0; i < sent.size * 8; i++) {
        vx_block_types *types = vx_block_types_create();
        assert_int_not_equal(vx_block_types_read(types, 1, (vx_bytes){sent.data, i / 8}), VX_OK);
        sent.data[i / 8] ^= 1u << i % 8;
        vx_err err = vx_block_types_read(types, 1, vx_writer_bytes(&sent));
        sent.data[i / 8] ^= 1u << i % 8;
        assert_int_equal(types->all.count, err ? 1 : 2);
        assert_ok(vx_block_type_check(types->all.items[types->all.count - 1]));
        vx_block_types_destroy(types);
    }
    vx_writer_free(&sent);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_orientations_are_the_24_rotations_of_a_cube),
        cmocka_unit_test(shapes_turn_with_the_block),
        cmocka_unit_test(a_missing_type_is_untouchable_and_keeps_its_number_when_it_returns),
        cmocka_unit_test(types_are_found_as_people_type_them),
        cmocka_unit_test(definitions_outside_the_limits_are_refused),
        cmocka_unit_test(a_client_learns_a_type_and_skips_fields_it_does_not_know),
        cmocka_unit_test(a_damaged_description_defines_a_valid_type_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
