#include "server/game/drops.h"

#include "server/game/game.h"
#include "world/components/body.h"
#include "world/items/actor_inventory.h"
#include "world/items/dropped.h"

#define SCATTER_SPEED 1.5f /* m/s along each axis, at most */

static void spawn(vx_game *game, const vx_motion *motion, const vx_stack *stack) {
    vx_level *level = vx_game_level(game);
    if (!game->actor_store) /* the game has been saved for the last time */
        return;
    const bool full = vx_level_room(level) == 0;
    vx_actor_ref spawned;
    vx_level_lock(level);
    VX_ASSERT(vx_dropped_spawn(level, motion, stack, &spawned) == VX_OK);
    if (full)
        vx_actor_store_put_away(game->actor_store, spawned.actor);
    vx_level_unlock(level);
}

void vx_drop_stack(vx_game *game, vx_pos at, vx_vec3 velocity, const vx_stack *stack) {
    const vx_motion motion = {.position = at, .velocity = velocity, .up = VX_SIDE_POS_Y};
    vx_stack part = *stack;
    for (uint32_t left = stack->count; left; left -= part.count) {
        part.count = VX_MIN(left, VX_MAX_STACK);
        spawn(game, &motion, &part);
    }
}

void vx_scatter_stack(vx_game *game, vx_pos at, const vx_stack *stack) {
    if (!stack->count)
        return;
    vx_vec3 velocity;
    for (int axis = 0; axis < 3; axis++)
        velocity.v[axis] =
            vx_random_between(&vx_game_level(game)->random, -SCATTER_SPEED, SCATTER_SPEED);
    vx_drop_stack(game, at, velocity, stack);
}

void vx_spill_inventory(vx_game *game, vx_pos at, vx_inventory *inventory) {
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        vx_scatter_stack(game, at, &inventory->slots[slot]);
    vx_inventory_clear(inventory);
}

void vx_avatar_give_at(vx_game *game, vx_avatar *avatar, const vx_stack *stack, vx_pos at) {
    vx_stack rest = *stack;
    rest.count -= vx_inventory_add_some(avatar->belongings.main, stack);
    vx_scatter_stack(game, at, &rest);
}

/* Not the feet, from where a stack would begin partly inside the ground. */
static vx_pos middle_of(const vx_level *level, const vx_actor *actor) {
    const vx_body *body = vx_body_of(level, actor);
    const vx_pos middle =
        body ? vx_motion_centre(&body->physique, &actor->motion) : actor->motion.position;
    return vx_pos_valid(middle) ? middle : actor->motion.position;
}

void vx_avatar_give(vx_game *game, vx_avatar *avatar, const vx_stack *stack) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    vx_pos at = vx_save_settings_of(game->save)->spawn;
    if (actor)
        at = middle_of(vx_game_level(game), actor);
    else if (avatar->record.actor && !avatar->record.unplaced)
        at = avatar->record.motion.position;
    vx_avatar_give_at(game, avatar, stack, at);
}

void vx_spill_actor(vx_level *level, vx_actor *actor, vx_inventory *inventory) {
    vx_spill_inventory(level->host, middle_of(level, actor), inventory);
}

void vx_spill_transient_actors(vx_game *game) {
    vx_level *level = vx_game_level(game);
    vx_level_lock(level);
    VX_EACH (entry, &level->stores[VX_INVENTORY].entries) {
        vx_actor *actor = entry->owner;
        vx_inventory *inventory = vx_actor_inventory(level, actor);
        if (inventory && !actor->persistent && !actor->possessed)
            vx_spill_actor(level, actor, inventory);
    }
    vx_level_unlock(level);
}
