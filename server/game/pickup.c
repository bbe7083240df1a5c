#include "server/game/pickup.h"

#include "server/game/drops.h"
#include "server/game/edits.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "world/components/body.h"
#include "world/components/health.h"
#include "world/items/dropped.h"

#define PICKUP_RADIUS 1.8f /* m from the knees, so that it reaches down a step of one block */
#define THROW_SPEED 7.0f   /* m/s */
#define THROW_LIFT 2.5f

enum {
    THROWER_WAITS_MS = 2000,
    VETOED_WAITS_MS = 1000,
    STEPS_PER_LOOK = 8,
    PICKUPS_PER_LOOK = 8,
};

static void bar(const vx_level *level, vx_dropped *dropped, vx_actor_id player, int ms) {
    dropped->barred = player;
    dropped->barred_until = level->tick + (uint64_t)ms / VX_STEP_MS;
}

/* Of one who has a body. */
static vx_pos middle_of(const vx_level *level, const vx_actor *player) {
    const vx_pos middle = vx_motion_centre(&vx_body_of(level, player)->physique, &player->motion);
    return vx_pos_valid(middle) ? middle : player->motion.position;
}

/* ---- Throwing ---- */

static vx_err check_throw(const vx_game *game, const vx_avatar *avatar) {
    vx_pos eye;
    VX_TRY(vx_avatar_eye(game, avatar, &eye));
    VX_TRY(vx_saving_check_room(game));
    if (vx_level_room(vx_game_level(game)) == 0)
        return vx_fail(VX_ERR_LIMIT, "the world has no room for another dropped item");
    return VX_OK;
}

static vx_err throw_stack(vx_game *game, vx_avatar *avatar, uint32_t slot, const vx_stack *stack) {
    vx_level *level = vx_game_level(game);
    vx_actor *player = avatar->actor.actor;
    VX_TRY(vx_events_ask(game, &(vx_event){VX_ON_DROP, player, .stack = stack}));
    VX_TRY(check_throw(game, avatar));
    const vx_stack *held = &avatar->belongings.main->slots[slot];
    if (held->count < stack->count || !vx_stack_same_kind(held, stack))
        return vx_fail(VX_ERR_REFUSED, "that slot has just changed");
    const vx_vec3 up = vx_i3_to_v3(vx_side_normal(player->motion.up));
    const vx_motion motion = {
        .position = middle_of(level, player),
        .velocity = vx_v3_add(vx_v3_scale(player->look, THROW_SPEED), vx_v3_scale(up, THROW_LIFT)),
        .up = player->motion.up};
    vx_actor_ref thrown;
    VX_TRY(vx_dropped_spawn(level, &motion, stack, &thrown));
    bar(level, vx_component_get(level, thrown.actor, VX_DROPPED), player->id, THROWER_WAITS_MS);
    vx_inventory_remove(avatar->belongings.main, slot, stack->count);
    return VX_OK;
}

vx_err vx_avatar_throw(vx_game *game, vx_avatar *avatar, uint32_t slot, uint32_t count) {
    const vx_inventory *inventory = avatar->belongings.main;
    VX_TRY(vx_avatar_charge_edit(game, avatar));
    VX_TRY(check_throw(game, avatar));
    if (slot >= inventory->size || !count || !inventory->slots[slot].count)
        return vx_fail(VX_ERR_REFUSED, "there is nothing to drop");
    vx_stack stack =
        vx_stack_copy(&inventory->slots[slot], VX_MIN(count, inventory->slots[slot].count));
    vx_level_lock(vx_game_level(game));
    const vx_err err = throw_stack(game, avatar, slot, &stack);
    vx_stack_free(&stack);
    return vx_events_unlock(game, err);
}

/* ---- Picking up ---- */

static bool can_pick_up(const vx_level *level, const vx_avatar *avatar) {
    const vx_actor *player = vx_actor_deref(avatar->actor);
    if (!player || player->state != VX_ACTOR_ALIVE || player->hidden || !avatar->announced ||
        avatar->inputs.held)
        return false;
    const vx_health *health = vx_health_of(level, player);
    return !health || health->health > 0;
}

/* As many as fit. It borrows the data. */
static vx_stack offer(const vx_level *level, const vx_avatar *avatar, const vx_actor *actor) {
    vx_dropped *dropped = vx_dropped_of(level, actor);
    if (!dropped || (dropped->barred == avatar->actor.id && level->tick < dropped->barred_until))
        return (vx_stack){0};
    vx_stack stack = vx_dropped_stack(level, dropped);
    stack.count = VX_MIN(stack.count, vx_inventory_room(avatar->belongings.main, &stack));
    return stack;
}

static void pick_up(vx_game *game, vx_avatar *avatar, vx_actor *actor, const vx_stack *offered) {
    vx_level *level = vx_game_level(game);
    vx_stack asked = vx_stack_copy(offered, offered->count);
    const vx_err err =
        vx_events_ask(game, &(vx_event){VX_ON_PICKUP, avatar->actor.actor, actor, .stack = &asked});
    vx_stack left = offer(level, avatar, actor);
    if (left.count && err) {
        bar(level, vx_dropped_of(level, actor), avatar->actor.id, VETOED_WAITS_MS);
    } else if (left.count && can_pick_up(level, avatar) && vx_stack_same_kind(&left, &asked)) {
        left.count = VX_MIN(left.count, asked.count);
        vx_dropped_take(level, actor, vx_inventory_add_some(avatar->belongings.main, &left));
    }
    vx_stack_free(&asked);
}

static void look_around(vx_game *game, vx_avatar *avatar) {
    vx_level *level = vx_game_level(game);
    const vx_pos middle = middle_of(level, avatar->actor.actor);
    const vx_pos feet = avatar->actor.actor->motion.position;
    const vx_pos knees = vx_pos_move(feet, vx_v3_scale(vx_pos_delta(feet, middle), 0.5f));
    vx_actor *chosen[PICKUPS_PER_LOOK]; /* handlers may search too */
    size_t count = 0;
    vx_level_search(level, knees, PICKUP_RADIUS, &game->nearby);
    for (size_t i = 0; i < game->nearby.count && count < PICKUPS_PER_LOOK; i++) {
        vx_actor *actor = game->nearby.items[i];
        if (offer(level, avatar, actor).count && vx_dropped_in_sight(level, actor, middle))
            chosen[count++] = actor;
    }
    for (size_t i = 0; i < count && can_pick_up(level, avatar); i++) {
        const vx_stack offered = offer(level, avatar, chosen[i]);
        if (offered.count)
            pick_up(game, avatar, chosen[i], &offered);
    }
}

void vx_pickup_step(vx_game *game) {
    vx_level *level = vx_game_level(game);
    if (!level->stores[VX_DROPPED].entries.count || game->engine->state != VX_GAME_PLAYING)
        return;
    const bool full =
        game->common->saving.status.full; /* then none is picked up, so none may vanish */
    vx_dropped_step(level, full ? 0 : (int32_t)*game->settings->dropped_item_minutes,
                    &game->nearby);
    if (full)
        return;
    vx_level_lock(level);
    for (size_t i = level->tick % STEPS_PER_LOOK; i < game->players.count; i += STEPS_PER_LOOK)
        if (can_pick_up(level, game->players.items[i]))
            look_around(game, game->players.items[i]);
    vx_level_unlock(level);
}
