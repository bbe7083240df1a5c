#include "server/game/modes.h"

#include "server/game/events.h"
#include "server/game/spectating.h"

void vx_avatar_set_mode(vx_game *game, vx_avatar *avatar, vx_mode mode) {
    const bool differs = mode != avatar->belongings.mode;
    vx_belongings_choose_mode(&avatar->belongings, mode);
    vx_avatar_follow_mode(game, avatar);
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (differs && actor && avatar->announced)
        vx_events_tell(game, (vx_event){VX_ON_MODE, actor, .text = vx_mode_names[mode]});
}
