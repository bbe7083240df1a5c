/* The clock behind `Date`, which replays exactly. */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

/* What `Date` shows on this thread from now on. */
void vx_script_set_date(int64_t unix_ms);
/* QuickJS calls this instead of gettimeofday. */
int vx_script_time_of_day(struct timeval *now, void *zone);
/* And this instead of localtime_r, which takes a lock. It reads only the offset from UTC. */
struct tm *vx_script_local_time(const time_t *time, struct tm *local);
