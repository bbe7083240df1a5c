/* What one client has been sent. It has the same id as the client's avatar. */
#pragma once

#include "core/allowance.h"
#include "proto/content.h"
#include "proto/link.h"
#include "proto/packets.h"
#include "server/game/avatar.h"
#include "server/replication/hud.h"
#include "server/replication/poses.h"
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
    unsigned minor_count, source_count;
    vx_allowance minor_allowance;
    vx_voice minor[VX_MINOR_SOUNDS_PER_STEP * 2]; /* held until the player's next send slot */
    uint64_t sources[VX_SOURCES_HEARD];           /* the handles that the client is playing */
} vx_hearing;

enum {
    VX_NEAREST_ACTORS = 16, /* in every snapshot; the others take turns in the room that is left */
    VX_CROWD_SIZE = 128,    /* above this many in view, a player is in a crowd */
    VX_MAX_REPLICAS = 1024,
};

/* Numbers are those of snapshots, which a player gets every VX_STEPS_PER_SNAPSHOT without fail. */
typedef struct vx_replica {
    uint32_t slot;
    uint32_t life;       /* the actor's; 0 while the handle is free */
    uint32_t revision;   /* of its properties, as sent */
    uint32_t known_at;   /* the latest tick whose pose the client surely has */
    uint32_t sent_in;    /* or the last snapshot before it entered or left */
    uint32_t sent_mask;  /* bit n: it was in the snapshot `sent_in` - n */
    uint32_t stale_mask; /* likewise, and that entry left the client with an outdated animation */
} vx_replica;

/* All zeroes at the start. */
typedef struct vx_replicas {
    VX_ARRAY(vx_replica) by_handle;
    uint32_t number;
    uint32_t acknowledged; /* bit n: the snapshot `number` - n */
    uint32_t models_sent;
    uint16_t known; /* handles in use */
    uint16_t round_robin_next, nearest_count;
    uint16_t nearest[VX_NEAREST_ACTORS];
} vx_replicas;

/* The members that every step reads come first, up to the start of `view`. */
typedef struct vx_viewer {
    vx_avatar_id avatar;
    vx_link *link;  /* the session's */
    uint32_t phase; /* spreads the viewers' work over the steps */
    uint32_t features;
    uint32_t sent_revision; /* of the player's own properties */
    uint32_t looks_sent;
    bool sent_flying;
    vx_physique sent_physique; /* the body's own, without the gait */
    vx_writer replies;         /* packets that must follow this step's block changes */
    vx_hud hud;
    vx_replicas replicas;
    vx_view view;

    vx_hearing hearing;
    vx_download download;
    vx_public_key key; /* the client's, which salts the hashes of its cache */
} vx_viewer;

static inline vx_writer *vx_viewer_outbox(vx_viewer *viewer) {
    return vx_link_outbox(viewer->link, VX_CHANNEL_MAIN);
}

static inline void vx_viewer_prefetch(const vx_viewer *viewer) {
    vx_prefetch_range(viewer, offsetof(vx_viewer, view.sent));
}
