/* Health. An actor at zero is removed at the end of the frame; a player is left for the host to
 * respawn. */
#pragma once

#include "world/level/builtin.h"
#include "world/level/component.h"

typedef struct vx_health {
    float health, max_health;
    vx_id hurt_sound, death_sound;
    vx_actor_id last_attacker;
} vx_health;

extern const vx_component_type vx_health_type;

static inline vx_health *vx_health_of(const vx_level *level, const vx_actor *actor) {
    return vx_component_get(level, actor, VX_HEALTH);
}

/* Does nothing to an actor whose health is missing or disabled. `attacker` may be NULL. */
void vx_health_hurt(vx_level *level, vx_actor *actor, float damage, const vx_actor *attacker);
/* Removes the dead, but for players. */
void vx_health_reap(vx_level *level);
/* Sounds a player's death and restores them. False, doing nothing, unless they are dead. */
bool vx_health_revive(vx_level *level, vx_actor *actor);
