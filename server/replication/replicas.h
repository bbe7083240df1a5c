/* The actors that one player knows of, and the snapshots that keep them current. */
#pragma once

#include "server/replication/poses.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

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

void vx_replicas_free(vx_replicas *replicas);
/* Writes the next snapshot, and who has entered or left. */
void vx_replicas_send(vx_replication *replication, vx_viewer *viewer, const vx_actor *own);
vx_err vx_replicas_acknowledge(vx_replicas *replicas, uint32_t number);
