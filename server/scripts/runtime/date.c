#include "server/scripts/runtime/date.h"

static _Thread_local int64_t date_ms;

void vx_script_set_date(int64_t unix_ms) {
    date_ms = unix_ms;
}

int vx_script_time_of_day(struct timeval *now, void *zone) {
    (void)zone;
    *now = (struct timeval){.tv_sec = date_ms / 1000, .tv_usec = date_ms % 1000 * 1000};
    return 0;
}

struct tm *vx_script_local_time(const time_t *time, struct tm *local) {
    (void)time;
    *local = (struct tm){0};
    return local;
}
