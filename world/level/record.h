/* Actors as they are stored. */
#pragma once

#include "world/level/actor.h"

void vx_write_motion(vx_writer *writer, const vx_motion *motion);
/* Rejects a position outside the world. */
vx_motion vx_read_motion(vx_reader *reader);
