#include "core/map.h"
#include "core/random.h"
#include "fixture.h"

TEST(a_map_agrees_with_a_plain_table_under_random_changes) {
    enum { KEYS = 300 };
    static int values[KEYS];
    void *model[KEYS] = {0};
    vx_map map = {0};
    vx_random random = {7};
    for (int i = 0; i < 20000; i++) {
        int32_t n = (int32_t)vx_random_below(&random, KEYS);
        vx_key key = vx_key_ivec3(vx_i3(n % 7 - 3, n / 7 % 7 - 3, n / 49 - 3));
        void *value = vx_random_below(&random, 2) ? &values[n] : NULL;
        assert_ptr_equal(vx_map_get(&map, key), model[n]);
        assert_ptr_equal(value ? vx_map_put(&map, key, value) : vx_map_remove(&map, key), model[n]);
        model[n] = value;
    }
    VX_MAP_EACH (entry, &map) {
        assert_non_null(model[(int *)entry->value - values]);
        model[(int *)entry->value - values] = NULL;
    }
    for (int n = 0; n < KEYS; n++)
        assert_null(model[n]);
    vx_map_clear(&map);
    assert_null(vx_map_next(&map, 0));
    vx_map_free(&map);
}

TEST(an_array_can_push_its_own_item_while_it_grows) {
    VX_ARRAY(int) array = {0};
    vx_array_push(&array, 5);
    for (int i = 0; i < 100; i++)
        vx_array_push(&array, array.items[i] + 1);
    vx_array_swap_remove(&array, 0);
    assert_int_equal(array.count, 100);
    assert_int_equal(array.items[0], 105);
    vx_array_free(&array);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_a_plain_table_under_random_changes),
        cmocka_unit_test(an_array_can_push_its_own_item_while_it_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
