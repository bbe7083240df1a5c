#include "world/ai/attack.h"

#include "world/animation/animator.h"
#include "world/blocks/ray.h"
#include "world/components/controller.h"

bool vx_attack_reaches(const vx_level *level, const vx_actor *creature,
                       const vx_creature_traits *traits, const vx_actor *target) {
    if (vx_v3_length(vx_pos_delta(creature->motion.position, target->motion.position)) >
        traits->attack_range)
        return false;
    const vx_controller *controller = vx_component_get(level, target, VX_CONTROLLER);
    if (controller && controller->inputs &&
        (controller->inputs->held || controller->inputs->flying))
        return false;
    const vx_pos from = vx_actor_centre(level, creature);
    return vx_world_ray(level->world, from, vx_pos_delta(from, vx_actor_centre(level, target)),
                        VX_BLOCK_SOLID, NULL) == VX_RAY_CLEAR;
}

void vx_attack(vx_level *level, vx_actor *creature, const vx_creature_traits *traits,
               vx_actor *target, vx_blows *blows) {
    (void)vx_animator_trigger(level, creature, "attack"); /* if its model has one */
    const vx_vec3 away = vx_pos_delta(creature->motion.position, target->motion.position);
    vx_array_push(blows, (vx_blow){target, creature, "attack", traits->attack_damage,
                                   vx_knock_back_along(target, away, traits->attack_knock_back)});
}
