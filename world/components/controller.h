/* A controller decides what an actor's body does. */
#pragma once

#include "world/components/builtin.h"
#include "world/components/inputs.h"

typedef struct vx_controller {
    vx_inputs *inputs; /* a player's; not owned */
} vx_controller;

extern const vx_component_type vx_controller_type;

/* Hands the actor to a player. `inputs` must outlive the actor. */
void vx_controller_possess(vx_level *level, const vx_actor *actor, vx_inputs *inputs);
/* Takes each player's due steps. While not `moving` they use up their inputs and stay put. */
void vx_controllers_drive(vx_level *level, bool moving);
