/* Decides which actors a player knows of. */
#pragma once

#include "world/level/actor.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

/* Tells the client who has left and who has entered, nearest first, and picks the nearest. */
void vx_interest_update(vx_replication *replication, vx_viewer *viewer, const vx_actor *own);
/* Updates only the list of the nearest, which in a crowd changes from one snapshot to the next. */
void vx_interest_find_nearest(vx_replication *replication, vx_viewer *viewer, const vx_actor *own);
