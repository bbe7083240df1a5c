#include "server/game/spectating.h"

#include "server/game/game.h"
#include "server/game/movement.h"

void vx_avatar_follow_mode(vx_game *game, vx_avatar *avatar) {
    vx_actor *actor = vx_actor_deref(avatar->actor);
    const bool spectates = avatar->belongings.mode == VX_SPECTATOR;
    if (!actor || actor->hidden == spectates)
        return;
    actor->hidden = spectates;
    vx_actor_changed(vx_game_level(game), actor);
    vx_avatar_set_flying(game, avatar, spectates);
}
