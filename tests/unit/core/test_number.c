#include <float.h>
#include <math.h>

#include "core/number.h"
#include "core/random.h"
#include "support/test.h"

TEST(numbers_are_spelled_as_javascript_does) {
    static const struct {
        double number;
        const char *text;
    } cases[] = {{0, "0"},
                 {-0.0, "-0"},
                 {1798554563123, "1798554563123"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {-2.5, "-2.5"},
                 {1e20, "100000000000000000000"},
                 {1.5e21, "1.5e+21"},
                 {1e-6, "0.000001"},
                 {1e-7, "1e-7"},
                 {5e-324, "5e-324"},
                 {-DBL_MAX, "-1.7976931348623157e+308"},
                 {-INFINITY, "-Infinity"},
                 {NAN, "NaN"}};
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        assert_string_equal(VX_NUMBER(cases[i].number), cases[i].text);
    assert_string_equal(VX_NUMBER(0.6f), "0.6");
}

TEST(every_number_reads_back) {
    for (uint64_t seed = 0; seed < 20000; seed++) {
        const uint64_t bits = vx_mix64(seed);
        double wide;
        float narrow;
        memcpy(&wide, &bits, sizeof wide);
        memcpy(&narrow, &bits, sizeof narrow);
        assert_true(isnan(wide) || strtod(VX_NUMBER(wide), NULL) == wide);
        assert_true(isnan(narrow) || (float)strtod(VX_NUMBER(narrow), NULL) == narrow);
    }
}

static void assert_formats(const char *json, unsigned style, const char *expected) {
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    char *text = vx_json_format(value, style);
    assert_string_equal(text, expected);
    free(text);
    json_decref(value);
}

TEST(json_keeps_each_number_exact_and_short) {
    static const char json[] = "{\"é\\n\": [0.1, 2.0, 3, 1798554563123.5, {}, []], \"b\": null}";
    assert_formats(json, 0, json);
    assert_formats(json, VX_JSON_COMPACT | VX_JSON_ASCII | VX_JSON_SHORT_REALS,
                   "{\"\\u00E9\\n\":[0.1,2,3,1798554563123.5,{},[]],\"b\":null}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_spelled_as_javascript_does),
        cmocka_unit_test(every_number_reads_back),
        cmocka_unit_test(json_keeps_each_number_exact_and_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
