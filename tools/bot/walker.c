#include "bot/walker.h"

#include "core/memory.h"

enum { BLOCKED_STEPS = 8, STUCK_STEPS = 70, DETOUR_STEPS = 25, LONGEST_DETOUR = 6 };

static const float BLOCKED_METRES = 0.2f, STUCK_METRES = 1.5f;
static const float BRAKING_METRES = 1;
static const float WEAK_FIELD = 1; /* m/s² */

static vx_vec3 field_of(const vx_client_player *player) {
    return vx_v3(player->field[0], player->field[1], player->field[2]);
}

static vx_vec3 up_side(const vx_client_player *player) {
    return vx_i3_to_v3(vx_i3(player->up[0], player->up[1], player->up[2]));
}

static vx_vec3 across(vx_vec3 vector, vx_vec3 unit) {
    return vx_v3_sub(vector, vx_v3_scale(unit, vx_v3_dot(vector, unit)));
}

vx_vec3 vx_way_between(const double from[3], const double to[3]) {
    return vx_v3((float)(to[0] - from[0]), (float)(to[1] - from[1]), (float)(to[2] - from[2]));
}

bool vx_adrift(const vx_client_player *player) {
    return !player->grounded && vx_v3_length(field_of(player)) < WEAK_FIELD;
}

vx_vec3 vx_upward(const vx_client_player *player) {
    float pull = vx_v3_length(field_of(player));
    return pull < WEAK_FIELD ? up_side(player) : vx_v3_scale(field_of(player), -1 / pull);
}

vx_vec3 vx_along_ground(const vx_client_player *player, vx_vec3 vector) {
    return across(vector, vx_upward(player));
}

vx_controls vx_controls_along(vx_vec3 direction) {
    return (vx_controls){.move = {direction.x, direction.y, direction.z},
                         .look = {direction.x, direction.y, direction.z}};
}

static vx_vec3 turned(vx_vec3 heading, vx_vec3 upward, float radians) {
    return vx_v3_add(vx_v3_scale(heading, cosf(radians)),
                     vx_v3_scale(vx_v3_cross(upward, heading), sinf(radians)));
}

/* Lays the heading on the ground, and picks one if that leaves none. */
static void settle(vx_walker *walker, const vx_client_player *player) {
    walker->heading = vx_v3_unit(vx_along_ground(player, walker->heading));
    for (int axis = 0; vx_v3_length(walker->heading) < 0.5f && axis < 3; axis++) {
        vx_vec3 any = {{0, 0, 0}};
        any.v[axis] = 1;
        walker->heading = vx_v3_unit(vx_along_ground(player, any));
    }
}

void vx_walker_turn(vx_walker *walker, const vx_client_player *player, float radians) {
    settle(walker, player);
    walker->heading = turned(walker->heading, vx_upward(player), radians);
}

/* True once in `steps` calls, with the way covered along the ground meanwhile. */
static bool passed(vx_milestone *milestone, const vx_client_player *player, unsigned steps,
                   float *metres) {
    if (milestone->age++ == 0)
        memcpy(milestone->feet, player->feet, sizeof milestone->feet);
    if (milestone->age <= steps)
        return false;
    milestone->age = 0;
    *metres = vx_v3_length(vx_along_ground(player, vx_way_between(milestone->feet, player->feet)));
    return true;
}

static void watch_progress(vx_walker *walker, const vx_client_player *player, float speed) {
    float metres;
    if (passed(&walker->recent, player, BLOCKED_STEPS, &metres))
        walker->blocked = metres < BLOCKED_METRES * speed;
    if (walker->detour_steps) {
        walker->detour_steps--;
    } else if (passed(&walker->earlier, player, STUCK_STEPS, &metres)) {
        if (metres >= STUCK_METRES * speed) {
            walker->setbacks -= walker->setbacks && metres > 3 * STUCK_METRES;
            return;
        }
        walker->setbacks++;
        walker->detour_steps = DETOUR_STEPS * VX_MIN(walker->setbacks, LONGEST_DETOUR);
        walker->detour_angle = vx_random_between(&walker->random, 1.2f, 2.4f) *
                               (vx_random_below(&walker->random, 2) ? 1.0f : -1.0f);
    }
}

static vx_controls go(vx_walker *walker, const vx_client_player *player, float speed) {
    settle(walker, player);
    watch_progress(walker, player, speed);
    vx_vec3 direction = walker->heading;
    if (walker->detour_steps) {
        direction = turned(direction, vx_upward(player), walker->detour_angle);
        speed = 1;
    }
    /* Physics walks in the plane across the up side; a slope only adds steps along that side. */
    direction = vx_v3_unit(across(direction, up_side(player)));
    vx_controls controls = vx_controls_along(vx_v3_scale(direction, speed));
    controls.jump = walker->blocked && player->grounded;
    return controls;
}

vx_controls vx_walker_ahead(vx_walker *walker, const vx_client_player *player) {
    return go(walker, player, 1);
}

vx_controls vx_walker_toward(vx_walker *walker, const vx_client_player *player,
                             const double target[3]) {
    vx_vec3 way = vx_way_between(player->feet, target);
    if (vx_adrift(player)) {
        vx_vec3 velocity = vx_v3(player->velocity[0], player->velocity[1], player->velocity[2]);
        return vx_controls_along(vx_v3_sub(way, velocity));
    }
    vx_vec3 level = vx_along_ground(player, way);
    float distance = vx_v3_length(level);
    float depth = -vx_v3_dot(way, vx_upward(player));
    /* The far side of a planetoid lies in every direction, so any heading will do: keep it. */
    if (depth > 16 && distance < depth / 8)
        return go(walker, player, 1);
    walker->heading = level;
    return go(walker, player, VX_MIN(distance / BRAKING_METRES, 1));
}

vx_controls vx_walker_wander(vx_walker *walker, const vx_client_player *player) {
    enum { STEPS_PER_TURN = 40, STEPS_PER_JUMP = 100 };
    if (vx_random_below(&walker->random, STEPS_PER_TURN) == 0)
        vx_walker_turn(walker, player, vx_random_between(&walker->random, -1.2f, 1.2f));
    vx_controls controls = vx_walker_ahead(walker, player);
    controls.jump |= vx_random_below(&walker->random, STEPS_PER_JUMP) == 0;
    return controls;
}
