/* Whether snapshots hold the actors that are nearest to their viewer, judged by where the server
 * had every actor at the snapshot's tick. The bench mod notes that at some ticks. */
#pragma once

#include "session.h"

enum { VX_NEAREST_JUDGED = 16 };

typedef struct vx_kept_snapshot {
    uint64_t tick, viewer;
    size_t first, count; /* in `updated` */
} vx_kept_snapshot;

/* All zeroes is empty. */
typedef struct vx_nearest_check {
    VX_ARRAY(vx_kept_snapshot) snapshots;
    VX_ARRAY(uint64_t) updated; /* actors' ids */

    /* Set by judging. An actor at rest has no news, so it is due in no snapshot. */
    uint64_t due, present, snapshots_judged, snapshots_whole;
} vx_nearest_check;

vx_err vx_nearest_check_begin(vx_bench_session *session);
/* Keeps the client's latest snapshot, if it is of such a tick. */
void vx_nearest_check_note(vx_nearest_check *check, const vx_client *client);
vx_err vx_nearest_check_judge(vx_nearest_check *check, vx_bench_session *session);
void vx_nearest_check_free(vx_nearest_check *check);
