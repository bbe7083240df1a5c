/* A projectile is a point that falls along the field until it meets a block or an actor. */
#pragma once

#include "world/components/body.h"

typedef struct vx_projectile {
    float damage, knock_back, seconds, radius, field_strength;
    vx_actor_id owner;
    bool of_player; /* its owner is a player, or was until they left */
} vx_projectile;

extern const vx_component_type vx_projectile_type;

/* For the engine, before physics: a projectile's body, if it has one, takes no steps. */
void vx_projectiles_claim_bodies(vx_level *level);
