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
    bool coarse;    /* likewise false; all entries after a coarse one are coarse */
    uint32_t parts; /* which members of `change` were sent */
    vx_pose change;
} vx_snapshot_entry;

/* `baseline` is NULL when `age` is 0; its animation is not looked at. `last_age` starts at 0 in
 * each snapshot. */
void vx_write_snapshot_entry(vx_writer *writer, uint32_t handle, const vx_pose *pose,
                             const vx_pose *baseline, bool with_animation, uint8_t age,
                             uint8_t *last_age);

/* The same in parts, for a writer that uses each part many times. Each function returns the end
 * of what it wrote, and may have written beyond that, within the size given here. */
enum {
    VX_MAX_CHANGE_BYTES = 24,
    VX_MAX_ANIMATION_BYTES = 1 + VX_MAX_PLAYBACK_BYTES,
    VX_MAX_ENTRY_BYTES = 2 + 2 + VX_MAX_CHANGE_BYTES + 1 + VX_MAX_ANIMATION_BYTES,
    /* A change has no more than this if each coordinate has moved by less than that. */
    VX_SMALL_CHANGE_BYTES = 11,
    VX_SMALL_MOVE = 1 << 13,
};

/* The bits of an entry's mask, in the order of what follows it. */
enum {
    VX_PART_X = 1 << 0, /* y and z are the next two */
    VX_PART_LOOK = 1 << 3,
    VX_PART_STANCE = 1 << 4,
    VX_PART_AGE = 1 << 5,
    /* Every bit from here up stands for one blob, so that older clients can skip it. */
    VX_FIRST_BLOB_PART = 6,
    VX_PART_ANIMATION = 1 << 6,
    VX_PART_HANDLE = 1 << 7, /* only in a coarse entry, whose mask is one byte */
};

/* The members of a pose that are sent whole, in that order, where they differ. */
typedef struct vx_attitude {
    vx_direction look;
    uint8_t stance;
} vx_attitude;

/* What follows the handle: the mask, and how the pose differs from its baseline. */
static inline uint8_t *vx_put_change(uint8_t *mask, const int64_t moved[3], vx_attitude now,
                                     vx_attitude baseline) {
    /* Each part is written, and kept only if it differs: which do is too hard to predict. */
    uint8_t *out = mask + 1;
    unsigned parts = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t change = vx_zigzag(moved[axis]);
        parts |= (unsigned)(change != 0) << axis;
        if (change >= 1 << 14) {
            out = vx_put_varint(out, change);
            continue;
        }
        out[0] = (uint8_t)((change & 0x7f) | (uint64_t)(change > 0x7f) << 7);
        out[1] = (uint8_t)(change >> 7);
        out += (change != 0) + (change > 0x7f);
    }
    const int8_t *look = now.look.v, *old_look = baseline.look.v;
    const bool turned =
        (look[0] != old_look[0]) | (look[1] != old_look[1]) | (look[2] != old_look[2]);
    const bool shifted = now.stance != baseline.stance;
    memcpy(out, look, sizeof now.look.v);
    out += turned * sizeof now.look.v;
    *out = now.stance;
    *mask = (uint8_t)(parts | turned * VX_PART_LOOK | shifted * VX_PART_STANCE);
    return out + shifted;
}

/* With VX_FEATURE_COARSE, a snapshot may end with coarse entries: fewer bytes, for
 * positions to 1/16 m and looks within 18 degrees. The handle VX_MAX_HANDLES comes before them.
 */
enum { VX_COARSE_UNITS = 8 }; /* of the fine ones */

static inline int64_t vx_coarse_coordinate(int64_t fine) {
    return (fine + VX_COARSE_UNITS / 2) >> __builtin_ctz(VX_COARSE_UNITS);
}

/* The mask, the handle unless it follows `*last_handle`, and how the pose differs from its
 * baseline. `moved` is a difference of coarse coordinates. `*last_handle` starts at VX_MAX_HANDLES.
 */
uint8_t *vx_put_coarse_change(uint8_t *mask, uint32_t handle, uint32_t *last_handle,
                              const int64_t moved[3], vx_attitude now, vx_attitude baseline);

/* Follows the change that begins at `mask`. */
static inline uint8_t *vx_put_age(uint8_t *out, uint8_t *mask, uint8_t age, uint8_t *last_age) {
    const bool differs = age != *last_age;
    *mask |= differs * VX_PART_AGE;
    *out = *last_age = age;
    return out + differs;
}

/* Comes last, and needs VX_PART_ANIMATION in the mask. */
uint8_t *vx_put_animation(uint8_t *out, const vx_playback *animation);

void vx_read_snapshot_entry(vx_reader *reader, vx_snapshot_entry *entry);
/* `baseline` is NULL when the age is 0. False if the result is no possible pose. */
bool vx_snapshot_entry_apply(const vx_snapshot_entry *entry, const vx_pose *baseline,
                             vx_pose *pose);
