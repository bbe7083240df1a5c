/* What the index knows of an actor in the store. */
#pragma once

#include "world/level/actor.h"

/* A persistent actor, loaded or not, as it was last written. */
typedef struct vx_stored_actor {
    vx_actor_id id;
    const char *class_name;
    vx_pos position;
} vx_stored_actor;
