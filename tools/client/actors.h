/* The other actors in view, with what recent snapshots said of each: the baselines of later
 * snapshots, and the points to interpolate between. */
#pragma once

#include "client/client.h"
#include "core/array.h"
#include "proto/snapshot.h"

typedef struct vx_actor_sample {
    vx_pose pose;
    uint32_t snapshot; /* 0 in an unused sample */
    uint32_t tick;     /* its low bits */
} vx_actor_sample;

typedef struct vx_seen_actor {
    uint64_t id, entered_tick;
    const vx_actor_sample *newest;
    uint32_t animation, announced_animation; /* the model, state and entries, as one number */
    char class_id[96], name[VX_MAX_NAME + 1];
    float width, height;
    vx_actor_sample first;
    vx_actor_sample samples[VX_MAX_BASELINE_AGE + 1]; /* by snapshot number */
} vx_seen_actor;

/* All zeroes is empty. */
typedef struct vx_actors {
    VX_ARRAY(vx_seen_actor *) by_handle;
    uint32_t count;
    bool states_changed;         /* a snapshot has changed or restarted an animation state */
    uint32_t latest, understood; /* snapshot numbers; 0 before the first */
    uint64_t latest_tick;
    double latest_due_ms; /* when that tick would have arrived, had there been no jitter */
} vx_actors;

/* NULL if the handle is free. */
const vx_seen_actor *vx_actors_find(const vx_actors *actors, uint32_t handle);
vx_err vx_actors_enter(vx_actors *actors, const vx_actor_enter_packet *enter);
void vx_actors_leave(vx_actors *actors, uint32_t handle);
/* For a snapshot newer than `latest`. It becomes `understood` if every entry could be used. Adds
 * the number of those that could to `entries`. */
vx_err vx_actors_apply(vx_actors *actors, const vx_snapshot_packet *snapshot, uint64_t now_ms,
                       uint64_t *entries);
/* The tick that other actors are being shown at. */
uint64_t vx_actors_shown_tick(const vx_actors *actors, uint64_t now_ms);
vx_client_actor vx_actors_describe(const vx_actors *actors, const vx_seen_actor *actor,
                                   uint64_t now_ms);
void vx_actors_free(vx_actors *actors);
