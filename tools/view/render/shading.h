/* How light levels and boxes look, for blocks and actors alike. */
#pragma once

#include "core/lanes.h"
#include "world/blocks/block.h"

/* On the display, from 0 to 1: the highest ambient level, and the brightest stars. */
#define VX_DAYLIGHT 0.8f
#define VX_STARLIGHT 0.58f

/* From a level to 0..1 on the display. It climbs fast at first, so that level 3 can be read. */
static inline float vx_brightness(float level) {
    const float share = level / VX_MAX_LIGHT;
    return 0.56f * sqrtf(share) + 0.44f * share * share;
}

/* Bright light is warm, and dim light cool: red, green and blue, at no light and for each unit. */
static const float vx_dim_tint[3] = {0.80f, 0.95f, 1.40f}, vx_tint_gain[3] = {0.55f, 0.20f, -0.52f};

/* A texel in a light of 0 to 1, which is white if it `glows`. */
static inline uint32_t vx_lit_colour(uint32_t texel, float light, bool glows) {
    const vx_f4 dim = {vx_dim_tint[0], vx_dim_tint[1], vx_dim_tint[2], 0};
    const vx_f4 gain = {vx_tint_gain[0], vx_tint_gain[1], vx_tint_gain[2], 0};
    const vx_i4 channels = {(int)(texel >> 16 & 255), (int)(texel >> 8 & 255), (int)(texel & 255),
                            0};
    const vx_f4 tint = glows ? (vx_f4){1, 1, 1, 0} : dim + gain * light;
    const vx_i4 lit = vx_f4_to_i4(vx_i4_to_f4(channels) * tint * light);
    const vx_i4 kept = (lit | (lit > 255)) & 255;
    return (uint32_t)(kept[0] << 16 | kept[1] << 8 | kept[2]);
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
