/* A span of time, as people type it. */
#pragma once

#include "core/memory.h"

/* Both ends belong to it. One that lasts until now ends at INT64_MAX. */
typedef struct vx_span {
    int64_t from_ms, to_ms;
} vx_span;

/* `all`; a moment, for the time since; or two with ".." between them, in any order. A moment is a
 * length of time ago such as 2h, a date such as 2026-03-01 or 2026-03-01T17:04, or the latest time
 * of day such as 17:04. Seconds are optional, and times are in UTC unless they end like +01:00. */
vx_err vx_parse_span(const char *text, int64_t now_ms, vx_span *span);
