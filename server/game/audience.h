/* How many players are near enough to each chunk to be sent its field. */
#pragma once

#include "core/map.h"
#include "server/game/avatar.h"

enum { VX_FIELD_MARGIN = 5 }; /* metres around a player's feet */

/* All zeroes is an empty one. */
typedef struct vx_audience {
    vx_map by_chunk; /* of counts; see vx_audience_of() */
} vx_audience;

/* Starts afresh, from where the players are now. */
void vx_audience_count(vx_audience *audience, const vx_avatar_list *players);
size_t vx_audience_of(const vx_audience *audience, vx_ivec3 chunk);
void vx_audience_free(vx_audience *audience);
