/* The texts on blocks. A client that is sent a chunk forgets that chunk's texts, and is then sent
 * them all, and from there on their changes. */
#pragma once

#include "server/replication/shared.h"

/* Once a step, after the changes of blocks, and also while nobody is there. */
void vx_texts_send_changes(vx_replication *replication, vx_game *game);
/* In a viewer's send slot, after its chunks. */
void vx_texts_send_due(vx_viewer *viewer);
