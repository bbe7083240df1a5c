#include "support/test.h"

#include "core/random.h"
#include "scene.h"

TEST(edits_are_recorded_in_order_unless_they_change_nothing) {
    const vx_ivec3 at = vx_i3(-1, 15, -16);
    vx_world *world = scene_create(vx_i3(0, 0, 0));
    assert_ok(vx_world_set_block(world, at, SCENE_STONE, 7));
    assert_ok(vx_world_set_block(world, at, SCENE_STONE, 8));
    assert_ok(vx_world_set_block(world, at, SCENE_SLAB, 9));
    const vx_block_change expected[] = {{at, VX_AIR, SCENE_STONE, 7},
                                        {at, SCENE_STONE, SCENE_SLAB, 9}};
    assert_int_equal(world->changes.count, 2);
    assert_memory_equal(world->changes.items, expected, sizeof expected);
    vx_block block = VX_AIR;
    assert_true(vx_world_block(world, at, &block));
    assert_int_equal(block, SCENE_SLAB);
    scene_destroy(world);
}

TEST(impossible_edits_are_refused) {
    const vx_ivec3 origin = vx_i3(0, 0, 0);
    vx_world *world = scene_create(origin);
    assert_fails(vx_world_set_block(world, vx_i3(32, 0, 0), 1, 0), VX_ERR_NOT_LOADED, "32 0 0");
    assert_fails(vx_world_set_block(world, vx_i3(0, INT32_MIN, 0), 1, 0), VX_ERR_INVALID,
                 "outside");
    assert_fails(vx_world_set_block(world, origin, 4, 0), VX_ERR_INVALID, "type 4");
    assert_fails(vx_world_set_block(world, origin, vx_block_make(1, 24), 0), VX_ERR_INVALID,
                 "orientation 24");
    assert_int_equal(world->changes.count, 0);
    scene_destroy(world);
}

static vx_block first_encoded_block(vx_chunk *chunk) {
    vx_voxels voxels;
    assert_ok(vx_voxels_decode(vx_chunk_encoded(chunk), 4, &voxels));
    vx_block block = vx_voxels_get(&voxels, 0);
    vx_voxels_free(&voxels);
    return block;
}

TEST(the_shared_encoding_follows_edits_and_replacement) {
    const vx_ivec3 origin = vx_i3(0, 0, 0);
    vx_world *world = scene_create(origin);
    vx_chunk *chunk = vx_world_chunk(world, origin);
    const uint8_t *shared = vx_chunk_encoded(chunk).data;
    assert_ptr_equal(vx_chunk_encoded(chunk).data, shared);
    scene_set(world, origin, SCENE_STONE);
    assert_int_equal(first_encoded_block(chunk), SCENE_STONE);
    assert_ptr_equal(vx_world_put_chunk(world, origin, (vx_voxels){.uniform = SCENE_GLASS}), chunk);
    assert_int_equal(first_encoded_block(chunk), SCENE_GLASS);
    scene_destroy(world);
}

TEST(the_epoch_grows_when_chunks_come_and_go) {
    const vx_ivec3 pos = vx_i3(9, 9, 9);
    vx_world *world = scene_create(vx_i3(0, 0, 0));
    const uint64_t epoch = world->chunk_epoch;
    vx_world_remove_chunk(world, pos);
    assert_int_equal(world->chunk_epoch, epoch);
    vx_world_put_chunk(world, pos, (vx_voxels){0});
    vx_world_remove_chunk(world, pos);
    assert_int_equal(world->chunk_epoch, epoch + 2);
    assert_null(vx_world_chunk(world, pos));
    scene_destroy(world);
}

TEST(the_table_finds_and_lists_what_was_added_and_not_removed) {
    enum { SIDE = 13, PLACES = SIDE * SIDE * SIDE };
    vx_chunk_table table = {0};
    vx_chunk *added[PLACES] = {0};
    vx_random random = {1};
    for (int round = 0; round < 20; round++) {
        const uint32_t percent_added = round % 2 ? 2 : 70;
        size_t count = 0;
        for (int i = 0; i < PLACES; i++) {
            const vx_ivec3 pos = vx_i3(i % SIDE - 6, i / SIDE % SIDE - 6, i / SIDE / SIDE - 6);
            assert_ptr_equal(vx_chunk_table_get(&table, pos), added[i]);
            const bool wanted = vx_random_below(&random, 100) < percent_added;
            if (added[i] && !wanted)
                vx_chunk_table_remove(&table, added[i]);
            added[i] = !wanted ? NULL : added[i] ? added[i] : vx_chunk_table_add(&table, pos);
            count += wanted;
        }
        assert_int_equal(table.count, count);
        bool listed[PLACES] = {0};
        VX_EACH_CHUNK (chunk, &table) {
            const int i = chunk->pos.x + 6 + SIDE * (chunk->pos.y + 6 + SIDE * (chunk->pos.z + 6));
            assert_ptr_equal(chunk, added[i]);
            assert_false(listed[i]);
            listed[i] = true;
            count--;
        }
        assert_int_equal(count, 0);
    }
    vx_chunk_table_free(&table);
}

TEST(encoded_chunks_shrink_in_turn_and_come_back_when_read) {
    vx_world *world = scene_create(vx_i3(0, 0, 0));
    const vx_chunk *unsent = vx_world_chunk(world, vx_i3(0, 0, 0));
    VX_EACH_CHUNK (chunk, &world->chunks) {
        scene_set(world, vx_block_at_index(chunk->pos, 77), SCENE_STONE);
        if (chunk != unsent)
            vx_chunk_encoded(chunk);
    }
    for (int round = 0; round < 2; round++) {
        for (int step = 0; step < VX_SWEEP_STEPS; step++)
            vx_world_shrink_some(world);
        VX_EACH_CHUNK (chunk, &world->chunks) {
            assert_int_equal(chunk->voxels.expanded != NULL, chunk == unsent);
            assert_int_equal(vx_voxels_get(&chunk->voxels, 77), SCENE_STONE);
            assert_int_equal(vx_voxels_get(&chunk->voxels, 78), VX_AIR);
        }
    }
    scene_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edits_are_recorded_in_order_unless_they_change_nothing),
        cmocka_unit_test(impossible_edits_are_refused),
        cmocka_unit_test(the_shared_encoding_follows_edits_and_replacement),
        cmocka_unit_test(the_epoch_grows_when_chunks_come_and_go),
        cmocka_unit_test(the_table_finds_and_lists_what_was_added_and_not_removed),
        cmocka_unit_test(encoded_chunks_shrink_in_turn_and_come_back_when_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
