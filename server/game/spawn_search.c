#include "server/game/spawn_search.h"

#include "server/game/areas.h"
#include "server/game/pit.h"
#include "world/field/emitters.h"

#define PIT_DEPTH 1.5f /* m; more than a player can jump */
#define MIN_PULL 1.0f  /* m/s² that show the way to the ground */

enum {
    RIM_SPACING = 4, /* m between the places tried beside a pit, in each of four directions */
    RIM_PLACES = 32,
    STRIDE = VX_SPAWN_RANGE - 2, /* m; so that one look overlaps the next */
    SHORT_STRIDE = 4,
    MAX_STRIDES = 40,
    MAX_SPOTS_TRIED = 64,
    BESIDE = 2, /* m from a player's own place that count as the same room */
};

static void enter(vx_spawn_search *search, const vx_spawn_context *context, vx_spawn_stage stage) {
    search->stage = stage;
    search->attempts = 0;
    search->from = stage == VX_SPAWN_OTHER_SPOT
                       ? vx_generator_spawn(context->generator, search->spot)
                       : search->origin;
}

void vx_spawn_search_begin(vx_spawn_search *search, const vx_spawn_context *context) {
    const bool chosen = context->settings->spawn_chosen;
    search->origin = context->settings->spawn;
    search->spot = chosen ? 0 : (context->player_number - 1) % context->spots;
    enter(search, context,
          search->spot ? VX_SPAWN_OTHER_SPOT
          : chosen     ? VX_SPAWN_UNDER
                       : VX_SPAWN_LEVEL_GROUND);
}

void vx_spawn_search_begin_at(vx_spawn_search *search, vx_pos own_place) {
    *search = (vx_spawn_search){own_place, own_place, .stage = VX_SPAWN_OWN};
}

void vx_spawn_search_redirect(vx_spawn_search *search, vx_pos from) {
    search->stage = VX_SPAWN_SENT;
    search->from = from;
}

/* The generator's spawn is on the +y side of its ground. */
static vx_pos rim_place(vx_pos spawn, uint32_t number) {
    vx_vec3 offset = vx_v3(0, 0, 0);
    const uint32_t metres = (number / 4 + 1) * RIM_SPACING;
    offset.v[number % 2 * 2] = number & 2 ? -(float)metres : (float)metres;
    return vx_pos_move(spawn, offset);
}

/* Along the field, or against it from inside the ground. Out of every field's reach, the ground is
 * taken to lie toward the nearest one. */
static vx_vec3 stride_to_ground(vx_world *world, const vx_physique *physique, vx_pos from) {
    vx_vec3 down = vx_v3(0, 0, 0);
    float length = STRIDE, gap;
    vx_field_at(world, from, &down);
    if (vx_v3_length(down) < MIN_PULL) {
        if (vx_fields_nearest(world->fields, vx_pos_block(from), &down, &gap))
            length = VX_MIN(length, gap + SHORT_STRIDE);
        else
            down = vx_v3(0, -1, 0);
    }
    const bool buried =
        !vx_motion_fits(world, physique, &(vx_motion){.position = from, .up = VX_SIDE_POS_Y});
    return vx_v3_scale(vx_v3_unit(down), buried ? -length : length);
}

/* Whether the player could not get away from there. */
static bool is_trap(const vx_spawn_search *search, const vx_spawn_context *context, vx_pos feet) {
    if (search->stage == VX_SPAWN_LEVEL_GROUND)
        return -vx_pos_delta(search->from, feet).y >
               vx_generator_spawn_height(context->generator) + PIT_DEPTH;
    const vx_ivec3 at = vx_pos_block(feet);
    const vx_ivec3 room = vx_i3(VX_CLAIM_CLEARANCE, VX_CLAIM_CLEARANCE, VX_CLAIM_CLEARANCE);
    return search->stage == VX_SPAWN_OTHER_SPOT &&
           vx_areas_overlap_claim(context->areas,
                                  (vx_block_box){vx_i3_sub(at, room), vx_i3_add(at, room)},
                                  context->player_number);
}

