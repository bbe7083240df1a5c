/* Sends players on who step into a portal. One who arrives inside it must step out first. */
#pragma once

#include "server/worlds/worlds.h"

typedef struct vx_portals vx_portals;

typedef struct vx_portal_host {
    /* For why a portal has not worked. */
    void (*tell)(void *user, const vx_avatar *avatar, const char *text);
    /* To another server or a group. `world` may be empty. */
    vx_err (*transfer)(void *user, const vx_avatar *avatar, const char *server, const char *world);
    void *user;
} vx_portal_host;

vx_portals *vx_portals_create(vx_worlds *worlds, vx_portal_host host) VX_ALLOCATES;
/* Once a step, before vx_travel_step(). */
void vx_portals_step(vx_portals *self);
/* After the worlds. */
void vx_portals_destroy(vx_portals *self);
