/* Keeps an arriving player out of other bodies. Clients cannot predict a push. */
#pragma once

#include "world/components/body.h"

/* If another body than `self` is at `motion`, moves that to the nearest free place to which `body`
 * could walk. With none near, leaves it as it is. */
void vx_find_free_spot(vx_level *level, const vx_body *body, vx_actor_id self, vx_motion *motion);
