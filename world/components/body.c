#include "world/components/body.h"

static void set_defaults(void *data) {
    *(vx_body *)data = (vx_body){.physique = vx_player_physique(), .weight = 70};
}

static vx_err configure(vx_level *level, void *data) {
    (void)level;
    return vx_physique_check(&((const vx_body *)data)->physique);
}

#define MEASURE(name, flags, most, text) \
    VX_PROPERTY(vx_body, physique.name, #name, FLOAT, flags, .max = (most), .help = (text))

static const vx_property properties[] = {
    MEASURE(width, VX_SAVED | VX_REPLICATED, 8, "Width of its box in metres, at least 1/16"),
    MEASURE(height, VX_SAVED | VX_REPLICATED, 8,
            "Height of its box in metres along its up side, at least 1/16"),
    MEASURE(walk_speed, VX_SAVED, VX_MAX_SPEED, "Full speed, in m/s"),
    MEASURE(jump_speed, VX_SAVED, VX_MAX_SPEED, "Speed at the start of a jump, in m/s"),
    MEASURE(step_height, VX_SAVED, 4, "Metres that it climbs without jumping"),
    MEASURE(steering, VX_SAVED, 1000, "How fast it can change course in free fall, in m/s²"),
    VX_PROPERTY(vx_body, physique.floats, "floats", BOOL, VX_SAVED,
                .help = "It ignores fields and flies"),
    VX_PROPERTY(vx_body, weight, "weight", FLOAT, VX_SAVED, .max = 1000000,
                .help = "Kilograms, for pushing. With 0 it neither pushes nor is pushed"),
};

const vx_component_type vx_body_type = {
    .id = {"base:body"},
    .size = sizeof(vx_body),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
};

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

vx_err vx_body_find_room(const vx_level *level, const vx_body *body, vx_pos wanted,
                         vx_motion *motion) {
    const int max_lift = 32; /* m */
    vx_physique hovering = body->physique;
    hovering.floats = true; /* so that it is not also set down */
    vx_err err = vx_physics_find_footing(level->world, &hovering, wanted, 0, motion);
    return err == VX_ERR_NOT_FOUND
               ? vx_physics_find_footing(level->world, &hovering, wanted, max_lift, motion)
               : err;
}
