/* Tells a digger and those near them how long a dig will take. */
#pragma once

#include "server/replication/shared.h"

enum { VX_DIG_SEEN_METRES = 24 };

void vx_digs_send(vx_replication *replication, const vx_digging_packet *packet);
