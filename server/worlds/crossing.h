/* The moment of a move between worlds. */
#pragma once

#include "server/worlds/worlds.h"

/* Between frames. Takes the avatar's actor out of its world and makes it anew in `to`, which may be
 * the same. Its belongings there must have been checked. A zero `look` leaves that to the world. */
void vx_avatar_cross(vx_worlds *worlds, vx_avatar *avatar, vx_game *to, const vx_motion *motion,
                     vx_vec3 look);
