/* Decides which actors a player knows of. */
#pragma once

#include "server/snapshots/replicas.h"

/* Tells the client who has left and who has entered, nearest first, and picks the nearest. */
void vx_interest_update(const vx_snapshot_job *job);
/* For a move between worlds: every actor leaves, and the player's own properties go. */
void vx_interest_forget(const vx_snapshot_job *job);
/* Updates only the list of the nearest, which in a crowd changes from one snapshot to the next. */
void vx_interest_find_nearest(const vx_snapshot_job *job);
