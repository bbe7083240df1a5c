/* The one way by which actors are hurt, whatever the source. The host may change or refuse it. */
#pragma once

#include "world/components/stepper.h"

enum {
    VX_MAX_DAMAGE = 1000000,
    VX_MAX_CAUSE = 47, /* bytes */
    /* The host's answer to a blow may deal more. These bound that in depth and in number. */
    VX_MAX_DAMAGE_DEPTH = 4,
    VX_MAX_NESTED_BLOWS = 1024,
};

#define VX_CAUSE_PROJECTILE "projectile"

typedef struct vx_blow {
    vx_actor *victim, *attacker; /* the second may be NULL */
    const char *cause;
    float damage;
    vx_vec3 knock_back; /* m/s */
} vx_blow;

/* They wait for the end of a loop in which mods may not run. The level stays locked meanwhile. */
typedef VX_ARRAY(vx_blow) vx_blows;

/* Does nothing to an actor that cannot be hurt. Fails if the blow is refused. Mods may run, so lock
 * the level to go on using the actors. */
vx_err vx_damage_deal(vx_level *level, vx_blow blow);
/* Deals them in order, and empties the list. */
void vx_damage_deal_all(vx_level *level, vx_blows *blows);
/* Adds a blow for each of this step's landings that was too hard. */
void vx_damage_list_falls(const vx_level *level, const vx_stepper *stepper, vx_blows *blows);

/* Adds to the velocity: at once, or for a player as soon as their client can know of it. */
void vx_knock_back(vx_level *level, vx_actor *actor, vx_vec3 velocity);
/* `speed` along the victim's ground in that direction, and enough upward to leave the ground. */
vx_vec3 vx_knock_back_along(const vx_actor *victim, vx_vec3 direction, float speed);
