#include "core/spans.h"

#include <strings.h>
#include <time.h>

#include "core/dates.h"
#include "core/text.h"

enum { MAX_SPAN_TEXT = 80 };

/* Each of these may be followed by an offset. */
static const char *const FORMATS[] = {"%FT%T", "%FT%R", "%F %T", "%F %R", "%F", "%T", "%R"};

static bool parse_clock_time(const char *text, const char *format, int64_t now_ms, int64_t *ms) {
    struct tm time = {.tm_year = 70, .tm_mday = 1};
    const char *rest = strptime(text, format, &time);
    if (rest && *rest)
        rest = strptime(rest, "%z", &time);
    if (!rest || *rest)
        return false;
    const int64_t offset_s = time.tm_gmtoff;
    const int day = time.tm_mday;
    *ms = (timegm(&time) - offset_s) * 1000;
    if (format[1] != 'F') /* the latest such time that has been */
        *ms = now_ms - ((now_ms - *ms) % VX_MS_PER_DAY + VX_MS_PER_DAY) % VX_MS_PER_DAY;
    return time.tm_mday == day; /* 30 February has become March */
}

static vx_err parse_moment(const char *text, int64_t now_ms, int64_t *ms) {
    if (!strpbrk(text, ":-")) {
        VX_TRY(vx_parse_duration(text, ms));
        *ms = now_ms - *ms;
        return VX_OK;
    }
    for (size_t i = 0; i < VX_COUNT(FORMATS); i++)
        if (parse_clock_time(text, FORMATS[i], now_ms, ms))
            return VX_OK;
    return vx_fail(VX_ERR_INVALID, "\"%.64s\" is not a time such as 17:04 or 2026-03-01T17:04",
                   text);
}

vx_err vx_parse_span(const char *text, int64_t now_ms, vx_span *span) {
    *span = (vx_span){0, INT64_MAX};
    if (strcasecmp(text, "all") == 0)
        return VX_OK;
    if (strlen(text) > MAX_SPAN_TEXT)
        return vx_fail(VX_ERR_INVALID, "\"%.64s\" is too long for a span of time", text);
    char first[MAX_SPAN_TEXT + 1];
    vx_text_copy(first, sizeof first, text);
    char *second = strstr(first, "..");
    if (second)
        *second = '\0';
    int64_t one, other = now_ms;
    VX_TRY(parse_moment(first, now_ms, &one));
    if (second)
        VX_TRY(parse_moment(second + 2, now_ms, &other));
    /* 14:00..15:00 at half past two, or 23:00..01:00 at midnight, has not ended yet. */
    if (second && other < one && strcspn(second + 2, ":") <= 2 && strchr(second + 2, ':') &&
        strchr(first, ':'))
        other += (one - other + VX_MS_PER_DAY - 1) / VX_MS_PER_DAY * VX_MS_PER_DAY;
    if (one > now_ms && other >= now_ms)
        return vx_fail(VX_ERR_INVALID, "\"%.64s\" is in the future; times are in UTC", first);
    span->from_ms = VX_MIN(one, other);
    if (VX_MAX(one, other) < now_ms)
        span->to_ms = VX_MAX(one, other);
    return VX_OK;
}
