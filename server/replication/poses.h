/* What snapshots are made from: each watched actor's pose, taken once a step for all who see it,
 * and a short history of poses to write differences against. So no player needs a copy of any. */
#pragma once

#include "proto/snapshot.h"
#include "world/level/level.h"

enum {
    VX_STEPS_PER_SNAPSHOT = 2,
    VX_POSE_FRAMES = (VX_MAX_BASELINE_AGE + 1) * VX_STEPS_PER_SNAPSHOT,
    VX_LONG_AGO = UINT16_MAX,
};

typedef struct vx_watched_actor {
    vx_pose pose;
    uint32_t life;     /* the actor's; 0 while it is gone or nobody has looked */
    uint32_t revision; /* the actor's */
    /* Steps since the pose changed, since its animation did, and since the last break in its
     * history. They stop at VX_LONG_AGO. */
    uint16_t moved, animated, unbroken;
} vx_watched_actor;

/* Positions wrap. A move too long for that breaks the history. */
typedef struct vx_past_pose {
    uint16_t position[3];
    vx_direction look;
    uint8_t stance;
} vx_past_pose;

typedef struct vx_watch {
    vx_actor_ref actor; /* none while nobody looks */
    uint32_t looked_at; /* a tick */
    uint32_t mark;      /* for whoever is sorting actors into known and new */
} vx_watch;

/* All zeroes at the start. Everything is by the actor's slot. */
typedef struct vx_poses {
    size_t slots;
    vx_watched_actor *now;
    vx_watch *watches;
    vx_past_pose *past[VX_POSE_FRAMES]; /* by tick, which wraps */
    uint32_t mark;
} vx_poses;

/* Once in every step in which anyone is playing, before the rest. */
void vx_poses_take(vx_poses *poses, const vx_level *level);
/* Starts recording the actor's poses. Its `looked_at` must then be renewed once a second. */
void vx_poses_watch(vx_poses *poses, const vx_level *level, vx_actor *actor);
void vx_poses_free(vx_poses *poses);

/* Fills in what the actor's pose was `steps` ago, up to its `unbroken`, but for the animation. */
static inline void vx_poses_recall(const vx_poses *poses, uint32_t slot, uint64_t tick,
                                   unsigned steps, vx_pose *pose) {
    const vx_past_pose *past = &poses->past[(tick - steps) % VX_POSE_FRAMES][slot];
    for (int axis = 0; axis < 3; axis++) {
        const int64_t now = poses->now[slot].pose.position[axis];
        pose->position[axis] = now - (int16_t)(uint16_t)((uint64_t)now - past->position[axis]);
    }
    pose->look = past->look;
    pose->stance = past->stance;
}

/* In the units of a pose. */
static inline void vx_pose_place(vx_pos pos, int64_t place[3]) {
    for (int axis = 0; axis < 3; axis++)
        place[axis] = vx_pos_units(pos, axis) / (VX_UNITS_PER_BLOCK / VX_POSE_UNITS_PER_METRE);
}
