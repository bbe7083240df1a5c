/* What one client has been sent. It has the same id as the client's avatar. */
#pragma once

#include "core/allowance.h"
#include "proto/content.h"
#include "proto/packets.h"
#include "server/game/avatar.h"
#include "server/replication/hud.h"
#include "server/replication/ui_state.h"
#include "server/replication/view.h"
#include "world/sound/voice_grid.h"

/* All zeroes at the start. */
typedef struct vx_download {
    uint32_t told, telling;       /* revisions of the catalogue; they differ during a listing */
    size_t listed;                /* how far that listing has come */
    struct vx_transfer *transfer; /* NULL unless a file is wanted */
    int64_t byte_credit;
} vx_download;

/* For each player. Where there are more, the nearest are sent. */
enum {
    VX_SOUNDS_PER_STEP = 8,
    VX_MINOR_SOUNDS_PER_STEP = 1,
    VX_MINOR_SOUNDS_PER_SECOND = 16,
    VX_MINOR_SOUND_BURST = 4,
    VX_SOURCES_HEARD = VX_MAX_AUDIBLE,
    VX_SOURCE_STARTS_PER_SEND = 4,
};

/* One player's. All zeroes at the start. */
typedef struct vx_hearing {
    unsigned source_count;
    vx_allowance minor_allowance;
    uint64_t sources[VX_SOURCES_HEARD]; /* the handles that the client is playing */
} vx_hearing;

/* All zeroes at the start. */
typedef struct vx_sent_items {
    uint32_t listed, listing; /* revisions of the types, plus one; they differ during a listing */
    uint32_t next_type, next_recipe;
    vx_mode mode;
    uint32_t open_count, open[VX_MAX_WINDOWS]; /* handles */
} vx_sent_items;

/* A viewer's moves between worlds. All zeroes at the start. */
typedef struct vx_moves {
    uint32_t count;
    bool under_way;      /* the client is not known to have left the world before */
    uint8_t warp_offset; /* from its actor's count of teleports to the one that is sent */
    uint64_t settled_ms; /* by when its requests from that world will have come */
    vx_self_packet self; /* the player as they left it */
} vx_moves;

/* The members that every send slot reads come first, up to the view's bits. Which actors the client
 * knows is kept at the connection's other end. */
typedef struct vx_viewer {
    vx_avatar_id avatar;
    vx_connection *connection; /* the session's */
    struct vx_scene *scene;    /* of its world */
    uint32_t features;
    uint32_t models_sent, looks_sent;
    uint32_t sky_sent; /* its revision; 0 on entering a world */
    bool sent_flying;
    vx_physique sent_physique; /* the body's own, without the gait */
    vx_writer replies;         /* packets that must follow this step's block changes */
    vx_moves moves;
    vx_hud hud;
    vx_sent_ui ui;
    vx_download download;
    vx_hearing hearing;
    vx_sent_items items;
    vx_view view;
    vx_public_key key; /* the client's, which salts the hashes of its cache */
} vx_viewer;

static inline vx_writer *vx_viewer_outbox(vx_viewer *viewer) {
    return &viewer->connection->main;
}

static inline size_t vx_viewer_queued(const vx_viewer *viewer) {
    return vx_connection_queued(viewer->connection);
}

/* Sends the replies at once, without waiting for the block changes that they speak of. */
static inline void vx_viewer_send_replies(vx_viewer *viewer) {
    vx_write_raw(vx_viewer_outbox(viewer), viewer->replies.data, viewer->replies.size);
    viewer->replies.size = 0;
}
