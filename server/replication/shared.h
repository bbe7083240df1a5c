/* What all viewers share: the work of a step that is done once, and the viewers themselves. */
#pragma once

#include "core/buffer.h"
#include "proto/ring.h"
#include "server/game/game.h"
#include "server/replication/poses.h"
#include "server/replication/viewer.h"
#include "world/components/inputs.h"
#include "world/engine.h"
#include "world/level/factory.h"

typedef struct vx_encoded_property {
    const vx_property *property;
    uint32_t changed_in;  /* a revision of the actor */
    uint32_t start, size; /* of its packet */
} vx_encoded_property;

/* One actor's `property` packets, written once for all who see it. */
typedef struct vx_encoded_actor {
    uint32_t life, revision;
    uint32_t reshaped_in; /* the revision at which components last came or went */
    VX_ARRAY(vx_encoded_property) properties;
    vx_writer packets;
} vx_encoded_actor;

typedef struct vx_property_cache {
    VX_ARRAY(vx_encoded_actor) by_slot;
    vx_encoded_actor draft;
} vx_property_cache;

/* The changes in one chunk, as a list through vx_change_groups.next. */
typedef struct vx_change_group {
    vx_ivec3 chunk;
    uint32_t count, first, last;
} vx_change_group;

typedef struct vx_change_groups {
    VX_ARRAY(vx_change_group) groups;
    VX_ARRAY(uint32_t) next;
    vx_map by_chunk;
    bool affect_fields;      /* an emitter came or went */
    bool affect_fields_late; /* and did so after this step's physics */
} vx_change_groups;

/* One step's sounds, the same for all players. All zeroes at the start. */
typedef struct vx_soundscape {
    vx_voice_grid once, minor, sources;
} vx_soundscape;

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
    vx_audience audience;                       /* counted only while fields change */
    uint64_t audience_until_tick;
    size_t first_served;  /* rotates, so that nobody is always last in line for terrain */
    int encodings_left;   /* chunks that may still be compressed in this step */
    uint32_t downloaders; /* viewers that wait for a file */
    vx_actor_list nearby; /* scratch for searches */
    vx_writer scratch;
} vx_replication;

/* NULL if the avatar has none. */
static inline vx_viewer *vx_viewer_get(const vx_replication *replication, vx_avatar_id avatar) {
    vx_viewer *viewer =
        avatar.slot < replication->viewers.count ? replication->viewers.items[avatar.slot] : NULL;
    return viewer && viewer->avatar.generation == avatar.generation ? viewer : NULL;
}

/* An empty writer for one packet. It is valid until the next call. */
static inline vx_writer *vx_replication_scratch(vx_replication *replication) {
    replication->scratch.size = 0;
    return &replication->scratch;
}
