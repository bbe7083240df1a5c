/* The step's output: what each player is told of the world near them. It only reads the games. */
#pragma once

#include "server/replication/shared.h"

/* Destroy the viewers first. */
void vx_replication_free(vx_replication *replication);

typedef struct vx_viewer_def {
    vx_connection *connection; /* outlives the viewer */
    uint32_t features;
    vx_hash held_types; /* of the table of block types that the client has */
} vx_viewer_def;

/* For an avatar that has arrived. It writes what follows a `join` packet. */
void vx_viewer_create(vx_replication *replication, vx_avatar *avatar, const vx_viewer_def *def);
/* Before the avatar is destroyed. Accepts NULL. */
void vx_viewer_destroy(vx_replication *replication, vx_viewer *viewer);

/* Once a step, after the commit: writes the frames and the orders that the network then sends. */
void vx_replication_send(vx_replication *replication);

/* For a reload: a block type has been described anew, or the models have. */
void vx_replication_send_block_type(vx_replication *replication, uint32_t number,
                                    vx_bytes description);
void vx_replication_resend_models(vx_replication *replication);
