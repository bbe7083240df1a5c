/* Health. An actor at zero is removed at the end of the frame; a player is left for the host to
 * respawn. */
#pragma once

#include "world/level/builtin.h"
#include "world/level/component.h"

typedef struct vx_health {
    float health, max_health;
    float fall_damage, safe_speed;
    vx_id hurt_sound, death_sound;
    vx_actor_id last_attacker;
} vx_health;

extern const vx_component_type vx_health_type;

static inline vx_health *vx_health_of(const vx_level *level, const vx_actor *actor) {
    return vx_component_get(level, actor, VX_HEALTH);
}

/* False if its health is missing, disabled or used up, and for a hidden actor. */
bool vx_health_can_hurt(const vx_level *level, const vx_actor *actor);
/* The last part of vx_damage_deal(), after the host has had its say. `attacker` may be NULL. */
void vx_health_hurt(vx_level *level, vx_actor *actor, float damage, const vx_actor *attacker);
/* Removes the dead, but for players. */
void vx_health_reap(vx_level *level);
/* Sounds a player's death and restores them. False, doing nothing, unless they are dead. */
bool vx_health_revive(vx_level *level, vx_actor *actor);
