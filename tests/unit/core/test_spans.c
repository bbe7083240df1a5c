#include "core/spans.h"
#include "support/test.h"

#define MINUTE INT64_C(60000)
#define HOUR (60 * MINUTE)
#define MIDNIGHT INT64_C(1772323200000) /* of 2026-03-01 */
#define NOW (MIDNIGHT + 14 * HOUR + 30 * MINUTE)

TEST(spans_are_lengths_dates_or_times_of_day) {
    static const struct {
        const char *text;
        int64_t from_ms, to_ms;
    } cases[] = {{"all", 0, INT64_MAX},
                 {"2h", NOW - 2 * HOUR, INT64_MAX},
                 {"1h..3h", NOW - 3 * HOUR, NOW - HOUR},
                 {"1h..0s", NOW - HOUR, INT64_MAX},
                 {"2026-03-01", MIDNIGHT, INT64_MAX},
                 {"2026-03-01T02:00:05Z..1h", MIDNIGHT + 2 * HOUR + 5000, NOW - HOUR},
                 {"2026-03-01 02:00+01:00", MIDNIGHT + HOUR, INT64_MAX},
                 {"13:00..14:00", MIDNIGHT + 13 * HOUR, MIDNIGHT + 14 * HOUR},
                 {"14:00..15:00", MIDNIGHT + 14 * HOUR, INT64_MAX},
                 {"23:00..1:00", MIDNIGHT - HOUR, MIDNIGHT + HOUR},
                 {"09:00-05:00", MIDNIGHT + 14 * HOUR, INT64_MAX},
                 {"15:00", MIDNIGHT - 9 * HOUR, INT64_MAX}};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_span span;
        assert_ok(vx_parse_span(cases[i].text, NOW, &span));
        assert_int_equal(span.from_ms, cases[i].from_ms);
        assert_int_equal(span.to_ms, cases[i].to_ms);
    }
}

TEST(a_wrong_span_is_named) {
    static const char *const cases[][2] = {
        {"2026-02-30", "not a time"}, {"25:00", "not a time"},  {"14:00 pm", "not a time"},
        {"2h..", "not a length"},     {"soon", "not a length"}, {"2026-03-02", "in the future"}};
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        assert_fails(vx_parse_span(cases[i][0], NOW, &(vx_span){0}), VX_ERR_INVALID, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_are_lengths_dates_or_times_of_day),
        cmocka_unit_test(a_wrong_span_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
