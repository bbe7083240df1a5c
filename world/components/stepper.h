/* Steps all bodies in one pass through their store, on several threads if there are many. */
#pragma once

#include "core/team.h"
#include "world/components/push.h"
#include "world/components/touched_index.h"

/* With fewer, waking threads and moving the bodies between cores costs more than it saves. */
enum { VX_BODIES_WORTH_THREADS = 8192 };

/* One step that a driven body is to take. */
typedef struct vx_order {
    vx_physique physique;
    vx_intent intent;
    vx_vec3 knock_back; /* m/s, added first */
} vx_order;

typedef struct vx_landing {
    vx_actor *actor;
    float speed; /* m/s toward its feet */
} vx_landing;

/* All zeroes at the start. */
typedef struct vx_stepper {
    VX_ARRAY(vx_order) orders;
    vx_touched_index touched;
    vx_crowd crowd;
    VX_ARRAY(vx_landing) landings; /* those of the latest pass */
    VX_ARRAY(uint8_t) leftovers;   /* by body: what the main thread has still to do for it */
} vx_stepper;

/* One body's orders are given one after the other. */
static inline void vx_stepper_order(vx_stepper *stepper, vx_body *body, vx_order order) {
    if (body->order_count++ == 0)
        body->first_order = (uint32_t)stepper->orders.count;
    vx_array_push(&stepper->orders, order);
}

/* Once in every frame. Driven bodies carry out their orders, and while `playing` each other one
 * takes a step and all push each other apart. `team` may be NULL; the results are the same. */
void vx_stepper_run(vx_stepper *stepper, vx_level *level, vx_team *team, bool playing);
void vx_stepper_free(vx_stepper *stepper);
