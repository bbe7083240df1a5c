/* Finding a way: straight on where that is open, and otherwise along the obstacle's side. */
#pragma once

#include "world/components/mind.h"

typedef struct vx_traveller {
    vx_world *world;
    const vx_surroundings *near; /* may be NULL */
    const vx_physique *physique;
    const vx_motion *motion;
    float speed; /* m/s */
} vx_traveller;

/* The direction in which this body sets out toward `offset`: a walker's lies along the ground.
 * Zero if there is none. */
vx_vec3 vx_steer_bearing(const vx_traveller *traveller, vx_vec3 offset);
/* Whether it can safely keep that bearing until it next thinks. */
bool vx_steer_open(const vx_traveller *traveller, vx_vec3 bearing);
/* The bearing to keep until then, so as to get on toward `wish`. Zero if it is shut in. */
vx_vec3 vx_steer(const vx_traveller *traveller, vx_vec3 wish, vx_detour *detour);
