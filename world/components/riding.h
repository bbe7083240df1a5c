/* One actor riding another. A rider takes no steps: its box slides after its seat as far as blocks
 * allow, and it falls off if they hold it back. */
#pragma once

#include "world/components/body.h"

enum {
    VX_MAX_RIDING_DEPTH = 8,    /* riders on top of each other */
    VX_MAX_SEAT_OFFSET = 8,     /* m from the carrier's feet */
    VX_MAX_MOUNT_DISTANCE = 16, /* m from the rider to the seat */
};

typedef struct vx_rider {
    vx_actor_id carrier_id; /* 0 once it has got off */
    vx_vec3 offset;         /* m to the carrier's right, up and forward */
    vx_actor_ref carrier;   /* none until one that returns from storage has found it again */
    uint8_t warps, carrier_warps;
} vx_rider;

extern const vx_component_type vx_rider_type;

/* Fails for a ring of riders or too high a pile. `*seated` is false, with nothing changed, if the
 * rider cannot get to the seat. Without an `offset`, the seat is on top of the carrier's body. */
vx_err vx_ride(vx_level *level, vx_actor *actor, vx_actor *carrier, const vx_vec3 *offset,
               bool *seated);
/* Gets off, beside the carrier if there is room. It does nothing to one that does not ride. */
void vx_dismount(vx_level *level, vx_actor *actor);
/* Takes off all who ride it. */
void vx_drop_riders(vx_level *level, const vx_actor *carrier);

/* NULL if it rides nothing. */
vx_actor *vx_carrier_of(const vx_level *level, const vx_actor *actor);
/* The actor at the bottom of its pile, which may be itself. */
const vx_actor *vx_lowest_carrier(const vx_level *level, const vx_actor *actor);
/* Appends those who ride it directly. */
void vx_riders_of(const vx_level *level, const vx_actor *carrier, vx_actor_list *riders);

/* For the engine, with the level locked: brings the riders to their seats. */
void vx_riders_follow(vx_level *level);
/* Likewise, after all that can move or seat an actor in a frame. */
void vx_riders_finish(vx_level *level);
