/* What all viewers share: the work of a step that is done once, and the viewers themselves. */
#pragma once

#include "core/buffer.h"
#include "proto/ring.h"
#include "server/replication/capture.h"
#include "server/replication/viewer.h"
#include "server/replication/viewer_map.h"
#include "server/ui/ui.h"
#include "server/worlds/worlds.h"
#include "world/components/inputs.h"
#include "world/engine.h"
#include "world/level/factory.h"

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

/* The sounds since a viewer's last send slot, the same for all. All zeroes at the start. */
typedef struct vx_soundscape {
    vx_voice_grid once[VX_STEPS_PER_SNAPSHOT], minor[VX_STEPS_PER_SNAPSHOT]; /* by tick */
    vx_voice_grid sources;
    uint64_t tick;
} vx_soundscape;

/* What the viewers of one world share. It is there while the world has any. */
typedef struct vx_scene {
    vx_game *game;   /* it has a hold on it */
    uint64_t serial; /* no other scene ever has it */
    size_t viewers;
    bool due; /* one of them is served in this step */
    vx_change_groups changes;
    vx_viewer_map viewer_map;
    vx_capture capture;
    vx_soundscape soundscape;
    vx_audience audience; /* counted only while fields change */
    uint64_t audience_until_tick;
} vx_scene;

/* A field cell is compressed once for all who need it. Revisions are unique only in a world. */
typedef struct vx_encoded_field {
    uint64_t scene, revision;
    vx_writer bytes;
} vx_encoded_field;

enum { VX_ENCODED_FIELDS = 256 };

typedef struct vx_offer_scratch {
    vx_ring ring;
    vx_writer hashes, answer;
} vx_offer_scratch;

/* What every step reads of a viewer. The rest is looked at only in its send slot. */
typedef struct vx_viewer_entry {
    vx_viewer *viewer; /* NULL in a gap */
    vx_avatar *avatar;
    uint32_t revision; /* of its actor, when its gait was last looked at */
    bool flying;       /* likewise */
} vx_viewer_entry;

/* All zeroes but for the first three at the start. */
typedef struct vx_replication {
    vx_worlds *worlds;
    vx_network *network;
    vx_ui *ui;
    VX_ARRAY(vx_viewer_entry) viewers; /* by their avatars' slots, with gaps */
    VX_ARRAY(vx_viewer_entry *) due;   /* those whose send slot this step is */
    VX_ARRAY(vx_avatar_id) lost;       /* those whose actors were gone in the latest step */
    VX_ARRAY(vx_scene *) scenes;       /* by their games' slots, with gaps */
    uint64_t scenes_made;

    /* State that the viewers of all worlds share. */
    vx_offer_scratch offers;
    vx_encoded_field fields[VX_ENCODED_FIELDS]; /* by scene and revision, which wrap */
    size_t first_served;     /* rotates, so that nobody is always last in line for terrain */
    int encodings_left;      /* chunks that may still be compressed in this step */
    uint32_t downloaders;    /* viewers that wait for a file */
    vx_writer state_packets; /* that follow the snapshot of the viewer being served */
    vx_sent_tags tag_scratch;
    vx_writer scratch;
} vx_replication;

/* NULL if the avatar has none. */
static inline vx_viewer *vx_viewer_get(const vx_replication *replication, vx_avatar_id avatar) {
    vx_viewer *viewer = avatar.slot < replication->viewers.count
                            ? replication->viewers.items[avatar.slot].viewer
                            : NULL;
    return viewer && viewer->avatar.generation == avatar.generation ? viewer : NULL;
}

/* By a game's slot. NULL if nobody is there. */
static inline vx_scene *vx_scene_in(const vx_replication *replication, uint32_t slot) {
    return slot < replication->scenes.count ? replication->scenes.items[slot] : NULL;
}

/* An empty writer for one packet. It is valid until the next call. */
static inline vx_writer *vx_replication_scratch(vx_replication *replication) {
    replication->scratch.size = 0;
    return &replication->scratch;
}
