/* The components that every engine has. */
#pragma once

#include "world/level/factory.h"

/* Registered first and in this order, so these are their kinds. */
enum {
    VX_BODY,
    VX_CONTROLLER,
    VX_HEALTH,
    VX_AUDIO_SOURCE,
    VX_TRIGGER,
    VX_ANIMATOR,
    VX_INVENTORY,
    VX_DROPPED,
    VX_RIDER,
    VX_PROJECTILE,
    VX_PORTAL,
    VX_BUILTIN_COMPONENTS
};

/* The base game defines it, with a body and a controller at least. */
#define VX_PLAYER_CLASS "base:player"
