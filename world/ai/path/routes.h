/* The actors that are finding or following a path. All their searches share one amount of work in a
 * step, which is counted and never timed. */
#pragma once

#include "world/ai/path/search.h"
#include "world/components/body.h"

enum {
    VX_MAX_ROUTES = 1024,
    VX_MAX_CHASE_ROUTES = 512,
    VX_MAX_PATH_WORK = 2048, /* strides and tried steps, in a step */
    VX_MAX_PATH_PLACES = 8192,
    VX_MAX_CHASE_PLACES = 2048, /* fewer, since players often stand where no creature can get */
};

typedef struct vx_route vx_route;

/* One search at a time. */
typedef struct vx_search_lane {
    vx_search *search;
    vx_route *route; /* whose search is under way, or NULL */
    size_t turn;     /* where it looks for the next */
    int32_t work;    /* left over; below 0 it is owed */
} vx_search_lane;

/* All zeroes at the start. All of its memory is taken at the first use. */
typedef struct vx_routes {
    vx_route *all;
    vx_path *paths;
    size_t end; /* past the last one in use */
    size_t chases;
    /* A search is first tried in a small space, so that easy ones never wait for hopeless ones. */
    vx_search_lane quick, thorough;
} vx_routes;

void vx_routes_free(vx_routes *routes);
/* In each step of the game, after the creatures have thought: searches, and sets intents. */
void vx_routes_step(vx_routes *routes, vx_level *level);

/* For a creature with a body, at each thought for as long as it wants to get there. False if it has
 * no path at present, and should steer for itself. */
bool vx_routes_chase(vx_routes *routes, const vx_level *level, vx_actor *actor, const vx_goal *goal,
                     float speed);

/* ---- Errands: routes that last until they end ---- */

typedef struct vx_errand_def {
    vx_actor *target; /* NULL for `place` */
    vx_pos place;
    float within, speed;
} vx_errand_def;

typedef enum vx_errand_state {
    VX_ERRAND_RUNS,
    VX_ERRAND_ARRIVED,
    VX_ERRAND_FAILED
} vx_errand_state;

/* For an actor with a body. An earlier errand of its fails. The caller must release the route. */
vx_err vx_errand_start(vx_routes *routes, const vx_level *level, vx_actor *actor,
                       const vx_errand_def *def, vx_route **errand);
/* Has the body's errand fail, if it has one. */
void vx_errand_cancel(vx_routes *routes, const vx_level *level, const vx_body *body);
bool vx_errand_is_running(const vx_routes *routes, const vx_body *body);
vx_errand_state vx_errand_state_of(const vx_route *errand);
/* Ends it if it is still running. */
void vx_errand_release(vx_routes *routes, const vx_level *level, vx_route *errand);
