/* Keeps each avatar's record in the store up to date. */
#pragma once

#include "server/game/avatar.h"

/* Writes the record, with the state of the actor if there is one. */
void vx_avatar_save(vx_game *game, vx_avatar *avatar);
/* Writes those whose properties or belongings have changed, and every few seconds those who have
 * moved. */
void vx_avatars_save_due(vx_game *game);
void vx_avatars_save_all(vx_game *game);
