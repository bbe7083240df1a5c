/* The network threads' copy of one world's actors, which frames keep up to date. It has one history
 * of poses for all viewers, and each actor's latest changes ready to be copied into snapshots. */
#pragma once

#include "core/team.h"
#include "server/snapshots/cells.h"
#include "server/snapshots/descriptions.h"

enum {
    VX_POSE_FRAMES = (VX_MAX_BASELINE_AGE + 1) * VX_STEPS_PER_SNAPSHOT,
    VX_LONG_AGO = UINT16_MAX,
    VX_SHARED_AGES = 2, /* usually one of the nearest actors, and one of the others */
    VX_MAX_SHARED_AGE = 8,
};

/* All that most snapshots need of an actor, in one cache line. */
typedef struct vx_actor_row {
    _Alignas(64) int64_t position[3];
    uint16_t life;     /* tells the slot's actors apart; 0 while it is empty */
    uint16_t lives;    /* so far */
    uint32_t revision; /* of its description */
    /* Steps since the pose changed, since its animation did, and since the last break in its
     * history. They stop at VX_LONG_AGO. */
    uint16_t moved, animated, unbroken;
    /* From vx_put_change(), against a baseline of each of the table's `shared_ages`. */
    uint8_t change_sizes[VX_SHARED_AGES], changes[VX_SHARED_AGES][VX_SMALL_CHANGE_BYTES];
} vx_actor_row;

typedef struct vx_actor_animation {
    vx_playback playback;
    uint8_t bytes[VX_MAX_ANIMATION_BYTES]; /* from vx_put_animation() */
} vx_actor_animation;

/* Positions wrap. A move too long for that breaks the history. */
typedef struct vx_past_pose {
    uint16_t position[3];
    vx_attitude attitude;
} vx_past_pose;

/* How many entries were written against a baseline of each age. */
typedef struct vx_age_counts {
    uint32_t of[VX_MAX_BASELINE_AGE + 1];
} vx_age_counts;

/* All zeroes at the start. The arrays are by slot. */
typedef struct vx_actor_table {
    const vx_world_frame *frame; /* the latest */
    uint64_t tick;
    size_t slots;
    vx_actor_row *actors;
    vx_actor_animation *animations;
    vx_description *descriptions;
    vx_past_pose *past[VX_POSE_FRAMES]; /* by tick, which wraps */
    vx_filed_actor *places;
    vx_cells cells;
    uint8_t shared_ages[VX_SHARED_AGES]; /* 0 for one that is not in use */

    size_t present;
    const vx_past_pose *previous; /* of the frame before, which need not be the tick before */
    uint16_t elapsed;             /* steps since then */
    size_t piece_slots;
} vx_actor_table;

typedef struct vx_shared_ages {
    uint8_t ages[VX_SHARED_AGES];
} vx_shared_ages;

/* From what the step before wrote, of that many actors in all worlds. */
vx_shared_ages vx_choose_shared_ages(vx_age_counts wanted, size_t actors);
/* The frame must last for as long as snapshots are made. */
void vx_actor_table_update(vx_actor_table *table, const vx_world_frame *frame,
                           vx_shared_ages shared, vx_team *team);
void vx_actor_table_free(vx_actor_table *table);

/* For up to the actor's `unbroken`. */
static inline const vx_past_pose *vx_actor_table_recall(const vx_actor_table *table, uint32_t slot,
                                                        unsigned steps) {
    return &table->past[(table->tick - steps) % VX_POSE_FRAMES][slot];
}

/* As vx_put_change(). */
static inline uint8_t *vx_put_change_since(uint8_t *out, const vx_past_pose *now,
                                           const vx_past_pose *then) {
    const int64_t moved[3] = {(int16_t)(uint16_t)(now->position[0] - then->position[0]),
                              (int16_t)(uint16_t)(now->position[1] - then->position[1]),
                              (int16_t)(uint16_t)(now->position[2] - then->position[2])};
    return vx_put_change(out, moved, now->attitude, then->attitude);
}

/* In the units of a pose. */
static inline void vx_pose_place(vx_pos pos, int64_t place[3]) {
    enum { DROPPED = VX_UNITS_PER_BLOCK / VX_POSE_UNITS_PER_METRE };
    for (int axis = 0; axis < 3; axis++)
        place[axis] = (vx_pos_units(pos, axis) + DROPPED / 2) >> __builtin_ctz(DROPPED);
}

static inline vx_ivec3 vx_pose_metres(const int64_t place[3]) {
    const int bits = __builtin_ctz(VX_POSE_UNITS_PER_METRE);
    return vx_i3((int32_t)(place[0] >> bits), (int32_t)(place[1] >> bits),
                 (int32_t)(place[2] >> bits));
}
