/* Writes the bytes of a recording on a thread of its own, so that the loop never waits for them.
 * A crash of the process still leaves all that was appended in the file. One at a time. */
#pragma once

#include "core/memory.h"

typedef struct vx_spool vx_spool;

#define VX_RECORDING_WORD "recording"

enum {
    VX_RECORDING_FORMAT = 2, /* it also rises when older recordings no longer replay */
    VX_RECORDING_FACTS = 1,  /* the kind of a part */
    VX_RECORDING_PART_SIZE = 1 << 20,
    VX_SPOOL_MAX_WAITING = 64 << 20,
};

/* `name` is copied. Nothing is written before the start. */
vx_spool *vx_spool_create(const char *name, uint64_t max_bytes) VX_ALLOCATES;
/* Takes over `descriptor`, whatever happens. */
vx_err vx_spool_start(vx_spool *spool, int descriptor);
/* Writes the rest. Accepts NULL. */
void vx_spool_destroy(vx_spool *spool);

/* Appends the two, or neither. When the disk fails or falls too far behind, or the file has reached
 * its size, the log says so and the recording ends there. */
void vx_spool_append(vx_spool *spool, vx_bytes head, vx_bytes body);
