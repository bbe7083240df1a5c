#include "support/test.h"
#include "world/blocks/voxels.h"

enum { KEPT = 1, OLD = 2, NEW = 3 };

static const vx_successors SUCCESSORS = {(uint16_t[]){VX_AIR, KEPT, NEW}, 3, 3};

/* Every `kinds` blocks repeat. With `renamed`, as they should be afterwards. */
static vx_voxels pattern(unsigned kinds, uint16_t first_type, bool renamed) {
    vx_voxels voxels = {0};
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++) {
        const uint16_t type = (uint16_t)(first_type + i % kinds % 20);
        vx_voxels_set(&voxels, i,
                      vx_block_make(renamed && type == OLD ? NEW : type, i % kinds / 20));
    }
    return voxels;
}

TEST(renamed_blocks_keep_their_turn_and_encode_as_if_built_anew) {
    static const struct {
        unsigned kinds;
        uint16_t first_type;
    } cases[] = {{1, OLD}, {2, OLD}, {2, VX_AIR}, {5, VX_AIR}, {100, KEPT}, {400, VX_AIR}};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_voxels stored = pattern(cases[i].kinds, cases[i].first_type, false);
        vx_voxels wanted = pattern(cases[i].kinds, cases[i].first_type, true);
        vx_voxels_encoded(&stored);
        vx_voxels_shrink(&stored);
        vx_voxels_follow_renames(&stored, &SUCCESSORS);
        for (unsigned at = 0; at < VX_CHUNK_VOLUME; at++)
            assert_int_equal(vx_voxels_get(&stored, at), vx_voxels_get(&wanted, at));
        assert_true(vx_bytes_equal(vx_voxels_encoded(&stored), vx_voxels_encoded(&wanted)));
        vx_voxels_free(&stored);
        vx_voxels_free(&wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(renamed_blocks_keep_their_turn_and_encode_as_if_built_anew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
