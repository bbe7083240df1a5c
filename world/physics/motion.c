/* Questions about a body that stays where it is, and finding it a place to stand. */
#include "core/number.h"
#include "world/field/field.h"
#include "world/physics/hull.h"

#define EYE_SHARE_OF_HEIGHT 0.9f
#define FLYING_SPEED 12.0f /* m/s */

enum { PROBES_PER_METRE = 4 };

vx_physique vx_player_physique(void) {
    return (vx_physique){.width = 0.6f,
                         .height = 1.8f,
                         .walk_speed = 5,
                         .jump_speed = 7.25f,
                         .step_height = 1,
                         .steering = 12,
                         .field_strength = 1};
}

vx_physique vx_physique_flying(const vx_physique *physique) {
    vx_physique flying = *physique;
    flying.floats = true;
    flying.walk_speed = FLYING_SPEED;
    return flying;
}

vx_err vx_physique_check(const vx_physique *physique) {
    const struct {
        const char *name;
        float value, min, max;
    } limits[] = {
        {"width", physique->width, 0.0625f, 8},
        {"height", physique->height, 0.0625f, 8},
        {"walk_speed", physique->walk_speed, 0, VX_MAX_SPEED},
        {"jump_speed", physique->jump_speed, 0, VX_MAX_SPEED},
        {"step_height", physique->step_height, 0, 4},
        {"steering", physique->steering, 0, 1000},
        {"field_strength", physique->field_strength, 0, VX_MAX_FIELD_FACTOR},
    };
    for (size_t i = 0; i < VX_COUNT(limits); i++)
        if (!(limits[i].value >= limits[i].min && limits[i].value <= limits[i].max))
            return vx_fail(VX_ERR_INVALID, "%s is %s; use %s to %s", limits[i].name,
                           VX_NUMBER(limits[i].value), VX_NUMBER(limits[i].min),
                           VX_NUMBER(limits[i].max));
    return VX_OK;
}

static vx_pos above_feet(const vx_motion *motion, int32_t units) {
    return vx_pos_move_units(motion->position, vx_i3_scale(vx_side_normal(motion->up), units));
}

vx_pos vx_motion_centre(const vx_physique *physique, const vx_motion *motion) {
    return above_feet(motion, vx_even_units(physique->height) / 2);
}

vx_pos vx_motion_eye(const vx_physique *physique, const vx_motion *motion) {
    return above_feet(motion, vx_even_units(physique->height * EYE_SHARE_OF_HEIGHT));
}

vx_vec3 vx_motion_half_size(const vx_physique *physique, const vx_motion *motion) {
    vx_vec3 size = vx_v3(physique->width, physique->width, physique->width);
    size.v[motion->up / 2] = physique->height;
    return vx_v3_scale(size, 0.5f);
}

bool vx_motion_equal(const vx_motion *a, const vx_motion *b) {
    return vx_pos_equal(a->position, b->position) && a->velocity.x == b->velocity.x &&
           a->velocity.y == b->velocity.y && a->velocity.z == b->velocity.z && a->up == b->up &&
           a->grounded == b->grounded;
}

bool vx_motion_fits(const vx_world *world, const vx_physique *physique, const vx_motion *motion) {
    vx_hull hull;
    vx_hull_init(&hull, world, physique, motion);
    return vx_space_clear(&hull.space, hull.box);
}

bool vx_motion_overlaps_block(const vx_block_types *types, const vx_physique *physique,
                              const vx_motion *motion, vx_ivec3 at, vx_block block) {
    vx_ivec3 relative = vx_i3_sub(at, vx_i3_scale(motion->position.chunk, VX_CHUNK_SIDE));
    if (!(vx_block_flags(types, block) & VX_BLOCK_SOLID) ||
        !vx_coordinates_within(relative, -VX_CHUNK_SIDE, 2 * VX_CHUNK_SIDE))
        return false;
    vx_hull hull;
    vx_hull_init(&hull, NULL, physique, motion);
    return vx_box_overlaps_shape(&hull.box, vx_block_shape(types, block), relative);
}

static bool rise_until_clear(vx_hull *hull, vx_i4 down, int probes) {
    for (int i = 0; i <= probes && !hull->space.incomplete; i++) {
        if (vx_space_clear(&hull->space, hull->box))
            return true;
        hull->box = vx_box_moved(hull->box, -down);
    }
    return false;
}

static bool sink_until_standing(vx_hull *hull, vx_i4 down, int probes) {
    for (int i = 0; i <= probes && !hull->space.incomplete; i++) {
        if (vx_hull_stands(hull))
            return true;
        vx_hull_slide(hull, down);
    }
    return false;
}

vx_err vx_physics_find_footing(vx_world *world, const vx_physique *physique, vx_pos from, int range,
                               vx_motion *motion) {
    vx_ivec3 at = vx_pos_block(from);
    vx_vec3 field;
    if (!vx_field_at(world, from, &field))
        return vx_fail(VX_ERR_NOT_LOADED, "the field at %d %d %d is not loaded", at.x, at.y, at.z);
    bool pulled = vx_v3_length(field) >= VX_MIN_PULL;
    if (!pulled)
        field = vx_v3(0, -1, 0); /* a floater still needs some way out of the ground */
    vx_motion found = {
        .position = from, .up = (uint8_t)vx_side_against(field), .grounded = !physique->floats};
    vx_hull hull;
    vx_hull_init(&hull, world, physique, &found);
    vx_i4 down = vx_units_of_lanes(vx_f4_of(vx_v3_unit(field)) * (1.0f / PROBES_PER_METRE));
    int probes = VX_CLAMP(range, 0, VX_MAX_FOOTING_RANGE) * PROBES_PER_METRE;
    bool placed = rise_until_clear(&hull, down, probes) &&
                  (physique->floats || (pulled && sink_until_standing(&hull, down, probes)));
    if (hull.space.incomplete)
        return vx_fail(VX_ERR_NOT_LOADED, "the blocks around %d %d %d are not loaded", at.x, at.y,
                       at.z);
    if (!placed)
        return vx_fail(VX_ERR_NOT_FOUND, "there is nowhere to stand within %d m of %d %d %d", range,
                       at.x, at.y, at.z);
    vx_hull_store(&hull, &found);
    *motion = found;
    return VX_OK;
}
