#include "world/blocks/reach.h"

#include "core/number.h"
#include "world/blocks/ray.h"

/* Sight lines end this far inside the cube, so that they cannot slide along a neighbour. */
#define INSET (1.0f / 64)

/* Where sight lines cross a face, along each of its two axes. */
static const float face_samples[] = {0.5f, INSET, 1 - INSET, 0.25f, 0.75f};

typedef struct view {
    const vx_world *world;
    vx_pos eye;
    vx_ivec3 at;
    vx_vec3 corner; /* from the eye to the block's lowest corner */
    bool met_unloaded;
} view;

/* From the eye to the nearest point that is at least `inset` inside the cube. */
static vx_vec3 nearest_point(vx_vec3 corner, float inset) {
    vx_vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.v[axis] = VX_CLAMP(0, corner.v[axis] + inset, corner.v[axis] + 1 - inset);
    return point;
}

static bool sees_point(view *sight, vx_vec3 point) {
    vx_ray_hit hit;
    vx_ray_outcome outcome = vx_world_ray(sight->world, sight->eye, point, VX_BLOCK_SOLID, &hit);
    sight->met_unloaded |= outcome == VX_RAY_UNLOADED;
    return outcome == VX_RAY_CLEAR || (outcome == VX_RAY_HIT && vx_i3_equal(hit.at, sight->at));
}

/* Looks at whichever face across `axis` is turned to the eye, if either is. */
static bool sees_face(view *sight, int axis) {
    const float low = sight->corner.v[axis];
    if (low < 0 && low > -1)
        return false;
    vx_vec3 within;
    within.v[axis] = low >= 0 ? INSET : 1 - INSET;
    for (size_t u = 0; u < VX_COUNT(face_samples); u++)
        for (size_t v = 0; v < VX_COUNT(face_samples); v++) {
            within.v[(axis + 1) % 3] = face_samples[u];
            within.v[(axis + 2) % 3] = face_samples[v];
            if (sees_point(sight, vx_v3_add(sight->corner, within)))
                return true;
        }
    return false;
}

vx_err vx_check_reach(const vx_world *world, vx_pos eye, vx_ivec3 at, float reach) {
    if (!vx_block_in_world(at))
        return vx_fail(VX_ERR_REFUSED, "block %d %d %d is outside the world", at.x, at.y, at.z);
    view sight = {world, eye, at, vx_pos_delta(eye, vx_pos_of_block(at)), false};
    const float distance = vx_v3_length(nearest_point(sight.corner, 0));
    if (!(distance <= reach))
        return vx_fail(VX_ERR_REFUSED,
                       "block %d %d %d is out of reach: %.2f m away, and the limit "
                       "is %s m",
                       at.x, at.y, at.z, distance, VX_NUMBER(reach));
    if (sees_point(&sight, nearest_point(sight.corner, INSET)) || sees_face(&sight, 0) ||
        sees_face(&sight, 1) || sees_face(&sight, 2))
        return VX_OK;
    if (sight.met_unloaded)
        return vx_fail(VX_ERR_NOT_LOADED, "the way to block %d %d %d is not loaded", at.x, at.y,
                       at.z);
    return vx_fail(VX_ERR_REFUSED, "block %d %d %d is out of sight", at.x, at.y, at.z);
}
