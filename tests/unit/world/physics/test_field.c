#include "scene.h"

static const vx_ivec3 origin = {{0, 0, 0}};
static const vx_emission core = {
    .kind = VX_EMITS_RADIAL, .strength = 2, .full_reach = 30, .reach = 50};
static const vx_emission repeller = {
    .kind = VX_EMITS_RADIAL, .strength = -7, .full_reach = 2, .reach = 6};
static const vx_emission fan = {
    .kind = VX_EMITS_BOX, .acceleration = {{0, 9.5f, 0}}, .min = {{-1, 1, 0}}, .max = {{1, 20, 3}}};

static vx_vec3 centre_of(vx_ivec3 block) {
    return vx_v3_add(vx_i3_to_v3(block), vx_v3(0.5f, 0.5f, 0.5f));
}

static vx_vec3 direct_pull(const vx_emission *emission, vx_ivec3 at, vx_vec3 point) {
    vx_vec3 toward = vx_v3_sub(centre_of(at), point);
    float share = ((float)emission->reach - vx_v3_length(toward)) /
                  (float)(emission->reach - emission->full_reach);
    return vx_v3_scale(vx_v3_unit(toward), emission->strength * VX_CLAMP(share, 0, 1));
}

static bool same_encoding(const vx_field_cell *a, const vx_field_cell *b) {
    vx_writer first = {0}, second = {0};
    vx_field_cell_encode(a, &first);
    vx_field_cell_encode(b, &second);
    bool same = first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
    vx_writer_free(&first);
    vx_writer_free(&second);
    return same;
}

TEST(long_fields_match_the_direct_sum) {
    scene s = scene_create(origin, 4);
    vx_block block = scene_emitter(&s, core);
    vx_random random = {1};
    vx_ivec3 places[10];
    for (int i = 0; i < 10; i++) {
        places[i] = random_block(&random, 4);
        places[i].x = i - 5;
        scene_set(&s, places[i], block);
    }
    float total_error = 0;
    for (int i = 0; i < 3000; i++) {
        vx_vec3 direction = vx_v3_unit(random_vector(&random, 1));
        vx_vec3 point = vx_v3_scale(direction, vx_random_between(&random, 18, 63));
        vx_vec3 expected = vx_v3(0, 0, 0);
        for (int j = 0; j < 10; j++)
            expected = vx_v3_add(expected, direct_pull(&core, places[j], point));
        /* Where the fade begins or ends, its slope of 1 per metre bends within 4 m. */
        assert_vector_near(scene_field(&s, point), expected, 1);
        total_error += vx_v3_length(vx_v3_sub(scene_field(&s, point), expected));
    }
    assert_near(total_error / 3000, 0, 0.2f); /* 1% of the full pull */
    scene_destroy(&s);
}

static vx_ivec3 exact_pull(const vx_emission *emission, vx_vec3 toward) {
    const float distance = vx_v3_length(toward), reach = (float)emission->reach;
    const float full_reach = (float)emission->full_reach;
    vx_ivec3 units = vx_i3(0, 0, 0);
    for (int axis = 0; axis < 3 && distance < reach; axis++) {
        const float share = distance <= full_reach ? 1 : (reach - distance) / (reach - full_reach);
        const float exact =
            toward.v[axis] * (emission->strength * share / distance) * VX_FIELD_UNITS;
        units.v[axis] = (int32_t)(exact + copysignf(0.5f, exact));
    }
    return units;
}

