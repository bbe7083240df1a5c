/* A line on standard error that shows how far long work has come. Silent unless on a terminal. */
#pragma once

#include "core/memory.h"

typedef struct vx_progress {
    const char *label;
    uint64_t total;
    uint64_t next_draw_ns;
    bool on_terminal, drawn;
} vx_progress;

/* `label` must outlive it. With a `total` of 0 it shows a count instead of a percentage. */
vx_progress vx_progress_begin(const char *label, uint64_t total);
/* Cheap enough for every item: it draws at most ten times a second. */
void vx_progress_update(vx_progress *progress, uint64_t done);
/* Wipes the line. */
void vx_progress_end(vx_progress *progress);
