/* Shapes as resources: game/MOD/shapes/NAME.json. */
#pragma once

#include "core/resource.h"

/* Its instances are vx_shape. */
extern const vx_resource_type vx_shape_resource;
