/* Sends a player the chunks in view, nearest first, and the fields close by. */
#pragma once

#include "server/game/avatar.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

/* As much as the client's byte budget and its connection allow. */
void vx_terrain_send_chunks(vx_replication *replication, vx_viewer *viewer);
void vx_terrain_send_chunk(vx_viewer *viewer, vx_chunk *chunk, uint64_t after_step);
/* The cells, new or changed, that the player can reach before more could arrive. */
void vx_terrain_send_fields(vx_replication *replication, vx_viewer *viewer,
                            const vx_avatar *avatar);
