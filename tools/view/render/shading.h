/* How light levels, distance and boxes look, for blocks and actors alike. */
#pragma once

#include "world/blocks/block.h"

/* From a level to 0..1 on the display. It climbs fast at first, so that level 3 can be read. */
static inline float vx_brightness(float level) {
    const float share = level / VX_MAX_LIGHT;
    return 0.56f * sqrtf(share) + 0.44f * share * share;
}

/* 1 nearby, and 0 from `range` metres on. */
static inline float vx_fade(vx_vec3 offset, float range) {
    const float left = 2.5f * (1 - vx_v3_dot(offset, offset) / (range * range));
    return VX_CLAMP(left, 0.0f, 1.0f);
}

/* Levels have no direction, so faces are told apart by how they lie to the viewer's up. */
static inline float vx_relief(vx_vec3 normal, vx_vec3 up) {
    return 0.84f + 0.16f * vx_v3_dot(normal, up) - 0.14f * normal.x * normal.x;
}

/* A side's corners, clockwise from its texture's top left. Bit n means the box's far end on axis n.
 */
static inline unsigned vx_side_corner(vx_side side, int corner) {
    static const uint8_t corners[VX_SIDE_COUNT][4] = {{7, 3, 1, 5}, {2, 6, 4, 0}, {2, 3, 7, 6},
                                                      {4, 5, 1, 0}, {6, 7, 5, 4}, {3, 2, 0, 1}};
    return corners[side][corner];
}
