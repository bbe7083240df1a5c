#include "server/game/hand.h"

#include "server/game/drops.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/hits.h"
#include "server/game/protection.h"
#include "server/game/saving.h"
#include "world/blocks/reach.h"

static bool places(const vx_stack *stack, vx_block block) {
    return stack->count && stack->type->places == vx_block_type_number(block);
}

vx_err vx_hand_find_block(const vx_game *game, const vx_avatar *avatar, vx_block block,
                          uint32_t *slot) {
    const vx_inventory *inventory = avatar->belongings.main;
    *slot = avatar->belongings.held_slot;
    if (places(&inventory->slots[*slot], block))
        return VX_OK;
    for (*slot = 0; *slot < inventory->size; ++*slot)
        if (places(&inventory->slots[*slot], block))
            return VX_OK;
    return vx_fail(VX_ERR_REFUSED, "you have no %s", vx_block_type_of(game->types, block)->id.text);
}

static uint32_t draw_count(const vx_block_drop *drop, vx_random *random) {
    if (drop->chance < 1 && vx_random_between(random, 0, 1) >= drop->chance)
        return 0;
    const uint32_t spread = (uint32_t)(drop->max - drop->min);
    return (uint32_t)drop->min + (spread ? vx_random_below(random, spread + 1) : 0);
}

void vx_hand_harvest(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_block block) {
    const vx_items *items = vx_game_items(game);
    const vx_dig_rule *rule = vx_dig_rule_of(&items->dig_rules, block);
    const vx_item_type *tool = vx_held_tool(&avatar->belongings);
    const bool yields = (tool ? tool->level : 0) >= rule->level;
    const bool quicker =
        rule->hardness > 0 && vx_item_speed(tool, vx_block_type_of(game->types, block)) > 1;
    if (quicker || (yields && rule->level > 0))
        vx_inventory_wear(avatar->belongings.main, avatar->belongings.held_slot);
    for (size_t i = 0; yields && i < rule->drops.count; i++) {
        const vx_block_drop *drop = &rule->drops.items[i];
        const vx_stack stack = {.type = vx_item_type_named(&items->types, drop->item.text),
                                .count = draw_count(drop, &vx_game_level(game)->random)};
        if (stack.type && stack.count)
            vx_avatar_give_at(game, avatar, &stack, vx_pos_of_block_centre(at));
    }
}

/* Mods edit past any protection, so they are not told of a place that the player may not change.
 * The item can still be used there, as food must be. */
static bool is_open(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at, vx_ivec3 normal) {
    return !vx_areas_check_edit(game, avatar, at, VX_AIR) &&
           !vx_areas_check_edit(game, avatar, vx_i3_add(at, normal), VX_AIR);
}

vx_err vx_avatar_use_item(vx_game *game, vx_avatar *avatar, const vx_ivec3 *at, vx_side side) {
    vx_pos eye;
    VX_TRY(vx_avatar_begin_touch(game, avatar, &eye));
    VX_TRY(vx_saving_check_room(game));
    const vx_stack *held = vx_held_stack(&avatar->belongings);
    if (!held->count)
        return vx_fail(VX_ERR_REFUSED, "you hold nothing");
    if (held->type->missing)
        return vx_fail(VX_ERR_REFUSED, "%s cannot be used while its mod is missing",
                       held->type->id.text);
    vx_event event = {VX_ON_USE_ITEM, avatar->actor.actor, .slot = avatar->belongings.held_slot};
    if (at) {
        VX_TRY(vx_check_reach(game->world, eye, *at, (float)*game->settings->reach));
        event.at = *at;
        event.normal = vx_side_normal(side);
        event.has_optional = is_open(game, avatar, *at, event.normal);
    }
    vx_stack stack = vx_stack_copy(held, held->count); /* a handler may empty the slot */
    event.stack = &stack;
    const vx_err err = vx_events_ask(game, &event);
    vx_stack_free(&stack);
    return err;
}
