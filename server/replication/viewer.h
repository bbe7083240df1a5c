/* What one client has been sent. It has the same id as the client's avatar. */
#pragma once

#include "proto/link.h"
#include "server/game/avatar.h"
#include "server/replication/download.h"
#include "server/replication/hearing.h"
#include "server/replication/hud.h"
#include "server/replication/replicas.h"
#include "server/replication/view.h"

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
