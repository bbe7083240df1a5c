/* Moves that are not steps: being shoved, and trying a way out in advance. */
#include "world/blocks/ray.h"
#include "world/field/field.h"
#include "world/physics/leeway.h"

#define STRIDE 1.25f /* m between checks for ground */
#define HEADWAY 0.7f /* the share of a stride that must be left after sliding along walls */

enum { SAFE_DROP = 4 }; /* m */

bool vx_physics_field_at(vx_world *world, const vx_surroundings *near, vx_pos pos,
                         vx_vec3 *acceleration) {
    if (!near || !vx_surroundings_have_field(near, vx_i4_of(vx_pos_block(pos))))
        return vx_field_at(world, pos, acceleration);
    *acceleration = vx_f4_to_v3(vx_field_patch_sample(&near->field, vx_i4_of(pos.offset)));
    return true;
}

void vx_physics_shove(const vx_world *world, const vx_surroundings *near,
                      const vx_physique *physique, vx_vec3 metres, vx_motion *motion) {
    const vx_i4 delta = vx_units_of_lanes(vx_f4_of(metres));
    const vx_i4 offset = vx_i4_of(motion->position.offset) + delta;
    if (near && vx_leeway_holds(near, physique, motion) && vx_leeway_has(&near->leeway, offset)) {
        motion->position.offset = vx_i4_to_i3(offset);
        return;
    }
    vx_hull hull;
    vx_hull_init(&hull, world, physique, motion);
    vx_space_use(&hull.space, near);
    vx_hull_slide(&hull, delta);
    if (!hull.space.incomplete)
        vx_hull_store(&hull, motion);
}

static bool makes_headway(vx_hull *hull, vx_vec3 stride) {
    const vx_i4 start = hull->box.min;
    if (!vx_hull_slide(hull, vx_units_of_lanes(vx_f4_of(stride))))
        return true;
    vx_vec3 moved = vx_f4_to_v3(vx_i4_to_f4(hull->box.min - start));
    return vx_v3_dot(moved, stride) >= HEADWAY * VX_UNITS_PER_BLOCK * vx_v3_dot(stride, stride);
}

/* How high a wall the body gets over: a step, or more where it can climb. */
static int32_t lift(vx_world *world, const vx_physique *physique, const vx_hull *hull,
                    vx_vec3 stride) {
    vx_vec3 field;
    bool climbs =
        physique->step_height > 0 &&
        vx_physics_field_at(world, hull->space.near, vx_hull_point(hull, 0), &field) &&
        vx_v3_dot(field, vx_v3_unit(stride)) > fabsf(field.v[hull->axis]) * VX_CLIMB_SLANT;
    return (int32_t)((climbs ? (float)SAFE_DROP : physique->step_height) * VX_UNITS_PER_BLOCK);
}

static bool finds_ground(vx_world *world, vx_hull *hull, int32_t lifted) {
    if (!lifted && vx_hull_stands(hull))
        return true;
    int32_t drop = -hull->sign * (abs(lifted) + SAFE_DROP * VX_UNITS_PER_BLOCK);
    vx_pos centre = vx_hull_point(hull, 0);
    /* In two parts, as the first mostly meets the ground and needs only the surroundings. */
    const int32_t first = -hull->sign * (abs(lifted) + VX_UNITS_PER_BLOCK * 17 / 16);
    if (vx_hull_sweep(hull, hull->axis, first) != first ||
        vx_hull_sweep(hull, hull->axis, drop - first) != drop - first)
        return true;
    /* Over the shoulder of a planetoid, a fall leads inward. */
    vx_vec3 field;
    return vx_physics_field_at(world, hull->space.near, centre, &field) &&
           vx_world_ray(world, centre, vx_v3_scale(vx_v3_unit(field), SAFE_DROP + 1),
                        VX_BLOCK_SOLID, NULL) == VX_RAY_HIT;
}

static bool walks(vx_world *world, const vx_physique *physique, vx_hull *hull, vx_vec3 stride) {
    vx_box start = hull->box;
    if (makes_headway(hull, stride))
        return finds_ground(world, hull, 0);
    hull->box = start;
    int32_t height = lift(world, physique, hull, stride);
    int32_t lifted = vx_hull_sweep(hull, hull->axis, hull->sign * height);
    return makes_headway(hull, stride) && finds_ground(world, hull, lifted);
}

bool vx_physics_probe(vx_world *world, const vx_surroundings *near, const vx_physique *physique,
                      vx_vec3 metres, vx_motion *motion) {
    vx_hull hull;
    vx_hull_init(&hull, world, physique, motion);
    vx_space_use(&hull.space, near);
    int strides = 1 + (int)(vx_v3_length(metres) / STRIDE);
    vx_vec3 stride = vx_v3_scale(metres, 1 / (float)strides);
    for (int i = 0; i < strides; i++)
        if (!(physique->floats ? makes_headway(&hull, stride)
                               : walks(world, physique, &hull, stride)))
            return false;
    if (hull.space.incomplete)
        return false;
    vx_hull_store(&hull, motion);
    return true;
}
