#include "core/dates.h"

#include <ctype.h>
#include <time.h>

enum { MAX_DURATION_DAYS = 36500 };
#define MAX_DURATION_MS (MAX_DURATION_DAYS * VX_MS_PER_DAY)
#define LAST_DATE_MS INT64_C(253402300799000) /* of the year 9999 */

vx_err vx_parse_duration(const char *text, int64_t *ms) {
    static const char units[] = "smhdw";
    static const int64_t unit_ms[] = {1000, 60000, 3600000, VX_MS_PER_DAY, 7 * VX_MS_PER_DAY};
    int64_t total = 0;
    const char *at = text;
    do {
        const size_t digits = strspn(at, "0123456789");
        const char *unit = at[digits] ? strchr(units, tolower((uint8_t)at[digits])) : NULL;
        if (!digits || !unit)
            return vx_fail(VX_ERR_INVALID,
                           "\"%.64s\" is not a length of time such as 90s, 15m, 2h, 7d or 4w",
                           text);
        const int64_t count = strtoll(at, NULL, 10), each = unit_ms[unit - units];
        if (count > (MAX_DURATION_MS - total) / each)
            return vx_fail(VX_ERR_INVALID, "\"%.64s\" is more than a hundred years", text);
        total += count * each;
        at += digits + 1;
    } while (*at);
    *ms = total;
    return VX_OK;
}

const char *vx_date_text(int64_t unix_ms, char text[VX_DATE_TEXT_SIZE]) {
    const time_t seconds = (time_t)(VX_CLAMP(unix_ms, 0, LAST_DATE_MS) / 1000);
    struct tm utc;
    strftime(text, VX_DATE_TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    return text;
}
