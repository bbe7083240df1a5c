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

void vx_bodies_prepare(vx_level *level) {
    while (level->prefetch_lists.count < level->stores[VX_BODY].entries.count)
        vx_array_push(&level->prefetch_lists, (vx_prefetch_list){0});
}

void vx_body_prefetch(const vx_level *level, const vx_actor *actor) {
    const vx_component_store *store = &level->stores[VX_BODY];
    const uint32_t place = vx_component_place(store, actor);
    if (!place || place > level->prefetch_lists.count)
        return;
    vx_prefetch_range(vx_component_data(store, place - 1), sizeof(vx_body));
    vx_prefetch_list_fetch(vx_body_prefetch_list(level, place - 1));
}

void vx_bodies_step(vx_level *level) {
    enum { NEAR = 3, FAR = 8 }; /* bodies ahead */
    const vx_component_store *store = &level->stores[VX_BODY];
    const vx_component_entry *entries = store->entries.items;
    const size_t count = store->entries.count;
    for (size_t i = 0; i < count; i++) {
        if (i + FAR < count) {
            vx_actor_prefetch(entries[i + FAR].owner);
            vx_prefetch_range(vx_body_prefetch_list(level, i + FAR), sizeof(vx_prefetch_list));
        }
        const vx_body *next = i + NEAR < count ? vx_component_data(store, i + NEAR) : NULL;
        if (next && !next->driven && !next->resting)
            vx_prefetch_list_fetch(vx_body_prefetch_list(level, i + NEAR));
        vx_body *body = vx_component_data(store, i);
        if (body->driven || body->resting || !vx_component_active(&entries[i]))
            continue;
        vx_motion *motion = &entries[i].owner->motion;
        vx_level_work_for(level, entries[i].owner);
        body->waiting = !vx_physics_step(level->world, &body->physique, body->intent, motion);
        vx_prefetch_list_update(vx_body_prefetch_list(level, i), level->world, &body->physique,
                                motion, level->tick);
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