TEST(the_lattice_has_the_bits_of_plain_arithmetic) {
    scene s = scene_create(origin, 4);
    vx_random random = {5};
    for (int round = 0; round < 200; round++) {
        vx_emission emission = {.kind = VX_EMITS_RADIAL,
                                .strength = vx_random_between(&random, -30, 30),
                                .reach = 17 + (int32_t)vx_random_below(&random, 60)};
        emission.full_reach = round % 4
                                  ? (int32_t)vx_random_below(&random, (uint32_t)emission.reach)
                                  : emission.reach;
        const vx_ivec3 at = random_block(&random, 50);
        scene_set(&s, at, scene_emitter(&s, emission));
        const vx_field_cell *cell = vx_field_cell_of(s.world, origin);
        for (int i = 0; i < VX_FIELD_LATTICE_POINTS; i++) {
            const vx_vec3 point = vx_i3_to_v3(vx_i3(i % 5 * 4, i / 5 % 5 * 4, i / 25 * 4));
            assert_true(vx_i3_equal(cell->lattice ? cell->lattice[i] : origin,
                                    exact_pull(&emission, vx_v3_sub(centre_of(at), point))));
        }
        scene_set(&s, at, VX_AIR);
    }
    scene_destroy(&s);
}

TEST(short_fields_are_exact_at_block_centres) {
    scene s = scene_create(origin, 1);
    vx_ivec3 a = vx_i3(-1, 0, 2), b = vx_i3(2, -2, 0);
    scene_set(&s, a, scene_emitter(&s, repeller));
    scene_set(&s, b, scene_emitter(&s, repeller));
    vx_random random = {2};
    for (int i = 0; i < 3000; i++) {
        vx_vec3 point = centre_of(random_block(&random, 9));
        vx_vec3 expected =
            vx_v3_add(direct_pull(&repeller, a, point), direct_pull(&repeller, b, point));
        assert_vector_near(scene_field(&s, point), expected, 0.002f);
    }
    scene_destroy(&s);
}

TEST(a_box_turns_with_its_block) {
    scene s = scene_create(origin, 2);
    vx_block block = scene_emitter(&s, fan);
    const vx_ivec3 inside[] = {fan.min, fan.max, {{0, 9, 2}}};
    const vx_ivec3 outside[] = {{{0, 0, 0}}, {{2, 5, 0}}, {{0, 21, 0}}, {{0, 5, -1}}, {{0, 5, 4}}};
    for (unsigned turn = 0; turn < VX_ORIENTATIONS; turn++) {
        scene_set(&s, origin, vx_block_make((uint16_t)block, turn));
        vx_vec3 push = vx_v3_scale(vx_i3_to_v3(vx_orientation_apply(turn, vx_i3(0, 1, 0))), 9.5f);
        for (size_t i = 0; i < VX_COUNT(inside); i++)
            assert_vector_near(scene_field(&s, centre_of(vx_orientation_apply(turn, inside[i]))),
                               push, 0);
        for (size_t i = 0; i < VX_COUNT(outside); i++)
            assert_vector_near(scene_field(&s, centre_of(vx_orientation_apply(turn, outside[i]))),
                               vx_v3(0, 0, 0), 0);
    }
    scene_destroy(&s);
}

/* Finds the emitters again from the blocks alone, as a load does. */
static void reload_regions(const scene *s) {
    vx_emitting_types emitting;
    vx_emitting_types_of(s->types, &emitting);
    VX_EACH_CHUNK (chunk, &s->world->chunks) {
        vx_emitter_list list = {0};
        vx_emitters_collect(&chunk->voxels, chunk->pos, &emitting, &list);
        /* The scene has one chunk in each region. */
        vx_fields_set_region(s->fields, vx_region_of_chunk(chunk->pos), list.items, list.count);
        vx_array_free(&list);
    }
}

