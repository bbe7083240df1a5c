#include "view/hand.h"

#include <float.h>

#include "client/digging.h"
#include "client/faces.h"
#include "client/items.h"

#define BODILESS_SIZE 0.5f /* m */

enum { TURNS = 4, DIG_RETRY_MS = 400 };

void vx_hand_free(vx_hand *hand) {
    vx_array_free(&hand->choices);
}

static void list_choices(vx_hand *hand, const vx_block_types *types) {
    hand->revision = types->revision;
    hand->choices.count = 0;
    for (size_t number = 1; number < types->all.count; number++)
        if ((types->flags[number] & (VX_BLOCK_PLACEABLE | VX_BLOCK_MISSING)) == VX_BLOCK_PLACEABLE)
            vx_array_push(&hand->choices, (uint16_t)number);
    if (hand->chosen >= hand->choices.count)
        hand->chosen = 0;
}

vx_vec3 vx_hand_actor_size(const vx_client_actor *actor) {
    vx_vec3 size;
    for (int axis = 0; axis < 3; axis++)
        size.v[axis] = actor->width <= 0 ? BODILESS_SIZE
                       : actor->up[axis] ? actor->height
                                         : actor->width;
    return size;
}

/* Metres along the ray to the actor's box, or FLT_MAX. */
static float distance_to(const vx_client_actor *actor, vx_pos eye, vx_vec3 forward) {
    float enter = 0, leave = FLT_MAX;
    const vx_vec3 size = vx_hand_actor_size(actor);
    for (int axis = 0; axis < 3; axis++) {
        float half = size.v[axis] / 2;
        float centre =
            (float)(actor->feet[axis] - vx_pos_metres(eye, axis)) + half * (float)actor->up[axis];
        float speed = fabsf(forward.v[axis]) > 1e-9f ? forward.v[axis] : 1e-9f;
        enter = fmaxf(enter, centre / speed - fabsf(half / speed));
        leave = fminf(leave, centre / speed + fabsf(half / speed));
    }
    return enter < leave ? enter : FLT_MAX;
}

void vx_hand_update(vx_hand *hand, const vx_client *client, const vx_head *head) {
    const vx_world *world = vx_client_world(client);
    if (hand->revision != world->types->revision)
        list_choices(hand, world->types);
    hand->actor = 0;
    hand->on_block = false;
    vx_client_player player;
    const bool editing = hand->reach > 0;
    if (!head->placed || !vx_client_get_player(client, &player) ||
        (!editing && vx_client_mode_of(client) == VX_CLIENT_SPECTATOR))
        return;
    vx_vec3 forward = vx_head_forward(head);
    if (editing)
        player.reach = hand->reach;
    const unsigned aimable = VX_BLOCK_SOLID | VX_BLOCK_REMOVABLE | VX_BLOCK_USABLE;
    hand->on_block = vx_world_ray(world, head->eye, vx_v3_scale(forward, player.reach), aimable,
                                  &hand->hit) == VX_RAY_HIT;
    float nearest = hand->on_block ? hand->hit.distance : player.reach;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(client, &cursor, &actor);) {
        float distance = distance_to(&actor, head->eye, forward);
        if (distance > 0 && distance < nearest && (editing || actor.width > 0)) {
            nearest = distance;
            hand->actor = actor.id;
            hand->on_block = false;
        }
    }
}

bool vx_hand_has_all_blocks(const vx_hand *hand, const vx_client *client) {
    return hand->reach > 0 || vx_client_mode_of(client) == VX_CLIENT_CREATIVE;
}

static size_t wrap(size_t from, int by, int count) {
    return (size_t)(((int)from + by % count + count) % count);
}

void vx_hand_scroll(vx_hand *hand, vx_client *client, int by) {
    if (!vx_hand_has_all_blocks(hand, client))
        vx_hand_choose_slot(hand, client, wrap(vx_client_held_slot(client), by, VX_CLIENT_HOTBAR));
    else if (hand->choices.count)
        hand->chosen = wrap(hand->chosen, by, (int)hand->choices.count);
}

void vx_hand_next_page(vx_hand *hand) {
    size_t next = (hand->chosen / VX_HAND_PAGE + 1) * VX_HAND_PAGE;
    hand->chosen = next < hand->choices.count ? next : 0;
}

void vx_hand_choose_slot(vx_hand *hand, vx_client *client, size_t slot) {
    size_t wanted = hand->chosen / VX_HAND_PAGE * VX_HAND_PAGE + slot;
    if (!vx_hand_has_all_blocks(hand, client))
        vx_client_hold(client, (uint32_t)slot);
    else if (wanted < hand->choices.count)
        hand->chosen = wanted;
}

void vx_hand_choose_aimed(vx_hand *hand, vx_client *client) {
    if (!hand->on_block)
        return;
    if (vx_hand_has_all_blocks(hand, client)) {
        for (size_t i = 0; i < hand->choices.count; i++)
            if (hand->choices.items[i] == vx_block_type_number(hand->hit.block))
                hand->chosen = i;
        return;
    }
    const vx_block_type *aimed = vx_block_type_of(vx_client_world(client)->types, hand->hit.block);
    vx_client_stack stack;
    for (uint32_t slot = 0; slot < VX_CLIENT_HOTBAR; slot++)
        if (vx_client_slot(client, VX_CLIENT_MAIN, slot, &stack) &&
            strcmp(stack.item.block, aimed->id.text) == 0)
            vx_client_hold(client, slot);
}

