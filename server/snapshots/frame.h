/* What has become of one world's actors since its frame before. The loop writes it, and from then
 * on it is only read. It points to nothing in the game. */
#pragma once

#include "core/array.h"
#include "proto/snapshot.h"
#include "world/blocks/position.h"

typedef struct vx_framed_pose {
    uint32_t slot;
    vx_pos position;
    vx_vec3 look;
    uint8_t stance;
} vx_framed_pose;

typedef struct vx_framed_animation {
    uint32_t slot;
    vx_playback playback;
} vx_framed_animation;

/* What is said of an actor when it comes into view, and again when it changes. */
typedef struct vx_framed_actor {
    uint32_t slot;
    uint32_t property_count;
    vx_actor_enter_packet enter; /* without the handle, the tick and the state */
    bool hidden;                 /* only its own player is told of it */
} vx_framed_actor;

typedef struct vx_framed_property {
    uintptr_t key;   /* the same for the same property */
    uint32_t size;   /* of its packet */
    bool owner_only; /* such come after an actor's others */
} vx_framed_property;

/* All zeroes is an empty one. Actors are named by their slots. */
typedef struct vx_world_frame {
    uint64_t tick;
    size_t slots;
    uint32_t world;    /* a small number, which names its actor table */
    uint32_t slowdown; /* of distant actors, under overload; else 1 */
    size_t snapshot_bytes;
    VX_ARRAY(uint32_t) gone;
    /* An actor is there from its first description, which comes with a pose and an animation. */
    VX_ARRAY(vx_framed_actor) actors;
    VX_ARRAY(vx_framed_property) properties; /* of those, in their order */
    vx_writer property_packets;
    VX_ARRAY(vx_framed_pose) poses; /* by rising slot. One that is left out has not changed */
    VX_ARRAY(vx_framed_animation) animations; /* in any order */
} vx_world_frame;

/* One player's point of view, for one snapshot. */
typedef struct vx_outlook {
    vx_pos position;
    uint32_t own_slot;
    uint32_t phase; /* spreads the viewers' work over the steps */
    uint32_t features;
    uint32_t number;       /* of the snapshot, from 1 */
    uint32_t acknowledged; /* bit n: the snapshot `number` - n */
    uint32_t distance;     /* in chunks */
    uint32_t world;        /* as in its frame */
    uint32_t moves;        /* between worlds. With each, the client is to forget every actor */
    bool fenced;           /* nothing but that may be written on a reliable channel */
} vx_outlook;

static inline bool vx_takes_coarse(const vx_outlook *outlook) {
    return outlook->features & VX_FEATURE_DELTAS && outlook->features & VX_FEATURE_COARSE;
}

static inline void vx_world_frame_clear(vx_world_frame *frame) {
    frame->slots = frame->gone.count = frame->actors.count = frame->properties.count = 0;
    frame->property_packets.size = frame->poses.count = frame->animations.count = 0;
}

static inline void vx_world_frame_free(vx_world_frame *frame) {
    vx_array_free(&frame->gone);
    vx_array_free(&frame->actors);
    vx_array_free(&frame->properties);
    vx_writer_free(&frame->property_packets);
    vx_array_free(&frame->poses);
    vx_array_free(&frame->animations);
}
