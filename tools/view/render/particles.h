/* Particles. The server only says where a burst begins. */
#pragma once

#include "client/ui.h"
#include "core/random.h"
#include "view/render/drawing.h"
#include "world/blocks/world.h"

enum { VX_MAX_BURSTS = 64 }; /* a further one takes the place of the oldest */

typedef struct vx_particle {
    vx_vec3 offset, velocity; /* the former from the burst's origin */
    float seconds_left;
} vx_particle;

typedef struct vx_burst {
    VX_ARRAY(vx_particle) particles;
    vx_pos origin;
    vx_vec3 pull;
    vx_id texture;
    uint32_t colour;
    float size;
} vx_burst;

/* All zeroes is none. */
typedef struct vx_particles {
    vx_burst bursts[VX_MAX_BURSTS];
    size_t total;
    vx_random random;
    uint64_t now_ms;
} vx_particles;

void vx_particles_free(vx_particles *self);
void vx_particles_add(vx_particles *self, vx_world *world, const vx_client_particles *def);
void vx_particles_update(vx_particles *self, const vx_world *world, uint64_t now_ms);
void vx_particles_draw(const vx_particles *self, const vx_drawing *drawing);
