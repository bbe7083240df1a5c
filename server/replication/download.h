/* What one client is told of the catalogue, and the files on their way to it. */
#pragma once

#include "proto/content.h"
#include "proto/packets.h"

typedef struct vx_server vx_server;
typedef struct vx_connection vx_connection;

/* All zeroes at the start. */
typedef struct vx_download {
    uint32_t told, telling;       /* revisions of the catalogue; they differ during a listing */
    size_t listed;                /* how far that listing has come */
    struct vx_transfer *transfer; /* NULL unless a file is wanted */
    int64_t byte_credit;
    vx_hash held_types; /* of the table of block types that it has */
} vx_download;

vx_err vx_on_fetch(vx_server *server, vx_connection *client, const vx_packet *packet);
vx_err vx_on_held_types(vx_server *server, vx_connection *client, const vx_packet *packet);

/* After a join: every block type, unless the client has them all. */
void vx_download_send_types(vx_server *server, vx_connection *client);
/* On the client's turn, after its terrain. */
void vx_download_send(vx_server *server, vx_connection *client);
/* Forgets the files that it wants. */
void vx_download_stop(vx_server *server, vx_download *download);
