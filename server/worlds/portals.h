/* Sends players on who step into a portal. One who arrives inside it must step out first. */
#pragma once

#include "server/worlds/worlds.h"

typedef struct vx_portals vx_portals;

/* For why a portal has not worked. */
typedef void vx_portal_teller(void *user, const vx_avatar *avatar, const char *text);

vx_portals *vx_portals_create(vx_worlds *worlds, vx_portal_teller *tell, void *user) VX_ALLOCATES;
/* Once a step, before vx_travel_step(). */
void vx_portals_step(vx_portals *self);
/* After the worlds. */
void vx_portals_destroy(vx_portals *self);
