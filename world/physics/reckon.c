#include "world/physics/reckon.h"

#include "world/field/field.h"
#include "world/physics/hull.h"

static vx_stride stride(vx_world *world, vx_hull *hull, vx_i4 delta, int32_t lift, int32_t drop) {
    const vx_box start = hull->box;
    if (vx_hull_slide(hull, delta)) {
        hull->box = start;
        drop += abs(vx_hull_sweep(hull, hull->axis, hull->sign * lift));
        if (vx_hull_slide(hull, delta))
            return VX_STRIDE_WALL;
    }
    if (abs(vx_hull_sweep(hull, hull->axis, -hull->sign * (drop + 1))) > drop)
        return VX_STRIDE_NO_FLOOR;
    vx_vec3 field;
    if (!vx_field_at(world, vx_hull_point(hull, 0), &field))
        return VX_STRIDE_WALL;
    const float toward_feet = field.v[hull->axis] * (float)-hull->sign;
    return toward_feet < VX_MIN_PULL || vx_field_favours_another_side(vx_f4_of(field), toward_feet)
               ? VX_STRIDE_TURNS
               : VX_STRIDE_MADE;
}

vx_stride vx_physics_stride(vx_world *world, const vx_physique *physique, vx_vec3 metres,
                            float lift, vx_motion *motion) {
    vx_hull hull;
    vx_hull_init(&hull, world, physique, motion);
    const vx_stride result =
        stride(world, &hull, vx_units_of_lanes(vx_f4_of(metres)) & ~vx_i4_axis(hull.axis),
               (int32_t)(lift * VX_UNITS_PER_BLOCK),
               (int32_t)(physique->step_height * VX_UNITS_PER_BLOCK));
    if (hull.space.incomplete)
        return VX_STRIDE_WALL;
    if (result == VX_STRIDE_MADE)
        vx_hull_store(&hull, motion);
    return result;
}

static float squared_gap(const vx_box *box, const vx_box *wanted) {
    const vx_f4 gap = vx_i4_to_f4(box->min - wanted->min);
    return vx_f4_dot(gap, gap);
}

bool vx_physics_carry(const vx_world *world, const vx_physique *physique, vx_pos feet, vx_side up,
                      vx_motion *motion) {
    vx_hull hull;
    vx_hull_init(&hull, world, physique, motion);
    if (up != motion->up && vx_space_clear(&hull.space, hull.box))
        vx_hull_turn(&hull, up);
    const vx_i4 delta =
        vx_units_of_lanes(vx_f4_of(vx_pos_delta(vx_hull_point(&hull, -hull.height / 2), feet)));
    const vx_box start = hull.box, wanted = vx_box_moved(start, delta);
    if (vx_hull_slide(&hull, delta)) {
        /* Up and then across gets onto a ledge. */
        const vx_box across_first = hull.box;
        hull.box = start;
        vx_hull_sweep(&hull, hull.axis, delta[hull.axis]);
        vx_hull_slide(&hull, wanted.min - hull.box.min);
        if (squared_gap(&across_first, &wanted) < squared_gap(&hull.box, &wanted))
            hull.box = across_first;
    }
    if (hull.space.incomplete)
        return false;
    vx_hull_store(&hull, motion);
    return true;
}