TEST(edits_in_any_order_give_the_field_of_a_fresh_load) {
    scene s = scene_create(origin, 1);
    const vx_block kinds[] = {VX_AIR, s.stone, scene_emitter(&s, core), scene_emitter(&s, repeller),
                              scene_emitter(&s, fan)};
    vx_random random = {3};
    for (int i = 0; i < 150; i++) {
        uint16_t type = (uint16_t)kinds[vx_random_below(&random, VX_COUNT(kinds))];
        unsigned turn = type ? vx_random_below(&random, VX_ORIENTATIONS) : 0;
        scene_set(&s, random_block(&random, 2), vx_block_make(type, turn));
        assert_non_null(vx_field_cell_of(s.world, random_block(&random, 1)));
    }
    VX_EACH_CHUNK (each, &s.world->chunks) {
        const vx_ivec3 chunk = each->pos;
        scene_set(&s, random_block(&random, 2), kinds[2]);
        const vx_field_cell *cell = vx_field_cell_of(s.world, chunk);
        uint64_t revision = cell->revision;
        vx_field_cell *edited = vx_field_cell_create(cell->uniform, cell->blocks, cell->lattice);
        reload_regions(&s);
        assert_true(vx_field_cell_of(s.world, chunk)->revision != revision);
        assert_true(same_encoding(edited, vx_field_cell_of(s.world, chunk)));
        free(edited);
    }
    scene_destroy(&s);
}

TEST(only_cells_in_reach_change_and_nothing_is_left_behind) {
    scene s = scene_create(origin, 2);
    uint64_t near = vx_field_cell_of(s.world, origin)->revision;
    uint64_t far = vx_field_cell_of(s.world, vx_i3(1, 1, 1))->revision;
    scene_set(&s, origin, scene_emitter(&s, repeller));
    assert_true(vx_field_cell_of(s.world, origin)->revision != near);
    assert_true(vx_field_cell_of(s.world, vx_i3(1, 1, 1))->revision == far);
    scene_set(&s, origin, scene_emitter(&s, core));
    scene_set(&s, origin, VX_AIR);
    const vx_field_cell *cell = vx_field_cell_of(s.world, origin);
    assert_true(!cell->blocks && !cell->lattice && vx_i3_equal(cell->uniform, origin));
    scene_destroy(&s);
}

TEST(a_field_waits_for_its_regions_but_not_for_their_chunks) {
    scene s = scene_create(origin, 1);
    vx_emission wide = {.kind = VX_EMITS_RADIAL, .strength = 5, .full_reach = 128, .reach = 128};
    vx_emitter distant = {vx_i3(130, 0, 0), scene_emitter(&s, wide)};
    vx_fields_drop_region(s.fields, vx_i3(1, 0, 0));
    assert_null(vx_field_cell_of(s.world, origin));
    vx_fields_set_region(s.fields, vx_i3(1, 0, 0), &distant, 1);
    assert_vector_near(scene_field(&s, vx_v3(12, 0.5f, 0.5f)), vx_v3(5, 0, 0), 0.01f);
    assert_null(vx_field_cell_of(s.world, vx_i3(1, 0, 0)));
    scene_destroy(&s);
}

TEST(a_cell_that_nobody_asks_for_expires_and_returns_up_to_date) {
    scene s = scene_create(origin, 2);
    const vx_ivec3 idle = vx_i3(1, 0, 0);
    const vx_vec3 point = vx_v3(20, 1, 1);
    scene_set(&s, origin, scene_emitter(&s, core));
    const vx_vec3 pull = scene_field(&s, point);
    const uint64_t busy_revision = vx_field_cell_of(s.world, origin)->revision;
    for (int step = 0; step < 2 * VX_SWEEP_STEPS; step++) {
        assert_true(step > VX_SWEEP_STEPS || vx_world_chunk(s.world, idle)->field);
        vx_fields_expire_some(s.fields);
        assert_int_equal(vx_field_cell_of(s.world, origin)->revision, busy_revision);
    }
    assert_null(vx_world_chunk(s.world, idle)->field);
    assert_vector_near(scene_field(&s, point), pull, 0);
    scene_destroy(&s);
}

