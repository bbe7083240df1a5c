#include "server/game/free_spot.h"

#define GAP 0.4f        /* m between two bodies a pace apart */
#define BODY_REACH 10.f /* m from the feet of the largest body to its furthest corner */

enum { MAX_PACES = 6 };

static bool is_taken(const vx_level *level, const vx_actor_list *near, const vx_physique *physique,
                     vx_actor_id self, const vx_motion *motion) {
    const vx_pos centre = vx_motion_centre(physique, motion);
    const vx_vec3 half = vx_motion_half_size(physique, motion);
    for (size_t i = 0; i < near->count; i++) {
        const vx_actor *other = near->items[i];
        const vx_body *body = vx_body_of(level, other);
        if (!body || body->weight == 0 || other->id == self)
            continue;
        vx_vec3 apart = vx_pos_delta(centre, vx_motion_centre(&body->physique, &other->motion));
        vx_vec3 touch = vx_v3_add(half, vx_motion_half_size(&body->physique, &other->motion));
        if (fabsf(apart.x) < touch.x && fabsf(apart.y) < touch.y && fabsf(apart.z) < touch.z)
            return true;
    }
    return false;
}

/* Tries the places that are `paces` away, counting along both axes of the ground. */
static bool try_ring(vx_level *level, const vx_actor_list *near, const vx_physique *physique,
                     vx_actor_id self, int paces, vx_motion *motion) {
    const int upright = motion->up / 2;
    const float pace = physique->width + GAP;
    for (int across = -paces; across <= paces; across++) {
        const int rest = paces - abs(across);
        for (int along = -rest; along <= rest; along += VX_MAX(2 * rest, 1)) {
            vx_vec3 way = vx_v3(0, 0, 0);
            way.v[(upright + 2) % 3] = (float)across * pace;
            way.v[(upright + 1) % 3] = (float)along * pace;
            vx_motion level_with = *motion, reached = *motion;
            level_with.position = vx_pos_move(motion->position, way);
            if (!is_taken(level, near, physique, self, &level_with) &&
                vx_physics_probe(level->world, NULL, physique, way, &reached) &&
                !is_taken(level, near, physique, self, &reached)) {
                *motion = reached;
                return true;
            }
        }
    }
    return false;
}

void vx_find_free_spot(vx_level *level, const vx_body *body, vx_actor_id self, vx_motion *motion) {
    const vx_physique *physique = &body->physique;
    vx_actor_list near = {0};
    vx_level_search(level, motion->position,
                    MAX_PACES * (physique->width + GAP) + physique->height + BODY_REACH, &near);
    bool settled = body->weight == 0 || !is_taken(level, &near, physique, self, motion);
    for (int paces = 1; !settled && paces <= MAX_PACES; paces++)
        settled = try_ring(level, &near, physique, self, paces, motion);
    vx_array_free(&near);
}
