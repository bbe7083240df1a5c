#include "spread.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/memory.h"

void vx_spread_add(vx_spread *spread, uint64_t ms) {
    spread->counts[VX_MIN(ms, VX_SPREAD_MS - 1)]++;
    spread->total++;
    spread->worst = VX_MAX(spread->worst, ms);
}

static unsigned percentile(const vx_spread *spread, unsigned percent) {
    unsigned ms = 0;
    for (uint64_t below = spread->counts[0]; below * 100 < spread->total * percent;)
        below += spread->counts[++ms];
    return ms;
}

void vx_spread_print(const vx_spread *spread, const char *prefix, const char *name) {
    printf("%s%s_median_ms %u\n", prefix, name, percentile(spread, 50));
    printf("%s%s_p99_ms %u\n", prefix, name, percentile(spread, 99));
    printf("%s%s_worst_ms %" PRIu64 "\n", prefix, name, spread->worst);
}
