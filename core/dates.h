/* Dates and lengths of time, as people type and read them. */
#pragma once

#include "core/memory.h"

#define VX_MS_PER_DAY INT64_C(86400000)

/* Such as 90s, 15m, 2h, 7d, 4w, 6mo, 1y, 1h30m or "2 days", up to a hundred years. A month is 30
 * days and a year 365. Letter case is ignored, but M is refused unless it follows hours. */
vx_err vx_parse_duration(const char *text, int64_t *ms);
/* Where prose first speaks of a length of time or an end, as in "7d", "a week" or "until Friday";
 * or NULL. */
const char *vx_find_duration(const char *text);

enum { VX_DATE_TEXT_SIZE = 32 };
/* "2026-03-01T17:04:05Z". Returns `text`. */
const char *vx_date_text(int64_t unix_ms, char text[VX_DATE_TEXT_SIZE]);
