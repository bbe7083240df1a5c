/* The swarm's scenario `items`, which keeps whatever the members have on the move. */
#include "bot/scenarios.h"
#include "client/digging.h"
#include "client/faces.h"
#include "client/items.h"
#include "core/memory.h"
#include "proto/item_packets.h"
#include "world/blocks/position.h"

enum {
    STEPS_PER_ACTION = 4,
    STROLL_METRES = 3,
    TELEPORTED_METRES = 16,
    SEARCHED_BLOCKS = 4, /* along each axis from the feet */
};

static uint32_t draw(vx_swarm_member *member, uint32_t bound) {
    return vx_random_below(&member->walker.random, bound);
}

/* A random one of the first `size` that is in use, or -1. */
static int pick_slot(vx_swarm_member *member, uint32_t handle, uint32_t size,
                     vx_client_stack *stack) {
    int chosen = -1;
    uint32_t seen = 0;
    vx_client_stack each;
    for (uint32_t slot = 0; slot < size; slot++)
        if (vx_client_slot(member->client, handle, slot, &each) && draw(member, ++seen) == 0) {
            chosen = (int)slot;
            *stack = each;
        }
    return chosen;
}

static bool pick_usable_block(vx_swarm_member *member, const vx_client_player *player,
                              int32_t chosen[3]) {
    enum { SIDE = 2 * SEARCHED_BLOCKS + 1 };
    uint32_t seen = 0;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int32_t at[3] = {(int32_t)floor(player->feet[0]) + i % SIDE - SEARCHED_BLOCKS,
                               (int32_t)floor(player->feet[1]) + i / SIDE % SIDE - SEARCHED_BLOCKS,
                               (int32_t)floor(player->feet[2]) + i / SIDE / SIDE - SEARCHED_BLOCKS};
        if (vx_client_block_is_usable(member->client, at) && draw(member, ++seen) == 0)
            memcpy(chosen, at, sizeof at);
    }
    return seen;
}

static unsigned side_toward(const vx_client_player *player, const int32_t at[3]) {
    return player->eye[0] > at[0] + 0.5 ? VX_SIDE_POS_X : VX_SIDE_NEG_X;
}

/* One that a form has opened, or else the grid. */
static bool find_other_inventory(const vx_client *client, vx_client_inventory *found) {
    for (size_t cursor = 0; vx_client_next_inventory(client, &cursor, found);)
        if (found->handle > VX_CLIENT_GRID)
            return true;
    *found = (vx_client_inventory){VX_CLIENT_GRID, .size = 9};
    return false;
}

static int move(vx_swarm_member *member, uint32_t from, uint32_t size, uint32_t to) {
    vx_client_stack stack;
    const int slot = pick_slot(member, from, size, &stack);
    return slot < 0
               ? 0
               : vx_client_move_item(member->client, from, (uint32_t)slot, to, VX_CLIENT_ANY_SLOT,
                                     1 + draw(member, stack.count), &member->request);
}

static int place_or_drop(vx_swarm_member *member, const vx_client_player *player) {
    vx_client_stack stack;
    const int slot = pick_slot(member, VX_CLIENT_MAIN, VX_MAIN_SLOTS, &stack);
    if (slot < 0)
        return 0;
    if (!*stack.item.block)
        return vx_client_drop_item(member->client, (unsigned)slot, 1 + draw(member, stack.count),
                                   &member->request);
    int32_t at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (int32_t)floor(player->feet[axis] + player->up[axis] * 0.5) +
                   (player->up[axis] ? 0 : (int32_t)draw(member, 7) - 3);
    return vx_client_place(member->client, at, stack.item.block, 0, &member->request);
}

static int use_something(vx_swarm_member *member) {
    vx_client_stack stack;
    const int slot = pick_slot(member, VX_CLIENT_MAIN, VX_CLIENT_HOTBAR, &stack);
    return slot < 0 || vx_client_hold(member->client, (uint32_t)slot) ||
           vx_client_use_item(member->client, NULL, 0, &member->request);
}

static int act(vx_swarm_member *member, const vx_client_player *player) {
    vx_client_inventory other;
    int32_t at[3];
    const bool is_open = find_other_inventory(member->client, &other);
    const uint32_t choice = draw(member, 100);
    if (choice < (is_open ? 10 : 50) && pick_usable_block(member, player, at))
        return choice == 0 ? vx_client_remove(member->client, at, &member->request)
                           : vx_client_use_block(member->client, at, side_toward(player, at),
                                                 &member->request);
    switch (draw(member, 7)) {
    case 0:
    case 1:
        return move(member, VX_CLIENT_MAIN, VX_MAIN_SLOTS, other.handle);
    case 2:
    case 3:
        return move(member, other.handle, other.size, VX_CLIENT_MAIN);
    case 4:
        return use_something(member);
    default:
        return place_or_drop(member, player);
    }
}

static vx_controls steer(vx_swarm_member *member, const vx_client_player *player) {
    if (member->steps % STEPS_PER_ACTION == member->edit_phase % STEPS_PER_ACTION &&
        vx_client_request_fate(member->client, member->request) != VX_REQUEST_PENDING)
        (void)act(member, player); /* a failure shows in the count of accepted edits */
    const float away = vx_v3_length(vx_way_between(player->feet, member->home));
    if (away > TELEPORTED_METRES)
        memcpy(member->home, player->feet, sizeof member->home);
    return away > STROLL_METRES ? vx_walker_toward(&member->walker, player, member->home)
                                : vx_walker_wander(&member->walker, player);
}

const vx_scenario vx_items_scenario = {"items", steer, true};
