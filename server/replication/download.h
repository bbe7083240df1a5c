/* What one client is told of the catalogue, and the files on their way to it. */
#pragma once

#include "proto/content.h"
#include "proto/packets.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

/* All zeroes at the start. */
typedef struct vx_download {
    uint32_t told, telling;       /* revisions of the catalogue; they differ during a listing */
    size_t listed;                /* how far that listing has come */
    struct vx_transfer *transfer; /* NULL unless a file is wanted */
    int64_t byte_credit;
} vx_download;

vx_err vx_download_request(vx_replication *replication, vx_viewer *viewer, vx_bytes hashes);

/* After a join: every block type, unless the client has them all. */
void vx_download_send_types(vx_replication *replication, vx_viewer *viewer,
                            const vx_hash *held_types);
/* Call it in the client's send slot, after its terrain. */
void vx_download_send(vx_replication *replication, vx_viewer *viewer);
/* Forgets the files that it wants. */
void vx_download_stop(vx_replication *replication, vx_download *download);
