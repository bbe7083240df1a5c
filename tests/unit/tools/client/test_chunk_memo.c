#include "support/test.h"

#include "client/chunk_memo.h"

enum { TYPES = 8 };

/* Air, with one block of the highest type. */
static vx_writer encoding(unsigned index) {
    vx_voxels voxels = {0};
    vx_voxels_set(&voxels, index, TYPES - 1);
    vx_writer bytes = {0};
    vx_voxels_encode(&voxels, &bytes);
    vx_voxels_free(&voxels);
    return bytes;
}

/* So many that some share a slot. */
TEST(each_client_gets_its_own_copy_of_the_right_blocks) {
    vx_chunk_memo *memo = vx_chunk_memo_create();
    for (unsigned round = 0; round < 2 * VX_CHUNK_VOLUME; round++) {
        const unsigned index = round % VX_CHUNK_VOLUME;
        vx_writer bytes = encoding(index);
        vx_voxels voxels;
        assert_ok(vx_chunk_memo_decode(memo, vx_writer_bytes(&bytes), TYPES, &voxels));
        assert_int_equal(vx_voxels_get(&voxels, index), TYPES - 1);
        assert_int_equal(vx_voxels_get(&voxels, index ^ 1), VX_AIR);
        vx_voxels_set(&voxels, index, 1);
        vx_voxels_free(&voxels);
        vx_writer_free(&bytes);
    }
    vx_chunk_memo_destroy(memo);
}

TEST(a_known_chunk_is_still_refused_if_it_is_damaged_or_has_unknown_types) {
    vx_chunk_memo *memo = vx_chunk_memo_create();
    vx_writer bytes = encoding(5);
    vx_voxels voxels;
    assert_ok(vx_chunk_memo_decode(memo, vx_writer_bytes(&bytes), TYPES, &voxels));
    vx_voxels_free(&voxels);
    assert_fails(vx_chunk_memo_decode(memo, vx_writer_bytes(&bytes), TYPES - 1, &voxels),
                 VX_ERR_INVALID, "type is unknown");
    bytes.size--;
    assert_fails(vx_chunk_memo_decode(memo, vx_writer_bytes(&bytes), TYPES, &voxels),
                 VX_ERR_CORRUPT, "damaged");
    vx_writer_free(&bytes);
    vx_chunk_memo_destroy(memo);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_client_gets_its_own_copy_of_the_right_blocks),
        cmocka_unit_test(a_known_chunk_is_still_refused_if_it_is_damaged_or_has_unknown_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