/* False if no place is left to try. */
static bool move_on(vx_spawn_search *search, const vx_spawn_context *context,
                    const vx_physique *physique) {
    const uint32_t attempt = search->attempts++;
    switch (search->stage) {
    case VX_SPAWN_LEVEL_GROUND:
        search->from = rim_place(search->origin, attempt);
        if (attempt == RIM_PLACES)
            enter(search, context, VX_SPAWN_UNDER);
        return true;
    case VX_SPAWN_UNDER:
        search->from =
            vx_pos_move(search->from, stride_to_ground(context->world, physique, search->from));
        if (attempt >= MAX_STRIDES || !vx_pos_valid(search->from))
            enter(search, context, VX_SPAWN_FLOATING);
        return true;
    case VX_SPAWN_FLOATING:
        search->spot = 1;
        enter(search, context, VX_SPAWN_OTHER_SPOT);
        return true;
    default:
        search->stage = VX_SPAWN_OTHER_SPOT;
        search->from = vx_generator_spawn(context->generator, ++search->spot);
        return search->attempts < MAX_SPOTS_TRIED;
    }
}

/* VX_ERR_NOT_LOADED asks for another look, from the rim of the pit if the footing is in one. */
static vx_err avoid_pit(vx_spawn_search *search, const vx_world *world, const vx_motion *footing) {
    const vx_ivec3 feet = vx_pit_feet(footing), up = vx_side_normal(footing->up);
    const int axis = footing->up / 2;
    /* A spawn that lies on the floor of a walled place is meant to be in it. */
    const int32_t fall = (vx_pos_block(search->origin).v[axis] - feet.v[axis]) * up.v[axis];
    if ((float)fall < PIT_DEPTH || search->attempts >= MAX_STRIDES)
        return VX_OK;
    if (!vx_i3_equal(search->from.chunk, footing->position.chunk)) {
        search->attempts++;
        search->from = footing->position;
        return vx_fail(VX_ERR_NOT_LOADED, "the ground around the spawn is not loaded");
    }
    vx_pos rim;
    const vx_err err = vx_pit_find_rim(world, footing, fall + 1, &rim);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    search->attempts++;
    search->from = rim;
    return vx_fail(VX_ERR_NOT_LOADED, "the rim of the pit is not loaded");
}

/* Beside the place comes before above it, or a bed in a low room would lead to the roof. */
static vx_err find_own_place(vx_world *world, const vx_physique *physique, vx_pos place,
                             vx_motion *motion) {
    enum { SIDE = 2 * BESIDE + 1 };
    vx_err err = vx_physics_find_footing(world, physique, place, BESIDE, motion);
    for (int squared = 0; squared <= BESIDE * BESIDE && err == VX_ERR_NOT_FOUND; squared++)
        for (int i = 0; i < SIDE * SIDE * SIDE && err == VX_ERR_NOT_FOUND; i++) {
            const vx_ivec3 offset =
                vx_i3(i % SIDE - BESIDE, i / SIDE % SIDE - BESIDE, i / (SIDE * SIDE) - BESIDE);
            const vx_ivec3 block = vx_i3_add(vx_pos_block(place), offset);
            if (vx_i3_length_squared(offset) == squared && vx_block_in_world(block))
                err = vx_physics_find_footing(world, physique, vx_pos_of_block_centre(block), 1,
                                              motion);
        }
    return err == VX_ERR_NOT_FOUND
               ? vx_physics_find_footing(world, physique, place, VX_SPAWN_RANGE, motion)
               : err;
}

vx_err vx_spawn_search_step(vx_spawn_search *search, const vx_spawn_context *context,
                            const vx_physique *physique, vx_motion *motion) {
    if (search->stage == VX_SPAWN_OWN)
        return find_own_place(context->world, physique, search->from, motion);
    vx_physique body = *physique;
    body.floats |= search->stage == VX_SPAWN_FLOATING;
    const vx_err err =
        vx_physics_find_footing(context->world, &body, search->from, VX_SPAWN_RANGE, motion);
    if (err == VX_ERR_NOT_LOADED)
        return err;
    if (err || is_trap(search, context, motion->position))
        return move_on(search, context, physique)
                   ? vx_fail(VX_ERR_NOT_LOADED, "the next place to try is not loaded")
                   : vx_fail(VX_ERR_NOT_FOUND, "there is no safe place to stand near the spawn");
    if (search->stage == VX_SPAWN_UNDER)
        VX_TRY(avoid_pit(search, context->world, motion));
    if (search->stage != VX_SPAWN_OTHER_SPOT && search->stage != VX_SPAWN_SENT &&
        vx_pos_equal(search->origin, context->settings->spawn))
        context->settings->landing =
            vx_i3_sub(vx_pos_block(motion->position), vx_pos_block(search->origin));
    return VX_OK;
}
