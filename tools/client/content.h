/* The server's files: which there are, which are here, and which are on their way. */
#pragma once

#include <sodium.h>

#include "client/client.h"
#include "client/disk_cache.h"
#include "core/array.h"
#include "proto/packets.h"

/* One version of a file, whose bytes are being gathered. */
typedef struct vx_incoming {
    struct vx_offer *offer;
    uint32_t version, size;
    vx_hash hash;
    vx_writer data;
    crypto_hash_sha256_state digest;
} vx_incoming;

typedef struct vx_content {
    vx_disk_cache disk_cache;
    VX_ARRAY(struct vx_offer *) offers;
    vx_map by_name;
    size_t first_wanted; /* no earlier offer has yet to be looked for */
    bool listed;
    vx_content_progress progress;
    uint64_t bytes_held; /* old versions too, which stay until the new ones are here */

    vx_incoming reading; /* from the disk cache, if it has an offer */
    int descriptor;
    vx_incoming fetches[VX_MAX_FETCHES]; /* oldest first */
    size_t fetch_count, fetches_sent;
    uint64_t next_fetch_ms;

    vx_file held_types; /* the table that the server has been told of */
    vx_writer new_types;
    bool types_settled;
} vx_content;

/* content.c */
void vx_content_start(vx_content *content, const char *user_dir);
void vx_content_free(vx_content *content);
/* Looks in the cache and asks for what is not there. A little in each update. */
void vx_content_advance(vx_client *client);
vx_err vx_client_on_content(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_content_listed(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_piece(vx_client *client, const vx_packet *packet);

/* type_table.c */
/* Just before the login. */
void vx_type_table_offer(vx_client *client);
void vx_type_table_note(vx_client *client, vx_bytes description);
vx_err vx_client_on_type_table(vx_client *client, const vx_packet *packet);
