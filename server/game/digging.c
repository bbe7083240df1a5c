#include "server/game/digging.h"

#include "server/game/edits.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/presence.h"
#include "world/blocks/reach.h"

enum { STEPS_PER_REACH_CHECK = 4 };

static vx_err check_unchanged(const vx_game *game, const vx_avatar *avatar, const vx_dig *dig) {
    vx_block block;
    if (avatar->belongings.mode != VX_SURVIVAL)
        return vx_fail(VX_ERR_REFUSED, "your mode has changed");
    if (vx_held_tool(&avatar->belongings) != dig->tool)
        return vx_fail(VX_ERR_REFUSED, "you have changed your tool");
    if (!vx_world_block(game->world, dig->at, &block) || block != dig->block)
        return vx_fail(VX_ERR_REFUSED, "that block has just changed");
    return VX_OK;
}

vx_err vx_dig_begin(vx_game *game, vx_avatar *avatar, vx_ivec3 at) {
    vx_dig dig = {.active = true, .at = at, .tool = vx_held_tool(&avatar->belongings)};
    VX_TRY(vx_avatar_charge_edit(game, avatar));
    VX_TRY(vx_avatar_check_removal(game, avatar, at, &dig.block));
    const vx_block_type *type = vx_block_type_of(game->types, dig.block);
    const float hardness = vx_dig_rule_of(&vx_game_items(game)->dig_rules, dig.block)->hardness;
    vx_event event = {VX_ON_DIG, avatar->actor.actor, .text = type->id.text, .at = at,
                      .number = (double)hardness / (double)vx_item_speed(dig.tool, type)};
    VX_TRY(vx_events_ask(game, &event));
    VX_TRY(check_unchanged(game, avatar, &dig));
    const uint64_t steps = (uint64_t)(event.number * 1000 / VX_STEP_MS + 0.5);
    if (steps == 0)
        return vx_avatar_finish_removal(game, avatar, at);
    dig.ends = vx_game_tick(game) + steps;
    avatar->dig = dig;
    return VX_OK;
}

static vx_err check_reach(const vx_game *game, const vx_avatar *avatar) {
    vx_pos eye;
    VX_TRY(vx_avatar_eye(game, avatar, &eye));
    return (avatar->dig.ends - vx_game_tick(game)) % STEPS_PER_REACH_CHECK
               ? VX_OK
               : vx_check_reach(game->world, eye, avatar->dig.at, (float)*game->settings->reach);
}

vx_err vx_dig_continue(vx_game *game, vx_avatar *avatar) {
    vx_dig *dig = &avatar->dig;
    dig->active = false;
    VX_TRY(check_unchanged(game, avatar, dig));
    if (vx_game_tick(game) >= dig->ends)
        return vx_avatar_finish_removal(game, avatar, dig->at);
    VX_TRY(check_reach(game, avatar));
    dig->active = true;
    return VX_OK;
}
