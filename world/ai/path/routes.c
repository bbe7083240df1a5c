#include "world/ai/path/routes.h"

#include "world/ai/path/follower.h"
#include "world/components/mind.h"

#define PROGRESS 0.5f /* m nearer to the goal that make a path worth following */

enum {
    QUICK_PLACES = 256,
    WORK_TO_BEGIN = 8,
    MAX_SETBACKS = 16, /* searches in a row that begin no nearer to the goal */
    CHASE_RETRY_STEPS = 2000 / VX_STEP_MS,
    MAX_UNSETTLED_STEPS = 10000 / VX_STEP_MS, /* that a search waits for a walker to stand */
};

typedef enum route_kind { UNUSED, CHASE, ERRAND } route_kind;

struct vx_route {
    route_kind kind;
    vx_errand_state state; /* a chase always runs */
    vx_actor_ref actor, target;
    vx_goal goal;
    float speed;
    const vx_search_lane *lane; /* in which it waits or is being searched, or NULL */
    bool following;
    vx_follower follower;
    vx_pos searched_for; /* the goal at the latest search */
    float nearest;       /* m from that goal, at the beginning of any search */
    unsigned setbacks, unsettled_steps;
    uint8_t warps;
    uint64_t wanted_at, retry_at; /* ticks, of a chase */
};

static float distance(vx_pos from, vx_pos to) {
    return vx_v3_length(vx_pos_delta(from, to));
}

static vx_path *path_of(const vx_routes *routes, const vx_route *route) {
    return &routes->paths[route - routes->all];
}

static vx_route *route_of(const vx_routes *routes, const vx_body *body) {
    return body->route ? &routes->all[body->route - 1] : NULL;
}

/* NULL if the actor is gone, or has lost the body that it set out with. */
static vx_body *body_of(const vx_routes *routes, const vx_level *level, const vx_route *route) {
    const vx_actor *actor = vx_actor_deref(route->actor);
    vx_body *body = actor ? vx_body_of(level, actor) : NULL;
    return body && route_of(routes, body) == route ? body : NULL;
}

static float speed_of(const vx_route *route, const vx_body *body) {
    return VX_MIN(route->speed, body->physique.walk_speed);
}

static bool is_settled(const vx_actor *actor, const vx_body *body) {
    return !body->waiting && !body->unstepped && (body->physique.floats || actor->motion.grounded);
}

/* ---- Coming and going ---- */

static vx_route *take(vx_routes *routes, vx_actor *actor, vx_body *body, route_kind kind) {
    if (!routes->all) {
        routes->all = vx_alloc(VX_MAX_ROUTES, sizeof *routes->all);
        routes->paths = vx_alloc(VX_MAX_ROUTES, sizeof *routes->paths);
        routes->quick.search = vx_search_create(QUICK_PLACES);
        routes->thorough.search = vx_search_create(VX_MAX_PATH_PLACES);
    }
    size_t index = 0;
    while (index < routes->end && routes->all[index].kind != UNUSED)
        index++;
    if (index == VX_MAX_ROUTES)
        return NULL;
    routes->end = VX_MAX(routes->end, index + 1);
    routes->chases += kind == CHASE;
    body->route = (uint16_t)(index + 1);
    routes->all[index] = (vx_route){kind, .actor = vx_actor_ref_of(actor), .nearest = INFINITY,
                                    .warps = actor->warps};
    return &routes->all[index];
}

static void forget_path(vx_routes *routes, vx_route *route) {
    if (routes->quick.route == route)
        routes->quick.route = NULL;
    if (routes->thorough.route == route)
        routes->thorough.route = NULL;
    route->lane = NULL;
    route->following = false;
}

static void release(vx_routes *routes, vx_route *route) {
    routes->chases -= route->kind == CHASE;
    route->kind = UNUSED;
    while (routes->end && routes->all[routes->end - 1].kind == UNUSED)
        routes->end--;
}

/* An errand is kept for its owner to see. */
static void finish(vx_routes *routes, const vx_level *level, vx_route *route,
                   vx_errand_state state) {
    vx_body *body = body_of(routes, level, route);
    if (body) {
        body->route = 0;
        /* A creature that has thought of something else has set its own. */
        if (route->kind == ERRAND || route->wanted_at + VX_THINK_STEPS != level->tick ||
            !vx_component_get(level, route->actor.actor, VX_CONTROLLER))
            body->intent = (vx_intent){0};
    }
    forget_path(routes, route);
    route->state = state;
    if (route->kind == CHASE)
        release(routes, route);
}

