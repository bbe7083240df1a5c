/* A creature's blows. */
#pragma once

#include "world/components/damage.h"
#include "world/components/mind.h"

/* Whether the target is in range, with no solid block between, and not held or editing. */
bool vx_attack_reaches(const vx_level *level, const vx_actor *creature,
                       const vx_creature_traits *traits, const vx_actor *target);
/* Starts its animation, and lists the blow. */
void vx_attack(vx_level *level, vx_actor *creature, const vx_creature_traits *traits,
               vx_actor *target, vx_blows *blows);
