/* Dates and lengths of time, as people type and read them. */
#pragma once

#include "core/memory.h"

#define VX_MS_PER_DAY INT64_C(86400000)

/* Such as 90s, 15m, 2h, 7d, 4w or 1h30m, in any letter case; up to a hundred years. */
vx_err vx_parse_duration(const char *text, int64_t *ms);

enum { VX_DATE_TEXT_SIZE = 32 };
/* "2026-03-01T17:04:05Z". Returns `text`. */
const char *vx_date_text(int64_t unix_ms, char text[VX_DATE_TEXT_SIZE]);
