/* A box around its actor that leads to another world or server. The host moves those who enter it.
 */
#pragma once

#include "world/level/builtin.h"
#include "world/level/component.h"

/* In metres; so that its actor is loaded as soon as somebody arrives inside it. */
enum { VX_MAX_PORTAL_SIZE = 32 };

#define VX_PORTAL_CLASS "base:portal"

typedef struct vx_portal {
    vx_vec3 size;
    char world[33];
    char place[96];
    char server[33];

    /* What `place` says. */
    enum { VX_PORTAL_TO_LAST_PLACE, VX_PORTAL_TO_SPAWN, VX_PORTAL_TO_POSITION } leads;
    vx_pos position;
} vx_portal;

extern const vx_component_type vx_portal_type;

/* `centre` is where its actor is. */
bool vx_portal_holds(const vx_portal *portal, vx_pos centre, vx_pos point);
