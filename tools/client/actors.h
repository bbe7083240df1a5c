/* The other actors in view, with what recent snapshots said of each: the baselines of later
 * snapshots, and the points to interpolate between.
 *
 * A baseline is nearly always the actor's newest sample, so those lie together in one array. A
 * sample that a snapshot replaces moves to that snapshot's list, where its successor finds it. */
#pragma once

#include "client/client.h"
#include "core/array.h"
#include "proto/snapshot.h"

typedef struct vx_actor_sample {
    vx_pose pose;
    uint32_t snapshot; /* 0 in the sample from `actor_enter` */
    uint32_t tick;     /* its low bits */
    uint32_t previous; /* the place of the one before, among those that `snapshot` replaced */
    bool in_use;
} vx_actor_sample;

typedef struct vx_seen_actor {
    uint32_t handle;
    uint32_t announced_animation; /* as vx_animation_key() gives it */
    uint64_t id, entered_tick;
    char class_id[96], name[VX_MAX_NAME + 1];
    float width, height;
} vx_seen_actor;

typedef VX_ARRAY(vx_actor_sample) vx_actor_samples;

/* All zeroes is empty. */
typedef struct vx_actors {
    VX_ARRAY(vx_seen_actor *) by_handle;
    vx_actor_samples newest; /* by handle too */
    uint32_t count;
    bool states_changed;         /* a snapshot has changed or restarted an animation state */
    uint32_t latest, understood; /* snapshot numbers; 0 before the first */
    uint64_t latest_tick;
    double latest_due_ms; /* when that tick would have arrived, had there been no jitter */
    vx_actor_samples replaced[VX_MAX_BASELINE_AGE + 1]; /* by snapshot number */
} vx_actors;

/* The model, the state and its count of starts, as one number. */
static inline uint32_t vx_animation_key(const vx_playback *playback) {
    return (uint32_t)playback->model << 16 | (uint32_t)playback->now.state << 8 |
           playback->now.entries;
}

static inline const vx_pose *vx_actors_newest_pose(const vx_actors *actors,
                                                   const vx_seen_actor *actor) {
    return &actors->newest.items[actor->handle].pose;
}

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
