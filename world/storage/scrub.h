/* Reads every page and record of an open world on a thread of its own, at the start and then once a
 * day, and reports the damage. It reads in short slices, so that commits can reuse pages. */
#pragma once

#include "world/storage/database.h"

typedef struct vx_scrub vx_scrub;

/* Both must outlive it. */
vx_err vx_scrub_start(vx_store *store, vx_database *database, vx_scrub **scrub);
/* Waits for one slice at most. Accepts NULL. */
void vx_scrub_stop(vx_scrub *scrub);
