/* Fills the feed of events and the samples with what no part reports by itself. */
#pragma once

#include "server/scripts/scripts.h"

typedef struct vx_monitor vx_monitor;

/* Gives the stats their feed and samples. Destroy it after the worlds, and before the stats. */
vx_monitor *vx_monitor_create(vx_scripts *scripts) VX_ALLOCATES;
void vx_monitor_destroy(vx_monitor *monitor);
