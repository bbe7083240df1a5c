/* The entries of a snapshot: each is one actor's quantised state, as a difference from a baseline.
 *
 * The baseline is the state that the same actor had in the snapshot `age` numbers earlier, which
 * the client has acknowledged; age 0 means all zeroes. So a client with VX_FEATURE_DELTAS keeps
 * what each of the last VX_MAX_BASELINE_AGE snapshots said of each actor, and acknowledges a
 * snapshot only if it knew every handle in it and had every baseline. */
#pragma once

#include "core/playback.h"
#include "proto/packets.h"

enum {
    VX_MAX_BASELINE_AGE = 31,
    VX_POSE_UNITS_PER_METRE = 128,
    VX_STANCE_UP = 7, /* mask: the side that is up */
    VX_STANCE_GROUNDED = 1 << 3,
};

typedef struct vx_pose {
    int64_t position[3]; /* the feet, in 1/128 m from the origin */
    vx_direction look;
    uint8_t stance;
    vx_playback animation;
} vx_pose;

/* An entry that has been read but not yet applied. */
typedef struct vx_snapshot_entry {
    uint32_t handle;
    uint8_t age;    /* set to 0 before a snapshot's first entry: each inherits the one before's */
    uint32_t parts; /* which members of `change` were sent */
    vx_pose change;
} vx_snapshot_entry;

/* `baseline` is NULL when `age` is 0; its animation is not looked at. `last_age` starts at 0 in
 * each snapshot. */
void vx_write_snapshot_entry(vx_writer *writer, uint32_t handle, const vx_pose *pose,
                             const vx_pose *baseline, bool with_animation, uint8_t age,
                             uint8_t *last_age);
void vx_read_snapshot_entry(vx_reader *reader, vx_snapshot_entry *entry);
/* `baseline` is NULL when the age is 0. False if the result is no possible pose. */
bool vx_snapshot_entry_apply(const vx_snapshot_entry *entry, const vx_pose *baseline,
                             vx_pose *pose);
