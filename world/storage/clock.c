#include "world/storage/clock.h"

#include <stdlib.h>

#include "core/dates.h"

/* A smaller change of the offset is taken for a stop, or a server that is only on at weekends would
 * never believe its clock. */
enum { NEW_COURSE_DAYS = 60 };

void vx_clock_follow(vx_world_clock *clock, int64_t wall_ms, int64_t elapsed_ms) {
    const int64_t expected_ms = clock->trusted_ms + elapsed_ms;
    const int64_t offset_ms = wall_ms - expected_ms;
    const bool same_course = llabs(offset_ms - clock->offset_ms) <= NEW_COURSE_DAYS * VX_MS_PER_DAY;
    const int64_t doubted_ms = same_course ? clock->doubted_ms + elapsed_ms : 0;
    const bool believed = !clock->trusted_ms ||
                          llabs(offset_ms) <= VX_CLOCK_TOLERATED_DAYS * VX_MS_PER_DAY ||
                          doubted_ms >= VX_CLOCK_DOUBTED_DAYS * VX_MS_PER_DAY;
    *clock = believed ? (vx_world_clock){.trusted_ms = wall_ms}
                      : (vx_world_clock){expected_ms, offset_ms, doubted_ms};
}
