/* Placing and removing blocks, and telling their authors when they are saved. */
#pragma once

#include "server/clients/client.h"

/* The checks that hold for everybody, then the change. Commands use it too. */
vx_err vx_edit_block(vx_server *server, vx_ivec3 at, vx_block block, uint32_t author);

vx_err vx_on_place(vx_server *server, vx_connection *client, const vx_packet *packet);
vx_err vx_on_remove(vx_server *server, vx_connection *client, const vx_packet *packet);

/* Every edit accepted so far is in `batch` or an earlier one. */
void vx_edits_committed(vx_server *server, uint64_t batch);
void vx_edits_report_durable(vx_server *server, uint64_t durable_batch);
