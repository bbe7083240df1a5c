#include "server/game/block_use.h"

#include "server/game/edits.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/protection.h"
#include "server/game/saving.h"

/* A shape has faces inside its cube, so only an eye behind the whole cube is ruled out. */
static bool faces_eye(vx_pos eye, vx_ivec3 at, vx_side side) {
    const float ahead = vx_pos_delta(vx_pos_of_block_centre(at), eye).v[side / 2];
    return (side % 2 ? -ahead : ahead) > -0.5f;
}

vx_err vx_avatar_use_block(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_side side) {
    vx_block block;
    vx_pos eye;
    VX_TRY(vx_avatar_reach_block(game, avatar, at, &eye, &block));
    if (game->engine->state != VX_GAME_PLAYING)
        return vx_fail(VX_ERR_REFUSED, "the game is not running");
    VX_TRY(vx_areas_check_use(game, avatar, at));
    const vx_block_type *type = vx_block_type_of(game->types, block);
    if (vx_block_type_number(block) == VX_AIR)
        return vx_fail(VX_ERR_REFUSED, "there is nothing to use");
    if (type->flags & VX_BLOCK_MISSING)
        return vx_fail(VX_ERR_REFUSED, "%s cannot be used while its mod is missing", type->id.text);
    if (!faces_eye(eye, at, side))
        return vx_fail(VX_ERR_REFUSED, "that side of the block is turned away from you");
    VX_TRY(vx_saving_check_room(game));
    return vx_events_ask(game,
                         &(vx_event){VX_ON_USE_BLOCK, avatar->actor.actor, .text = type->id.text,
                                     .at = at, .normal = vx_side_normal(side), .side = (int)side});
}
