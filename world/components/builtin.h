/* The components and classes that every engine has. */
#pragma once

#include "world/level/component.h"

/* Registered first and in this order, so these are their kinds. */
enum { VX_BODY, VX_CONTROLLER, VX_BUILTIN_COMPONENTS };

#define VX_PLAYER_CLASS "base:player"

vx_err vx_builtins_register(vx_factory *factory);
