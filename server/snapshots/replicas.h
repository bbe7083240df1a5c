/* The actors that one player knows of, and what it has been sent of each. */
#pragma once

#include "server/snapshots/actor_table.h"

enum {
    VX_NEAREST_ACTORS = 16, /* in every snapshot; the others take turns in the room that is left */
    VX_CROWD_SIZE = 128,    /* above this many in view, a player is in a crowd */
    VX_MAX_REPLICAS = 1024,
};

/* Numbers are those of snapshots, which a player gets every VX_STEPS_PER_SNAPSHOT without fail. */
typedef struct vx_replica {
    uint32_t slot;
    uint16_t life;             /* the actor's; 0 while the handle is free */
    uint8_t starts, state : 7; /* of the animation that was sent last */
    bool rough : 1;            /* the client may have a coarse pose */
    uint32_t revision;         /* of its properties, as sent */
    uint32_t known_at;         /* the latest tick whose pose the client surely has */
    uint32_t sent_in;          /* or the last snapshot before it entered or left */
    uint32_t sent_mask;        /* bit n: it was in the snapshot `sent_in` - n */
    uint32_t stale_mask;  /* likewise, and that entry left the client with an outdated animation */
    uint32_t coarse_mask; /* likewise, and that entry was coarse */
} vx_replica;

/* All zeroes at the start. */
typedef struct vx_replicas {
    VX_ARRAY(vx_replica) by_handle;
    uint32_t own_revision;  /* of the player's own properties, as sent */
    uint32_t properties_at; /* the tick at which those of the others were last sent */
    uint32_t moves;         /* as in the latest outlook */
    uint16_t known;         /* handles in use */
    bool scanned;           /* in this world */
    uint16_t round_robin_next, nearest_count;
    uint16_t nearest[VX_NEAREST_ACTORS];
} vx_replicas;

typedef struct vx_ranked_actor {
    float distance_squared;
    uint32_t slot;
    uint64_t id;
} vx_ranked_actor;

/* For all the snapshots that one thread makes. All zeroes at the start. */
typedef struct vx_snapshot_scratch {
    vx_age_counts ages;       /* the owner takes and clears them */
    VX_ARRAY(uint64_t) marks; /* a bit for each slot; all are clear between uses */
    VX_ARRAY(vx_ranked_actor) newcomers;
    vx_writer state;
} vx_snapshot_scratch;

/* The making of one snapshot. */
typedef struct vx_snapshot_job {
    const vx_actor_table *table;
    const vx_outlook *outlook;
    vx_replicas *replicas;
    vx_link *link;
    vx_snapshot_scratch *scratch;
} vx_snapshot_job;

void vx_replicas_free(vx_replicas *replicas);
void vx_snapshot_scratch_free(vx_snapshot_scratch *scratch);
