/* A controller decides what an actor's body does. */
#pragma once

#include "world/components/inputs.h"
#include "world/components/mind.h"
#include "world/components/stepper.h"

typedef struct vx_controller {
    vx_inputs *inputs; /* a player's; not owned */
    bool ai;           /* without a player, it thinks for itself */
    vx_mind mind;
    char state[8];      /* the name of mind.state */
    vx_actor_id target; /* mind.target's */
    vx_creature_traits traits;
} vx_controller;

extern const vx_component_type vx_controller_type;

/* Hands the actor to a player. `inputs` must outlive the actor. */
void vx_controller_possess(vx_level *level, vx_actor *actor, vx_inputs *inputs);
/* Orders each player's due steps. While not `moving` they use up their inputs and stay put,
 * unless they fly. `players` is filled with those that creatures may notice. */
void vx_controllers_drive(vx_level *level, vx_stepper *stepper, bool moving,
                          vx_actor_list *players);