vx_err vx_hand_strike(const vx_hand *hand, vx_client *client) {
    if (hand->actor)
        return (vx_err)vx_client_hit(client, hand->actor, NULL);
    if (!hand->on_block || vx_client_mode_of(client) != VX_CLIENT_CREATIVE)
        return VX_OK;
    return (vx_err)vx_client_remove(client, hand->hit.at.v, NULL);
}

vx_err vx_hand_dig(vx_hand *hand, vx_client *client, bool digging, uint64_t now_ms) {
    if (!digging || !hand->on_block || vx_client_mode_of(client) != VX_CLIENT_SURVIVAL) {
        const bool had_begun = hand->dig;
        hand->dig = 0;
        return had_begun ? (vx_err)vx_client_stop_digging(client) : VX_OK;
    }
    const vx_request_fate fate = vx_client_request_fate(client, hand->dig);
    if (fate == VX_REQUEST_PENDING)
        hand->asked_ms = now_ms;
    const bool waits = fate == VX_REQUEST_PENDING || fate == VX_REQUEST_REFUSED;
    if (hand->dig && waits && vx_i3_equal(hand->dug, hand->hit.at) &&
        now_ms < hand->asked_ms + DIG_RETRY_MS)
        return VX_OK;
    hand->dug = hand->hit.at;
    hand->asked_ms = now_ms;
    return (vx_err)vx_client_remove(client, hand->dug.v, &hand->dig);
}

vx_err vx_hand_drop(vx_client *client, bool whole_stack) {
    const uint32_t slot = vx_client_held_slot(client);
    vx_client_stack stack;
    if (vx_client_mode_of(client) != VX_CLIENT_SURVIVAL ||
        !vx_client_slot(client, VX_CLIENT_MAIN, slot, &stack))
        return VX_OK;
    return (vx_err)vx_client_drop_item(client, slot, whole_stack ? stack.count : 1, NULL);
}

static float alignment(unsigned orientation, vx_ivec3 axis, vx_vec3 direction) {
    return vx_v3_dot(vx_i3_to_v3(vx_orientation_apply(orientation, axis)), direction);
}

unsigned vx_orientation_facing(vx_vec3 top, vx_vec3 away) {
    const vx_ivec3 y = vx_i3(0, 1, 0), z = vx_i3(0, 0, 1);
    unsigned tilt = 0;
    for (unsigned other = TURNS; other < VX_ORIENTATIONS; other += TURNS)
        if (alignment(other, y, top) > alignment(tilt, y, top))
            tilt = other;
    unsigned best = tilt;
    for (unsigned other = tilt + 1; other < tilt + TURNS; other++)
        if (alignment(other, z, away) > alignment(best, z, away))
            best = other;
    return best;
}

unsigned vx_hand_orientation(const vx_hand *hand, vx_vec3 top, vx_vec3 away) {
    unsigned natural = vx_orientation_facing(top, away);
    return natural / TURNS * TURNS + (natural + hand->turns) % TURNS;
}

static vx_err place(const vx_hand *hand, vx_client *client, const vx_head *head, const char *id) {
    const vx_block_types *types = vx_client_world(client)->types;
    vx_ivec3 normal = vx_side_normal(hand->hit.side), at = hand->hit.at;
    if (!(vx_block_flags(types, hand->hit.block) & VX_BLOCK_REPLACEABLE))
        at = vx_i3_add(at, normal);
    bool on_ceiling = vx_v3_dot(vx_i3_to_v3(normal), head->up) < -0.7f;
    unsigned orientation =
        vx_hand_orientation(hand, vx_v3_scale(head->up, on_ceiling ? -1 : 1), head->heading);
    return (vx_err)vx_client_place(client, at.v, id, orientation, NULL);
}

vx_err vx_hand_apply(const vx_hand *hand, vx_client *client, const vx_head *head, bool past_block,
                     bool *repeats) {
    const vx_client_mode mode = vx_client_mode_of(client);
    const int32_t *at = hand->on_block ? hand->hit.at.v : NULL;
    *repeats = mode == VX_CLIENT_CREATIVE;
    if (hand->actor)
        return (vx_err)vx_client_use(client, hand->actor, NULL);
    if (at && !past_block && vx_client_block_is_usable(client, at)) {
        *repeats = false;
        return (vx_err)vx_client_use_block(client, at, hand->hit.side, NULL);
    }
    if (mode == VX_CLIENT_CREATIVE && at && hand->choices.count) {
        const vx_block_types *types = vx_client_world(client)->types;
        return place(hand, client, head,
                     vx_block_type_of(types, hand->choices.items[hand->chosen])->id.text);
    }
    vx_client_stack held;
    if (mode != VX_CLIENT_SURVIVAL ||
        !vx_client_slot(client, VX_CLIENT_MAIN, vx_client_held_slot(client), &held))
        return VX_OK;
    *repeats = at && *held.item.block;
    return *repeats ? place(hand, client, head, held.item.block)
                    : (vx_err)vx_client_use_item(client, at, at ? hand->hit.side : 0, NULL);
}
