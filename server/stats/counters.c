#include "server/stats/counters.h"

void vx_histogram_add(vx_histogram *histogram, uint64_t microseconds) {
    static const uint32_t bounds[] = {VX_HISTOGRAM_BOUNDS};
    histogram->count++;
    histogram->sum_us += microseconds;
    for (size_t i = 0; i < VX_COUNT(bounds); i++)
        if (microseconds <= bounds[i]) {
            histogram->buckets[i]++;
            return;
        }
}

void vx_refusals_add(vx_refusals *refusals, const char *what, const char *cause) {
    VX_EACH (known, refusals)
        if (strcmp(known->what, what) == 0 && strcmp(known->cause, cause) == 0) {
            known->count++;
            return;
        }
    vx_array_push(refusals, (vx_refusal_count){what, cause, 1});
}
