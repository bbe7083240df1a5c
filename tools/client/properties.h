/* The replicated properties of the player and of the actors in view. */
#pragma once

#include "core/map.h"

enum {
    VX_CLIENT_MAX_PROPERTIES = 1024,         /* of one actor */
    VX_CLIENT_MAX_PROPERTY_BYTES = 32 << 20, /* of all actors' names and values */
};

typedef struct vx_seen_properties {
    vx_map by_actor;
    size_t bytes;
} vx_seen_properties;

/* Properties are taken only for an actor between these two calls. */
void vx_properties_watch(vx_seen_properties *all, uint64_t actor);
void vx_properties_forget(vx_seen_properties *all, uint64_t actor);
void vx_properties_free(vx_seen_properties *all);
