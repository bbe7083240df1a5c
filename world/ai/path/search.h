/* A* over a body's moves, a little in each step, in memory of a fixed size. */
#pragma once

#include "world/ai/path/moves.h"

typedef struct vx_goal {
    vx_pos feet;
    float within;     /* m from there */
    bool needs_sight; /* no solid block may lie between the body's centre and `centre` */
    vx_pos centre;
} vx_goal;

bool vx_goal_is_met(const vx_world *world, const vx_goal *goal, const vx_physique *physique,
                    const vx_motion *motion);

typedef struct vx_waypoint {
    vx_vec3 end, aim; /* m from the start of the path */
    uint8_t up;       /* at the end */
    uint8_t kind;     /* a vx_move_kind */
} vx_waypoint;

enum { VX_PATH_WAYPOINTS = 64 }; /* a longer way is cut short, and searched again from there */

/* The first waypoint is its start. */
typedef struct vx_path {
    vx_pos start;
    uint32_t count;
    vx_waypoint waypoints[VX_PATH_WAYPOINTS];
} vx_path;

typedef enum vx_search_state {
    VX_SEARCH_GOES_ON,
    VX_SEARCH_FOUND,
    VX_SEARCH_FULL,   /* it has seen as many places as it may */
    VX_SEARCH_NO_WAY, /* it has seen all that the body can reach */
} vx_search_state;

typedef struct vx_search vx_search;

/* `places` is a power of two, up to 16,384. */
vx_search *vx_search_create(size_t places) VX_ALLOCATES;
void vx_search_destroy(vx_search *search);

/* A walker must be standing. It sees no more than `places`, nor more than it can hold. */
void vx_search_begin(vx_search *search, const vx_mover *mover, const vx_motion *from,
                     const vx_goal *goal, size_t places);
/* Goes on while `*work` is above 0, and takes from it what it does. That may leave it below 0. */
vx_search_state vx_search_continue(vx_search *search, int32_t *work);
/* Once it has ended: the way to the goal, or else to the nearest place. Returns the metres from
 * that place to the goal. */
float vx_search_path(vx_search *search, vx_path *path);
