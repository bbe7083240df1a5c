/* The actors that one player knows of, and the snapshots that keep them current. */
#pragma once

#include "proto/snapshot.h"
#include "world/level/actor.h"

typedef struct vx_server vx_server;
struct vx_connection;

enum {
    VX_STEPS_PER_SNAPSHOT = 2,
    VX_NEAREST_ACTORS = 16, /* in every snapshot; the others take turns in the room that is left */
    VX_MAX_SIGHTINGS = 1024,
    VX_SENT_POSES = 1024,
};

/* Numbers are those of snapshots. */
typedef struct vx_sighting {
    vx_actor_ref actor; /* none while the handle is free */
    uint32_t since;     /* the last snapshot before it entered or left */
    uint32_t revision;  /* of its properties, as sent */
    uint32_t sent_in;
    uint32_t changed_in; /* the first to carry `sent`; 0 once the client surely has that */
    uint32_t baseline_in;
    vx_pose sent, baseline;
} vx_sighting;

typedef struct vx_sent_pose {
    uint32_t handle;
    vx_pose pose;
} vx_sent_pose;

/* All zeroes at the start. */
typedef struct vx_sightings {
    VX_ARRAY(vx_sighting) by_handle;
    uint32_t nearest[VX_NEAREST_ACTORS];
    size_t nearest_count;
    uint32_t next_in_turn;
    uint32_t models_sent;

    uint32_t number, acknowledged;
    /* What recent snapshots held, until they are acknowledged: a ring of VX_SENT_POSES. */
    vx_sent_pose *log;
    uint64_t logged;
    struct {
        uint64_t first, end;
    } spans[VX_MAX_BASELINE_AGE + 1];
} vx_sightings;

typedef struct vx_cached_pose {
    vx_actor_id id;
    uint64_t tick;
    uint64_t mark; /* for whoever is sorting actors into known and new */
    vx_pose pose;
} vx_cached_pose;

typedef struct vx_ranked_actor {
    float distance_squared;
    vx_actor *actor;
} vx_ranked_actor;

/* Shared by all players, so that an actor is quantised once a step. */
typedef struct vx_pose_cache {
    VX_ARRAY(vx_cached_pose) by_slot;
    uint64_t mark;
    VX_ARRAY(vx_ranked_actor) newcomers;
} vx_pose_cache;

void vx_pose_cache_free(vx_pose_cache *cache);
vx_cached_pose *vx_pose_cache_entry(vx_pose_cache *cache, const vx_actor *actor);
/* With only the parts that the client has asked for. */
vx_pose vx_pose_for(vx_server *server, const struct vx_connection *client, const vx_actor *actor);

void vx_sightings_free(vx_sightings *sightings);
/* Writes the next snapshot, and who has entered or left. */
void vx_sightings_send(vx_server *server, struct vx_connection *client, const vx_actor *viewer);
vx_err vx_sightings_acknowledge(vx_sightings *sightings, uint32_t number);
