#include "support/test.h"
#include "view/render/meshes.h"

enum { STONE = 1, GLASS, LAMP, SLAB, BALL_OF_2 = 33 };

static vx_world *world;
static vx_meshes meshes;

static void define(const char *name, uint32_t flags, uint8_t light, uint8_t height) {
    vx_id id;
    uint16_t number;
    assert_ok(vx_id_parse(name, "test", &id));
    vx_block_type type = vx_block_type_default(&id);
    type.flags = flags;
    type.light_emitted = light;
    type.light_blocked = flags && height == VX_SHAPE_GRID ? VX_MAX_LIGHT : 0;
    type.shapes[0].boxes[0].max[1] = height;
    assert_ok(vx_block_types_define(world->types, &type, &number));
}

static void open_world(void) {
    world = vx_world_create(vx_block_types_create());
    define("stone", VX_BLOCK_OPAQUE, 0, 16);
    define("glass", 0, 0, 16);
    define("lamp", VX_BLOCK_OPAQUE, 15, 16);
    define("slab", VX_BLOCK_OPAQUE, 0, 8);
    for (int i = 0; i < 125; i++)
        vx_world_put_chunk(world, vx_i3(i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2), (vx_voxels){0});
    meshes = (vx_meshes){.world = world};
    assert_ok(vx_pool_create(0, &meshes.pool));
}

static void close_world(void) {
    vx_block_types *types = world->types;
    vx_meshes_free(&meshes);
    vx_pool_destroy(meshes.pool);
    vx_world_destroy(world);
    vx_block_types_destroy(types);
}

static void set(int x, int y, int z, vx_block block) {
    assert_ok(vx_world_set_block(world, vx_i3(x, y, z), block, 0));
    vx_meshes_block_changed(&meshes, vx_i3(x, y, z));
}

static void update(uint64_t now_ms) {
    vx_meshes_update(&meshes, vx_i3(0, 0, 0), 2, now_ms);
}

/* The mesh of the chunk at the origin, once it is current. */
static const vx_mesh *settle(void) {
    update(0);
    update(0);
    assert_int_equal(meshes.wanted, BALL_OF_2);
    assert_int_equal(meshes.current, BALL_OF_2);
    return &meshes.drawable.items[0]->mesh;
}

TEST(only_faces_that_can_be_seen_are_made) {
    open_world();
    set(15, 5, 5, STONE);
    assert_int_equal(settle()->count, 6);
    set(16, 5, 5, STONE);
    assert_int_equal(settle()->count, 5);
    set(14, 5, 5, GLASS);
    assert_int_equal(settle()->count, 5 + 5);
    set(13, 5, 5, GLASS);
    assert_int_equal(settle()->count, 5 + 4 + 5);
    close_world();
}

TEST(a_turned_block_takes_its_shape_and_textures_along) {
    open_world();
    set(0, 0, 0, vx_block_make(SLAB, 20)); /* its top faces -x */
    const vx_mesh *mesh = settle();
    assert_true(vx_i3_equal(mesh->min, vx_i3(8, 0, 0)) &&
                vx_i3_equal(mesh->max, vx_i3(16, 16, 16)));
    assert_int_equal(mesh->sides[VX_SIDE_NEG_X].items[0].own_side, VX_SIDE_POS_Y);
    assert_memory_equal(mesh->sides[VX_SIDE_POS_Z].items[0].v, ((uint8_t[]){8, 16}), 2);
    close_world();
}

TEST(a_lamp_in_the_next_chunk_lights_a_face_until_it_is_removed) {
    open_world();
    set(15, 5, 5, STONE);
    assert_int_equal(settle()->sides[VX_SIDE_POS_X].items[0].light[0], 0);
    set(30, 5, 5, LAMP);
    assert_in_range(settle()->sides[VX_SIDE_POS_X].items[0].light[0], 1, 40);
    set(30, 5, 5, VX_AIR);
    assert_int_equal(settle()->sides[VX_SIDE_POS_X].items[0].light[0], 0);
    close_world();
}

TEST(starlight_reaches_the_open_ground_and_not_a_cave) {
    open_world();
    for (int i = 0; i < 50; i++)
        vx_world_put_chunk(world, vx_i3(i % 5 - 2, i / 25 - 2, i / 5 % 5 - 2),
                           (vx_voxels){.uniform = STONE});
    for (int x = -30; x < 30; x++)
        for (int i = 0; i < 25; i++)
            set(x, i % 5 - 12, i / 5 + 4, VX_AIR);
    const vx_mesh *mesh = settle(); /* that of the chunk under the origin */
    size_t counts[2] = {0};
    VX_EACH (face, &mesh->sides[VX_SIDE_POS_Y]) {
        const bool outside = face->corners[1][0] == VX_CHUNK_SIDE * VX_SHAPE_GRID;
        counts[outside]++;
        assert_int_equal(face->exposure[0], outside ? 255 : 0);
        assert_true(face->light[0] == 0 && face->openness[0] > 128);
    }
    assert_true(counts[0] == 16 * 5 && counts[1] == 16 * 16);
    close_world();
}

TEST(a_chunk_waits_for_its_neighbours_but_not_for_ever) {
    open_world();
    set(5, 5, 5, STONE);
    vx_world_remove_chunk(world, vx_i3(1, 0, 0));
    for (size_t late = 0; late < 2; late++) {
        update(late * VX_MESH_PATIENCE_MS);
        update(late * VX_MESH_PATIENCE_MS);
        assert_int_equal(meshes.drawable.count, late);
    }
    assert_int_equal(meshes.current, BALL_OF_2 - 1);
    assert_true(meshes.whole == 1);
    close_world();
}

TEST(a_chunk_may_change_or_leave_while_it_is_being_meshed) {
    open_world();
    set(5, 5, 5, STONE);
    update(0);
    set(9, 9, 9, STONE);
    assert_int_equal(settle()->count, 12);
    set(9, 9, 9, VX_AIR);
    update(0);
    vx_world_remove_chunk(world, vx_i3(0, 0, 0));
    vx_meshes_chunk_gone(&meshes, vx_i3(0, 0, 0));
    update(0);
    assert_int_equal(meshes.drawable.count + meshes.jobs, 0);
    close_world();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_faces_that_can_be_seen_are_made),
        cmocka_unit_test(a_turned_block_takes_its_shape_and_textures_along),
        cmocka_unit_test(a_lamp_in_the_next_chunk_lights_a_face_until_it_is_removed),
        cmocka_unit_test(starlight_reaches_the_open_ground_and_not_a_cave),
        cmocka_unit_test(a_chunk_waits_for_its_neighbours_but_not_for_ever),
        cmocka_unit_test(a_chunk_may_change_or_leave_while_it_is_being_meshed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
