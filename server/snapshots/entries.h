/* The snapshots that keep a player's replicas current. */
#pragma once

#include "server/snapshots/replicas.h"

/* Writes the snapshot, who has entered or left, and the properties that have changed. */
void vx_entries_send(const vx_snapshot_job *job);