static void give_up(vx_routes *routes, const vx_level *level, vx_route *route) {
    if (route->kind == ERRAND) {
        finish(routes, level, route, VX_ERRAND_FAILED);
        return;
    }
    forget_path(routes, route);
    route->retry_at = level->tick + CHASE_RETRY_STEPS;
    route->setbacks = route->unsettled_steps = 0;
}

void vx_routes_free(vx_routes *routes) {
    free(routes->all);
    free(routes->paths);
    vx_search_destroy(routes->quick.search);
    vx_search_destroy(routes->thorough.search);
}

bool vx_routes_chase(vx_routes *routes, const vx_level *level, vx_actor *actor, const vx_goal *goal,
                     float speed) {
    vx_body *body = vx_body_of(level, actor);
    vx_route *route = route_of(routes, body);
    if (!route && routes->chases < VX_MAX_CHASE_ROUTES)
        route = take(routes, actor, body, CHASE);
    if (!route)
        return false;
    route->goal = *goal;
    route->speed = speed;
    route->wanted_at = level->tick;
    return route->following || routes->thorough.route == route;
}

vx_err vx_errand_start(vx_routes *routes, const vx_level *level, vx_actor *actor,
                       const vx_errand_def *def, vx_route **errand) {
    vx_body *body = vx_body_of(level, actor);
    vx_route *earlier = route_of(routes, body);
    *errand = take(routes, actor, body, ERRAND);
    if (!*errand)
        return vx_fail(VX_ERR_LIMIT, "%d actors are finding their way already", VX_MAX_ROUTES);
    if (earlier)
        finish(routes, level, earlier, VX_ERRAND_FAILED);
    body->intent = (vx_intent){0};
    (*errand)->target = def->target ? vx_actor_ref_of(def->target) : (vx_actor_ref){0};
    (*errand)->goal = (vx_goal){def->place, def->within, .needs_sight = def->target != NULL};
    (*errand)->speed = def->speed;
    return VX_OK;
}

bool vx_errand_is_running(const vx_routes *routes, const vx_body *body) {
    return body->route && route_of(routes, body)->kind == ERRAND;
}

void vx_errand_cancel(vx_routes *routes, const vx_level *level, const vx_body *body) {
    if (vx_errand_is_running(routes, body))
        finish(routes, level, route_of(routes, body), VX_ERRAND_FAILED);
}

vx_errand_state vx_errand_state_of(const vx_route *errand) {
    return errand->state;
}

void vx_errand_release(vx_routes *routes, const vx_level *level, vx_route *errand) {
    if (errand->state == VX_ERRAND_RUNS)
        finish(routes, level, errand, VX_ERRAND_FAILED);
    release(routes, errand);
}

/* ---- Deciding when to search ---- */

/* Whether it goes on. */
static bool review_errand(vx_routes *routes, const vx_level *level, vx_route *route,
                          vx_body *body) {
    const vx_actor *actor = route->actor.actor, *target = vx_actor_deref(route->target);
    if (route->target.id && (!target || target->hidden)) {
        finish(routes, level, route, VX_ERRAND_FAILED);
        return false;
    }
    if (target) {
        route->goal.feet = target->motion.position;
        route->goal.centre = vx_actor_centre(level, target);
    }
    body->resting = false;
    if (!is_settled(actor, body) ||
        !vx_goal_is_met(level->world, &route->goal, &body->physique, &actor->motion))
        return true;
    finish(routes, level, route, VX_ERRAND_ARRIVED);
    return false;
}

/* A goal that is far off may move further before the path is out of date. */
static bool goal_has_moved(const vx_route *route) {
    const float remaining = distance(route->actor.actor->motion.position, route->goal.feet);
    return distance(route->searched_for, route->goal.feet) > VX_MAX(remaining / 4, 1);
}

static void review(vx_routes *routes, const vx_level *level, vx_route *route) {
    vx_body *body = body_of(routes, level, route);
    if (!body || !(speed_of(route, body) > 0) ||
        (route->kind == CHASE && level->tick >= route->wanted_at + VX_THINK_STEPS)) {
        finish(routes, level, route, VX_ERRAND_FAILED);
        return;
    }
    if (route->kind == ERRAND && !review_errand(routes, level, route, body))
        return;
    const vx_actor *actor = route->actor.actor;
    if (route->warps != actor->warps) {
        forget_path(routes, route);
        body->intent = (vx_intent){0};
    }
    route->warps = actor->warps;
    if (!route->lane && level->tick >= route->retry_at &&
        (!route->following || goal_has_moved(route)))
        route->lane = &routes->quick;
    route->unsettled_steps =
        route->lane && !is_settled(actor, body) ? route->unsettled_steps + 1 : 0;
    if (route->unsettled_steps > MAX_UNSETTLED_STEPS)
        give_up(routes, level, route);
}

