#include "world/ai/path/follower.h"

#define PASSING 0.25f  /* m from a waypoint at which it goes on to the next */
#define STOPPING 0.04f /* the same before a jump, and at the end */
#define SAME_LEVEL 0.3f
#define LOOK_AHEAD 0.7f /* m along a leg; heading for its end would not undo a push */
#define HEADWAY 0.05f   /* m */
#define ASTRAY 2.0f     /* m further from the waypoint than it has been */

enum { PATIENCE_STEPS = 80 };

static vx_follower heading_for(uint32_t waypoint) {
    return (vx_follower){waypoint, .nearest = INFINITY};
}

vx_follower vx_follower_start(const vx_path *path, const vx_motion *motion) {
    /* A body that is under way should not turn back to where the search began. */
    return heading_for(path->count > 1 && path->waypoints[1].kind == VX_MOVE_STRAIGHT &&
                       path->waypoints[1].up == motion->up);
}

static bool has_reached(const vx_path *path, uint32_t number, const vx_physique *physique,
                        const vx_motion *motion, vx_vec3 at) {
    const vx_waypoint *waypoint = &path->waypoints[number];
    const bool stops = number + 1 == path->count || waypoint[1].kind == VX_MOVE_JUMP;
    const float speed = vx_v3_length(motion->velocity);
    const vx_vec3 left = vx_v3_sub(waypoint->end, at);
    const vx_vec3 across = vx_move_steerable(physique, motion, left);
    return motion->up == waypoint->up && (motion->grounded || physique->floats) &&
           vx_v3_length(vx_v3_sub(left, across)) < SAME_LEVEL &&
           (stops ? vx_v3_length(across) < STOPPING && speed < 1
                  : vx_v3_length(across) < PASSING + speed * VX_STEP_SECONDS / 2);
}

/* From `at` to a point a little further along the leg. */
static vx_vec3 along_leg(const vx_waypoint *waypoint, const vx_physique *physique,
                         const vx_motion *motion, vx_vec3 at) {
    const vx_vec3 left = vx_v3_sub(waypoint->end, at);
    const vx_vec3 way =
        vx_v3_unit(vx_move_steerable(physique, motion, vx_v3_sub(waypoint->end, waypoint[-1].end)));
    return vx_v3_sub(left, vx_v3_scale(way, VX_MAX(vx_v3_dot(left, way) - LOOK_AHEAD, 0)));
}

static bool is_lost(vx_follower *follower, const vx_waypoint *waypoint, const vx_motion *motion,
                    vx_vec3 at) {
    const float distance = vx_v3_length(vx_v3_sub(waypoint->end, at));
    follower->stalled++;
    if (distance < follower->nearest - HEADWAY) {
        follower->nearest = distance;
        follower->stalled = 0;
    }
    return follower->stalled > PATIENCE_STEPS ||
           (waypoint->kind == VX_MOVE_STRAIGHT &&
            (motion->up != waypoint->up || distance > follower->nearest + ASTRAY));
}

bool vx_follow(vx_follower *follower, const vx_path *path, const vx_physique *physique,
               const vx_motion *motion, float speed, vx_intent *intent) {
    const vx_vec3 at = vx_pos_delta(path->start, motion->position);
    while (follower->next < path->count && has_reached(path, follower->next, physique, motion, at))
        *follower = heading_for(follower->next + 1);
    if (follower->next >= path->count)
        return false;
    const vx_waypoint *waypoint = &path->waypoints[follower->next];
    if (is_lost(follower, waypoint, motion, at))
        return false;
    const bool is_straight = waypoint->kind == VX_MOVE_STRAIGHT;
    const bool has_turned = !is_straight && motion->up != waypoint[-1].up;
    const vx_vec3 offset = is_straight && follower->next
                               ? along_leg(waypoint, physique, motion, at)
                               : vx_v3_sub(has_turned ? waypoint->end : waypoint->aim, at);
    /* As in the search, it lets itself fall after a turn. */
    *intent = has_turned && !motion->grounded ? (vx_intent){0}
                                              : vx_move_toward(physique, motion, speed, offset);
    intent->jump = waypoint->kind == VX_MOVE_JUMP && !follower->jumped;
    follower->jumped = true;
    return true;
}
