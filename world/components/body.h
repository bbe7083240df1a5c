/* A body gives an actor a box, and has physics move it. */
#pragma once

#include "world/level/builtin.h"
#include "world/level/component.h"

typedef struct vx_body {
    vx_physique physique;
    float weight;
    vx_intent intent; /* set by its controller */
    bool driven;      /* it takes a step for each of a player's inputs, not one a tick */
    bool waiting;     /* its surroundings were not loaded at its last step */
    union {           /* the reasons for which it takes no steps, and is not pushed */
        struct {
            bool resting : 1; /* its controller spares it */
            bool carried : 1; /* see riding.h */
            bool flung : 1;   /* see projectile.h */
        };
        uint8_t unstepped;
    };
    uint16_t route;                    /* its place among the engine's routes + 1, or 0 */
    uint32_t first_order, order_count; /* see stepper.h */
} vx_body;

extern const vx_component_type vx_body_type;

static inline vx_body *vx_body_of(const vx_level *level, const vx_actor *actor) {
    return vx_component_get(level, actor, VX_BODY);
}

/* The middle of its box, or its position if it has none. */
static inline vx_pos vx_actor_centre(const vx_level *level, const vx_actor *actor) {
    const vx_body *body = vx_body_of(level, actor);
    return body ? vx_motion_centre(&body->physique, &actor->motion) : actor->motion.position;
}

/* Of the body at an index of the store, or NULL. Good from the bodies' steps until the world next
 * changes. */
static inline const vx_surroundings *vx_body_surroundings(const vx_level *level, size_t index) {
    return index < level->surroundings.count ? &level->surroundings.items[index] : NULL;
}

/* An actor that would be inside `block` if that stood at `at`, or NULL. */
vx_actor *vx_body_in_the_way(const vx_level *level, vx_ivec3 at, vx_block block,
                             vx_actor_list *scratch);

/* At rest at `wanted`; or, if that is inside blocks, at the first free place against the field.
 * Fails as vx_physics_find_footing() does. */
vx_err vx_body_find_room(const vx_level *level, const vx_body *body, vx_pos wanted,
                         vx_motion *motion);
