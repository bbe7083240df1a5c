/* Nothing is deleted on the word of the wall clock alone, since that may be wrong. A world keeps a
 * date of its own, which follows the clock, but after a large jump goes on by the running time
 * until the clock has kept its new course for days. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { VX_CLOCK_TOLERATED_DAYS = 2, VX_CLOCK_DOUBTED_DAYS = 3 };

/* All zeroes believes the first date that it is given. */
typedef struct vx_world_clock {
    int64_t trusted_ms; /* Unix time */
    int64_t offset_ms;  /* how far the wall clock is ahead of that; 0 while it is believed */
    int64_t doubted_ms; /* the running time with such an offset */
} vx_world_clock;

/* `elapsed_ms` is the monotonic time since the last call, or 0. */
void vx_clock_follow(vx_world_clock *clock, int64_t wall_ms, int64_t elapsed_ms);

/* The date to delete by. */
static inline int64_t vx_clock_earliest(const vx_world_clock *clock, int64_t wall_ms) {
    return clock->trusted_ms && clock->trusted_ms < wall_ms ? clock->trusted_ms : wall_ms;
}

/* The date to give to what is deleted by its date, and to end bans by. */
static inline int64_t vx_clock_latest(const vx_world_clock *clock, int64_t wall_ms) {
    return clock->trusted_ms > wall_ms ? clock->trusted_ms : wall_ms;
}
