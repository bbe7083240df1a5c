#include "world/components/body.h"

static void attach_body(const vx_component *component) {
    ((vx_body *)component->data)->physique = vx_player_physique();
}

const vx_component_type vx_body_type = {
    .id = {"base:body"},
    .size = sizeof(vx_body),
    .on_attach = attach_body,
};

void vx_body_step(vx_level *level, vx_actor *actor, vx_body *body) {
    body->waiting = !vx_physics_step(level->world, &body->physique, body->intent, &actor->motion);
}

void vx_bodies_step(vx_level *level) {
    const vx_component_store *store = &level->stores[VX_BODY];
    for (size_t i = 0; i < store->entries.count; i++) {
        vx_body *body = vx_component_data(store, i);
        if (!body->driven && vx_component_active(&store->entries.items[i]))
            vx_body_step(level, store->entries.items[i].owner, body);
    }
}

vx_actor *vx_body_in_the_way(const vx_level *level, vx_ivec3 at, vx_block block,
                             vx_actor_list *scratch) {
    /* No part of the largest body is further than this from its feet. */
    const float search_radius = 12;
    vx_level_search(level, vx_pos_of_block_centre(at), search_radius, scratch);
    VX_EACH (actor, scratch) {
        const vx_body *body = vx_body_of(level, *actor);
        if (body && vx_motion_overlaps_block(level->world->types, &body->physique,
                                             &(*actor)->motion, at, block))
            return *actor;
    }
    return NULL;
}
