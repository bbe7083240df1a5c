/* The step's output: what each player is told of the world near them. It only reads the game. */
#pragma once

#include "proto/ring.h"
#include "server/game/game.h"
#include "server/replication/changes.h"
#include "server/replication/poses.h"
#include "server/replication/properties.h"
#include "server/replication/viewer.h"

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

/* A viewer that cannot be served any more. */
typedef struct vx_lost_viewer {
    vx_avatar_id avatar;
    char *link_error; /* owned; NULL if it is the avatar's actor that is gone */
} vx_lost_viewer;

/* All zeroes but for `game` at the start. */
typedef struct vx_replication {
    vx_game *game;
    VX_ARRAY(vx_viewer *) viewers; /* by their avatars' slots, with gaps */
    VX_ARRAY(vx_lost_viewer) lost; /* in the latest step */

    /* State that all viewers share. */
    vx_change_groups changes;
    vx_offer_scratch offers;
    vx_poses poses;
    VX_ARRAY(vx_ranked_actor) newcomers;
    vx_soundscape soundscape;
    vx_property_cache properties;
    vx_encoded_field fields[VX_ENCODED_FIELDS]; /* by revision, which wraps */
    size_t first_served;  /* rotates, so that nobody is always last in line for terrain */
    int encodings_left;   /* chunks that may still be compressed in this step */
    uint32_t downloaders; /* viewers that wait for a file */
    vx_actor_list nearby; /* scratch for searches */
    vx_writer scratch;
} vx_replication;

/* Destroy the viewers first. */
void vx_replication_free(vx_replication *replication);

typedef struct vx_viewer_def {
    vx_link *link; /* outlives the viewer */
    uint32_t phase, features;
    vx_hash held_types; /* of the table of block types that the client has */
} vx_viewer_def;

/* For an avatar that has arrived. It writes what follows a `join` packet. */
void vx_viewer_create(vx_replication *replication, vx_avatar *avatar, const vx_viewer_def *def);
/* Before the avatar is destroyed. Accepts NULL. */
void vx_viewer_destroy(vx_replication *replication, vx_viewer *viewer);

/* NULL if the avatar has none. */
static inline vx_viewer *vx_viewer_get(const vx_replication *replication, vx_avatar_id avatar) {
    vx_viewer *viewer =
        avatar.slot < replication->viewers.count ? replication->viewers.items[avatar.slot] : NULL;
    return viewer && viewer->avatar.generation == avatar.generation ? viewer : NULL;
}

/* Once a step, after the commit. */
void vx_replication_send(vx_replication *replication);
/* Sends the replies at once, without waiting for the block changes that they speak of. */
void vx_viewer_send_replies(vx_viewer *viewer);

/* For a reload: a block type has been described anew, or the models have. */
void vx_replication_send_block_type(vx_replication *replication, uint32_t number,
                                    vx_bytes description);
void vx_replication_resend_models(vx_replication *replication);

/* An empty writer for one packet. It is valid until the next call. */
static inline vx_writer *vx_replication_scratch(vx_replication *replication) {
    replication->scratch.size = 0;
    return &replication->scratch;
}
