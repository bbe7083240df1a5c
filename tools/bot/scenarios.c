#include "bot/scenarios.h"

#include <strings.h>

#include "core/memory.h"

enum { STEPS_PER_EDIT = 125, ROAM_METRES = 48, GATHER_METRES = 12, CLIMB_STEPS = 200 };

static const char BUILDING_BLOCK[] = "base:stone", AIR[] = "base:air";

static vx_controls wander_near(vx_swarm_member *member, const vx_client_player *player,
                               const double centre[3], float metres) {
    if (vx_v3_length(vx_way_between(player->feet, centre)) > metres)
        return vx_walker_toward(&member->walker, player, centre);
    return vx_walker_wander(&member->walker, player);
}

static vx_controls roam(vx_swarm_member *member, const vx_client_player *player) {
    return wander_near(member, player, member->home, ROAM_METRES);
}

static vx_controls gather(vx_swarm_member *member, const vx_client_player *player) {
    return wander_near(member, player, member->crowd->meeting_point, GATHER_METRES);
}

static void block_at(const double from[3], vx_vec3 offset, int32_t at[3]) {
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (int32_t)floor(from[axis] + offset.v[axis]);
}

static bool holds(const vx_swarm_member *member, const int32_t at[3], const char *id) {
    const char *found = vx_client_block(member->client, at, NULL);
    return found && strcmp(found, id) == 0;
}

static bool place(vx_swarm_member *member, const int32_t at[3]) {
    if (!holds(member, at, AIR) ||
        vx_client_place(member->client, at, BUILDING_BLOCK, 0, &member->request))
        return false;
    memcpy(member->block, at, sizeof member->block);
    return true;
}

/* Takes its own last block away if that is at hand, and otherwise places one overhead, where it
 * is in nobody's way. */
static void edit(vx_swarm_member *member, const vx_client_player *player) {
    double middle[3] = {member->block[0] + 0.5, member->block[1] + 0.5, member->block[2] + 0.5};
    if (member->placed && holds(member, member->block, BUILDING_BLOCK) &&
        vx_v3_length(vx_way_between(player->eye, middle)) < player->reach - 1) {
        member->placed = vx_client_remove(member->client, member->block, &member->request) != 0;
        return;
    }
    vx_vec3 aside = vx_v3_cross(vx_upward(player), member->walker.heading);
    int32_t at[3];
    block_at(player->eye,
             vx_v3_add(vx_v3_scale(vx_upward(player), 2.5f),
                       vx_v3_scale(aside, vx_random_between(&member->walker.random, -2, 2))),
             at);
    member->placed = place(member, at);
}

static vx_controls build(vx_swarm_member *member, const vx_client_player *player) {
    if (member->steps % STEPS_PER_EDIT == member->edit_phase)
        edit(member, player);
    return roam(member, player);
}

/* Jumps, and fills the block that its feet have left: a jump alone does not leave a planetoid. */
static vx_controls climb(vx_swarm_member *member, const vx_client_player *player) {
    /* The server judges the edit a few steps in the past, so the gap must have been there then. */
    static const float CLEARANCE = 1.12f;
    vx_vec3 up = vx_i3_to_v3(vx_i3(player->up[0], player->up[1], player->up[2]));
    int32_t at[3];
    block_at(player->feet, vx_v3_scale(up, player->grounded ? 0.5f : -0.5f), at);
    double middle[3] = {at[0] + 0.5, at[1] + 0.5, at[2] + 0.5};
    vx_vec3 way = vx_way_between(player->feet, middle);
    float height = 0.5f - vx_v3_dot(way, up);
    vx_vec3 velocity = vx_v3(player->velocity[0], player->velocity[1], player->velocity[2]);
    if (!player->grounded && height > CLEARANCE && vx_v3_dot(velocity, up) < 0.5f &&
        vx_client_request_fate(member->client, member->request) != VX_REQUEST_PENDING)
        place(member, at);
    vx_vec3 centring = vx_v3_sub(way, vx_v3_scale(velocity, 0.2f));
    vx_controls controls =
        vx_controls_along(vx_v3_sub(centring, vx_v3_scale(up, vx_v3_dot(centring, up))));
    controls.jump = player->grounded;
    return controls;
}

/* Keeps one bearing through the world: over the ground while that leads on, up a tower where it
 * ends, and straight through the void. */
static vx_controls explore(vx_swarm_member *member, const vx_client_player *player) {
    if (member->steps == 0)
        member->bearing = member->walker.heading;
    if (vx_adrift(player)) {
        enum { CRUISE_SPEED = 12 };
        vx_vec3 velocity = vx_v3(player->velocity[0], player->velocity[1], player->velocity[2]);
        return vx_controls_along(vx_v3_sub(vx_v3_scale(member->bearing, CRUISE_SPEED), velocity));
    }
    if (vx_v3_dot(vx_upward(player), member->bearing) > 0.9f) {
        member->climbing = CLIMB_STEPS;
    } else if (member->walker.setbacks > 2) {
        member->walker.setbacks = 0;
        member->climbing = CLIMB_STEPS;
    }
    if (member->climbing) {
        member->climbing--;
        return climb(member, player);
    }
    member->walker.heading = member->bearing;
    return vx_walker_ahead(&member->walker, player);
}

const vx_scenario vx_roam_scenario = {"roam", roam, false};
const vx_scenario vx_build_scenario = {"build", build, true};
const vx_scenario vx_explore_scenario = {"explore", explore, false};
const vx_scenario vx_gather_scenario = {"gather", gather, false};

static const vx_scenario *const scenarios[] = {&vx_roam_scenario, &vx_build_scenario,
                                               &vx_explore_scenario, &vx_gather_scenario,
                                               &vx_items_scenario};

vx_err vx_scenario_find(const char *name, const vx_scenario **scenario) {
    for (size_t i = 0; i < VX_COUNT(scenarios); i++) {
        if (strcasecmp(name, scenarios[i]->name) == 0) {
            *scenario = scenarios[i];
            return VX_OK;
        }
    }
    return vx_fail(VX_ERR_USAGE,
                   "unknown scenario \"%s\"; use roam, build, explore, gather or items", name);
}

static void set_out(vx_swarm_member *member, const vx_client_player *player) {
    memcpy(member->home, player->feet, sizeof member->home);
    member->request = 0;
    member->placed = false;
    if (!member->crowd->has_meeting_point)
        memcpy(member->crowd->meeting_point, player->feet, sizeof member->home);
    member->crowd->has_meeting_point = true;
    member->edit_phase = vx_random_below(&member->walker.random, STEPS_PER_EDIT);
    vx_walker_turn(&member->walker, player,
                   vx_random_between(&member->walker.random, 0, 2 * (float)M_PI));
}

void vx_member_step(void *user, vx_client *client) {
    vx_swarm_member *member = user;
    vx_client_player player;
    if (!vx_client_get_player(client, &player))
        return;
    const uint64_t transfers = vx_client_get_stats(client).transfers;
    if (member->steps == 0 || member->transfers != transfers)
        set_out(member, &player);
    member->transfers = transfers;
    if (member->crowd->watch)
        member->crowd->watch(member->crowd->user, member, &player);
    vx_controls controls = member->scenario->steer(member, &player);
    vx_client_steer(client, &controls);
    member->steps++;
}
