/* The step's output: what each player is told of the world near them. */
#pragma once

#include "proto/ring.h"
#include "server/replication/changes.h"
#include "server/replication/properties.h"
#include "server/sessions/session.h"

/* A field cell is compressed once for all who need it. Revisions are unique in a world. */
typedef struct vx_encoded_field {
    uint64_t revision;
    vx_writer bytes;
} vx_encoded_field;

enum { VX_ENCODED_FIELDS = 256 };

typedef struct vx_offer_scratch {
    vx_ring ring;
    vx_writer hashes, answer;
} vx_offer_scratch;

typedef struct vx_ranked_actor {
    float distance_squared;
    vx_actor *actor;
} vx_ranked_actor;

/* What is the same for all clients. */
typedef struct vx_replication {
    vx_sphere sphere;
    vx_change_groups changes;
    vx_offer_scratch offers;
    vx_poses poses;
    VX_ARRAY(vx_ranked_actor) newcomers;
    vx_soundscape soundscape;
    vx_property_cache properties;
    vx_encoded_field fields[VX_ENCODED_FIELDS]; /* by revision, which wraps */
    size_t first_served; /* rotates, so that nobody is always last in line for terrain */
    int encodings_left;  /* chunks that may still be compressed in this step */
} vx_replication;

void vx_replication_free(vx_replication *replication);

/* What follows a join. */
void vx_replication_greet(vx_server *server, vx_connection *client);
/* Keeps the chunks around each player held. Before the loader's step. */
void vx_replication_follow_players(vx_server *server);
void vx_replication_send(vx_server *server);
/* Sends the client its replies, after the block changes that they speak of. */
void vx_replication_send_replies(vx_connection *client);
