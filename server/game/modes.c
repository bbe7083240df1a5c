#include "server/game/modes.h"

void vx_avatar_set_mode(vx_game *game, vx_avatar *avatar, vx_mode mode) {
    (void)game;
    vx_belongings_choose_mode(&avatar->belongings, mode);
}
