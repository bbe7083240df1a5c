#include "view/render/particles.h"

#include "core/text.h"
#include "world/blocks/ray.h"
#include "world/physics/physics.h"

#define MAX_STEP_SECONDS 0.1f
#define SHRINK_SECONDS 0.25f /* at the end of a particle's life */
#define MAX_TRAVEL 1000.0f   /* m */
#define NEAREST 0.4f         /* m; one that is nearer would fill the picture */

void vx_particles_free(vx_particles *self) {
    for (size_t i = 0; i < VX_MAX_BURSTS; i++)
        vx_array_free(&self->bursts[i].particles);
}

static vx_vec3 within_ball(vx_random *random, float radius) {
    vx_vec3 point;
    do
        for (int axis = 0; axis < 3; axis++)
            point.v[axis] = vx_random_between(random, -1, 1);
    while (vx_v3_length(point) > 1);
    return vx_v3_scale(point, radius);
}

void vx_particles_add(vx_particles *self, vx_world *world, const vx_client_particles *def) {
    vx_pos origin;
    if (!vx_pos_of_metres(def->position, &origin))
        return;
    vx_burst *burst = &self->bursts[self->total++ % VX_MAX_BURSTS];
    burst->origin = origin;
    burst->colour = def->colour;
    burst->size = def->size;
    vx_text_copy(burst->texture.text, sizeof burst->texture.text, def->texture);
    if (!def->falls || !vx_physics_field_at(world, NULL, origin, &burst->pull))
        burst->pull = vx_v3(0, 0, 0);
    const vx_vec3 drift = vx_v3(def->velocity[0], def->velocity[1], def->velocity[2]);
    burst->particles.count = 0;
    for (uint32_t i = 0; i < def->count; i++) {
        vx_particle added = {.offset = within_ball(&self->random, def->spread)};
        added.velocity = vx_v3_add(drift, within_ball(&self->random, def->speed));
        added.seconds_left = def->seconds * vx_random_between(&self->random, 0.7f, 1);
        vx_array_push(&burst->particles, added);
    }
}

/* False once it is gone. One that falls comes to rest on the first block in its way. */
static bool move(vx_particle *particle, const vx_burst *burst, const vx_world *world,
                 float seconds) {
    particle->seconds_left -= seconds;
    seconds = fminf(seconds, MAX_STEP_SECONDS);
    particle->velocity = vx_v3_add(particle->velocity, vx_v3_scale(burst->pull, seconds));
    const vx_vec3 step = vx_v3_scale(particle->velocity, seconds);
    if (!(particle->seconds_left > 0 && vx_v3_length(particle->offset) < MAX_TRAVEL))
        return false;
    vx_ray_hit hit;
    if (vx_v3_length(burst->pull) > 0 &&
        vx_world_ray(world, vx_pos_move(burst->origin, particle->offset), step, VX_BLOCK_SOLID,
                     &hit) == VX_RAY_HIT &&
        hit.distance > 0)
        particle->velocity = vx_v3(0, 0, 0);
    else
        particle->offset = vx_v3_add(particle->offset, step);
    return true;
}

void vx_particles_update(vx_particles *self, const vx_world *world, uint64_t now_ms) {
    const float seconds = self->now_ms ? (float)(now_ms - self->now_ms) / 1000 : 0;
    self->now_ms = now_ms;
    for (vx_burst *burst = self->bursts; burst < self->bursts + VX_MAX_BURSTS; burst++)
        for (size_t i = burst->particles.count; i-- > 0;)
            if (!move(&burst->particles.items[i], burst, world, seconds))
                vx_array_swap_remove(&burst->particles, i);
}

void vx_particles_draw(const vx_particles *self, const vx_drawing *drawing) {
    const vx_vantage *vantage = &drawing->vantage;
    const vx_vec3 right = vx_v3_unit(vx_v3_cross(vantage->forward, vantage->up));
    const vx_vec3 up = vx_v3_cross(right, vantage->forward);
    for (const vx_burst *burst = self->bursts; burst < self->bursts + VX_MAX_BURSTS; burst++) {
        if (!burst->particles.count)
            continue;
        const vx_vec3 origin = vx_pos_delta(vantage->eye, burst->origin);
        vx_plate plate = {.texture = vx_artwork_texture(drawing->artwork, burst->texture.text),
                          .light = 1,
                          .tint = burst->colour,
                          .glows = true};
        VX_EACH (particle, &burst->particles) {
            const float half = burst->size / 2 * fminf(particle->seconds_left / SHRINK_SECONDS, 1);
            plate.centre = vx_v3_add(origin, particle->offset);
            plate.right = vx_v3_scale(right, half);
            plate.up = vx_v3_scale(up, half);
            if (vx_v3_length(plate.centre) > NEAREST + half)
                vx_drawing_plate(drawing, &plate);
        }
    }
}