TEST(edits_cannot_overfill_a_region) {
    scene s = scene_create(origin, 2);
    vx_block block = scene_emitter(&s, core);
    scene_fill(&s, origin, vx_i3(15, 15, 15), block);
    vx_ivec3 spare = vx_i3(16, 0, 0);
    assert_fails(vx_fields_check_edit(s.fields, spare, block), VX_ERR_LIMIT, "4096");
    assert_ok(vx_fields_check_edit(s.fields, spare, s.stone));
    assert_ok(vx_fields_check_edit(s.fields, origin, block));
    assert_ok(vx_fields_check_edit(s.fields, vx_i3(-1, 0, 0), block));
    scene_set(&s, origin, VX_AIR);
    assert_ok(vx_fields_check_edit(s.fields, spare, block));
    assert_ok(vx_world_set_block(s.world, spare, block, VX_AUTHOR_SERVER));
    assert_fails(vx_fields_check_edit(s.fields, origin, block), VX_ERR_LIMIT, "4096");
    scene_destroy(&s);
}

TEST(the_largest_cell_fits_its_limit_and_survives_the_wire) {
    static vx_ivec3 noise[VX_CHUNK_VOLUME];
    vx_random random = {4};
    for (int i = 0; i < VX_CHUNK_VOLUME * 3; i++)
        noise[i / 3].v[i % 3] = (int32_t)vx_random_next(&random);
    vx_field_cell *cell = vx_field_cell_create(origin, noise, noise), *decoded = NULL;
    vx_writer writer = {0};
    vx_field_cell_encode(cell, &writer);
    assert_true(writer.size <= VX_FIELD_CELL_MAX_ENCODED);
    assert_ok(vx_field_cell_decode(vx_writer_bytes(&writer), &decoded));
    assert_memory_equal(decoded->blocks, noise, sizeof noise);
    assert_memory_equal(decoded->lattice, noise, VX_FIELD_LATTICE_POINTS * sizeof *noise);
    for (size_t size = 0; size < writer.size; size += 1 + size / 4)
        assert_fails(vx_field_cell_decode((vx_bytes){writer.data, size}, &decoded),
                     VX_ERR_TRUNCATED, "field cell");
    writer.data[0] = 2;
    assert_fails(vx_field_cell_decode(vx_writer_bytes(&writer), &decoded), VX_ERR_VERSION,
                 "format 2");
    free(decoded);
    free(cell);
    vx_writer_free(&writer);
}

TEST(a_client_samples_what_the_server_does) {
    scene s = scene_create(origin, 1);
    scene_pull(&s, vx_i3(1, 1, 1), vx_v3(1, -20, 3));
    scene_set(&s, origin, scene_emitter(&s, core));
    vx_world *client = vx_world_create(s.types);
    vx_chunk *chunk = vx_world_put_chunk(client, origin, (vx_voxels){0});
    vx_vec3 point = vx_v3(3.3f, 9.1f, 15.99f), field;
    assert_false(vx_field_at(client, scene_pos(&s, point), &field));
    vx_writer writer = {0};
    vx_field_cell_encode(vx_field_cell_of(s.world, origin), &writer);
    assert_ok(vx_field_cell_decode(vx_writer_bytes(&writer), &chunk->field));
    assert_true(vx_field_at(client, scene_pos(&s, point), &field));
    assert_vector_near(field, scene_field(&s, point), 0);
    vx_writer_free(&writer);
    vx_world_destroy(client);
    scene_destroy(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_fields_match_the_direct_sum),
        cmocka_unit_test(the_lattice_has_the_bits_of_plain_arithmetic),
        cmocka_unit_test(short_fields_are_exact_at_block_centres),
        cmocka_unit_test(a_box_turns_with_its_block),
        cmocka_unit_test(edits_in_any_order_give_the_field_of_a_fresh_load),
        cmocka_unit_test(only_cells_in_reach_change_and_nothing_is_left_behind),
        cmocka_unit_test(a_field_waits_for_its_regions_but_not_for_their_chunks),
        cmocka_unit_test(a_cell_that_nobody_asks_for_expires_and_returns_up_to_date),
        cmocka_unit_test(edits_cannot_overfill_a_region),
        cmocka_unit_test(the_largest_cell_fits_its_limit_and_survives_the_wire),
        cmocka_unit_test(a_client_samples_what_the_server_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
