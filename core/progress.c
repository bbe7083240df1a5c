#include "core/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#define WIPE_LINE "\r\033[K"

enum { DRAW_INTERVAL_NS = 100 * 1000 * 1000 };

vx_progress vx_progress_begin(const char *label, uint64_t total) {
    return (vx_progress){.label = label, .total = total, .on_terminal = isatty(STDERR_FILENO)};
}

void vx_progress_update(vx_progress *progress, uint64_t done) {
    if (!progress->on_terminal)
        return;
    uint64_t now = uv_hrtime();
    if (now < progress->next_draw_ns)
        return;
    progress->next_draw_ns = now + DRAW_INTERVAL_NS;
    progress->drawn = true;
    if (progress->total)
        fprintf(stderr, WIPE_LINE "%s: %d%%", progress->label,
                (int)(100.0 * (double)VX_MIN(done, progress->total) / (double)progress->total));
    else
        fprintf(stderr, WIPE_LINE "%s: %" PRIu64, progress->label, done);
}

void vx_progress_end(vx_progress *progress) {
    if (progress->drawn)
        fputs(WIPE_LINE, stderr);
    progress->drawn = false;
}
