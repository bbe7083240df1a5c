#include "scene.h"
#include "world/components/contacts.h"

enum { BOXES = 600 };

static void add_box(vx_contacts *contacts, const int64_t low[3], vx_ivec3 size) {
    vx_contact_box box = {0};
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (uint32_t)low[axis];
        box.high[axis] = (uint32_t)(low[axis] + size.v[axis] - 1);
        box.cell.v[axis] = (int32_t)(low[axis] >> VX_CONTACT_CELL_BITS);
    }
    vx_array_push(&contacts->listed, (uint32_t)contacts->boxes.count);
    vx_array_push(&contacts->boxes, box);
}

TEST(each_pair_that_overlaps_is_found_once) {
    static int64_t lows[BOXES][3];
    static vx_ivec3 sizes[BOXES];
    static uint8_t found[BOXES][BOXES];
    vx_contacts contacts = {0};
    vx_random random = {3};
    for (int i = 0; i < BOXES; i++) {
        /* Around the place where 32 bits wrap; and some look near to those, but are 65 km away. */
        for (int axis = 0; axis < 3; axis++) {
            lows[i][axis] = ((int64_t)vx_random_below(&random, 80) - 40) * VX_UNITS_PER_BLOCK / 4 +
                            (i % 7 ? 0 : INT64_C(1) << 32);
            sizes[i].v[axis] =
                (1 + (int32_t)vx_random_below(&random, i % 40 ? 8 : 32)) * VX_UNITS_PER_BLOCK / 4;
        }
        add_box(&contacts, lows[i], sizes[i]);
    }
    vx_contacts_find(&contacts, 0);
    assert_true(contacts.pairs.count > 100);
    VX_EACH (pair, &contacts.pairs)
        found[pair->later][pair->earlier]++;
    for (int a = 0; a < BOXES; a++)
        for (int b = 0; b < BOXES; b++) {
            bool overlap = b < a;
            for (int axis = 0; axis < 3; axis++)
                overlap &= lows[a][axis] < lows[b][axis] + sizes[b].v[axis] &&
                           lows[b][axis] < lows[a][axis] + sizes[a].v[axis];
            assert_int_equal(found[a][b], overlap);
        }
    vx_contacts_free(&contacts);
}

TEST(in_a_packed_cell_each_meets_only_a_few) {
    vx_contacts contacts = {0};
    for (int i = 0; i < BOXES; i++)
        add_box(&contacts, (int64_t[]){0, 0, 0}, vx_i3(9, 9, 9));
    vx_contacts_find(&contacts, 0);
    assert_in_range(contacts.pairs.count, 11 * BOXES, 12 * BOXES);
    vx_contacts_free(&contacts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pair_that_overlaps_is_found_once),
        cmocka_unit_test(in_a_packed_cell_each_meets_only_a_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