/* ---- Searching ---- */

/* Not in the middle of a jump or a climb. */
static bool can_begin(const vx_routes *routes, const vx_level *level, const vx_route *route) {
    return is_settled(route->actor.actor, body_of(routes, level, route)) &&
           (!route->following ||
            path_of(routes, route)->waypoints[route->follower.next].kind == VX_MOVE_STRAIGHT);
}

static bool begin_next(vx_routes *routes, vx_level *level, vx_search_lane *lane) {
    for (size_t tried = 0; tried < routes->end && !lane->route; tried++) {
        lane->turn = (lane->turn + 1) % routes->end;
        vx_route *route = &routes->all[lane->turn];
        if (route->lane == lane && can_begin(routes, level, route))
            lane->route = route;
    }
    vx_route *route = lane->route;
    if (!route)
        return false;
    vx_body *body = body_of(routes, level, route);
    const vx_motion *motion = &route->actor.actor->motion;
    if (goal_has_moved(route))
        route->nearest = INFINITY;
    route->searched_for = route->goal.feet;
    if (lane == &routes->thorough) { /* which takes long, so it waits where the path will begin */
        route->following = false;
        body->intent = (vx_intent){0};
    }
    lane->work -= WORK_TO_BEGIN;
    const vx_mover mover = {level->world, body->physique, .speed = speed_of(route, body)};
    vx_search_begin(lane->search, &mover, motion, &route->goal,
                    route->kind == CHASE ? VX_MAX_CHASE_PLACES : VX_MAX_PATH_PLACES);
    return true;
}

static void take_result(vx_routes *routes, const vx_level *level, vx_search_lane *lane,
                        vx_search_state state) {
    vx_route *route = lane->route;
    lane->route = NULL;
    if (state == VX_SEARCH_FULL && lane == &routes->quick) {
        route->lane = &routes->thorough;
        return;
    }
    vx_path *path = path_of(routes, route);
    const float left = vx_search_path(lane->search, path);
    const float at_start = distance(path->start, route->searched_for);
    route->setbacks = at_start < route->nearest - PROGRESS ? 0 : route->setbacks + 1;
    route->nearest = VX_MIN(route->nearest, at_start);
    if (route->setbacks > MAX_SETBACKS ||
        (state != VX_SEARCH_FOUND && left > at_start - PROGRESS)) {
        give_up(routes, level, route);
        return;
    }
    route->lane = NULL;
    route->following = true;
    route->follower = vx_follower_start(path, &route->actor.actor->motion);
}

/* Returns the work that it had no use for. */
static int32_t run_lane(vx_routes *routes, vx_level *level, vx_search_lane *lane, int32_t work) {
    lane->work += work;
    while (lane->work > 0 && (lane->route || begin_next(routes, level, lane))) {
        vx_level_work_for(level, lane->route->actor.actor);
        const vx_search_state state = vx_search_continue(lane->search, &lane->work);
        if (state != VX_SEARCH_GOES_ON)
            take_result(routes, level, lane, state);
    }
    const int32_t unused = VX_MAX(lane->work, 0);
    lane->work -= unused;
    return unused;
}

/* ---- Following ---- */

static void follow(const vx_routes *routes, vx_level *level, vx_route *route) {
    vx_actor *actor = route->actor.actor;
    vx_body *body = body_of(routes, level, route);
    vx_level_work_for(level, actor);
    body->intent = (vx_intent){0};
    route->following = vx_follow(&route->follower, path_of(routes, route), &body->physique,
                                 &actor->motion, speed_of(route, body), &body->intent);
    if (vx_v3_length(body->intent.move) * body->physique.walk_speed > speed_of(route, body) / 2) {
        vx_swivel(actor, vx_v3_unit(body->intent.move));
        vx_level_note_change(level, actor);
    }
}

void vx_routes_step(vx_routes *routes, vx_level *level) {
    if (!routes->end)
        return;
    for (size_t i = 0; i < routes->end; i++)
        if (routes->all[i].kind != UNUSED && routes->all[i].state == VX_ERRAND_RUNS)
            review(routes, level, &routes->all[i]);
    const int32_t unused = run_lane(routes, level, &routes->quick, VX_MAX_PATH_WORK / 2);
    run_lane(routes, level, &routes->thorough, VX_MAX_PATH_WORK / 2 + unused);
    for (size_t i = 0; i < routes->end; i++)
        if (routes->all[i].following)
            follow(routes, level, &routes->all[i]);
}
