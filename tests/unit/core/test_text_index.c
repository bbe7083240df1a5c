#include <stdio.h>

#include "core/random.h"
#include "core/text_index.h"
#include "support/test.h"

enum { KEYS = 3000 };

static char keys[KEYS][16];
static bool present[KEYS];

static void expect_from(const vx_text_index *index, const char *start, size_t first) {
    vx_text_cursor cursor = vx_text_index_seek(index, start);
    for (size_t i = first; i < KEYS; i++)
        if (present[i])
            assert_ptr_equal(vx_text_index_next(index, &cursor), keys[i]);
    assert_null(vx_text_index_next(index, &cursor));
}

TEST(it_keeps_its_order_while_it_fills_and_empties) {
    vx_text_index index = {0};
    vx_random random = {1};
    for (int i = 0; i < KEYS; i++)
        snprintf(keys[i], sizeof keys[i], "k%04d", i);
    for (int round = 0; round < 120000; round++) {
        const size_t i = vx_random_below(&random, KEYS);
        const bool wanted = round / 30000 % 2 == 0 && vx_random_below(&random, 8);
        assert_ptr_equal(vx_text_index_get(&index, keys[i]), present[i] ? keys[i] : NULL);
        if (wanted && !present[i])
            vx_text_index_add(&index, keys[i], keys[i]);
        if (!wanted)
            assert_ptr_equal(vx_text_index_remove(&index, keys[i]), present[i] ? keys[i] : NULL);
        present[i] = wanted;
        if (round % 997 == 0) {
            expect_from(&index, keys[i], i);
            expect_from(&index, "", 0);
            expect_from(&index, "k12", 1200);
            expect_from(&index, "\xc3\xa9", KEYS);
        }
    }
    vx_text_index_free(&index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_its_order_while_it_fills_and_empties),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
