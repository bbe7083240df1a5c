/* A quick way with the many faces that cover few pixels or none, four corners at a time. */
#pragma once

#include "core/lanes.h"
#include "view/render/raster.h"

/* In eye space, clockwise. */
typedef struct vx_corners {
    vx_f4 x, y, z;
} vx_corners;

typedef struct vx_speck {
    vx_f4 x, y; /* the corners, in pixels from the centre */
    vx_i4 box;  /* left, top, and just past the right and the bottom */
    float nearness;
} vx_speck;

enum { VX_SPECK_LANES = 4, VX_SPECK_TESTED_PIXELS = 256 };

typedef float vx_loose_f4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t vx_loose_i4 __attribute__((vector_size(16), aligned(4), may_alias));

static inline vx_f4 vx_f4_max(vx_f4 a, vx_f4 b) {
#ifdef __SSE2__
    return __builtin_ia32_maxps(a, b);
#else
    return (vx_f4)vx_i4_select(a > b, (vx_i4)a, (vx_i4)b);
#endif
}

static inline bool vx_lanes_any(vx_i4 mask) {
    typedef uint64_t halves __attribute__((vector_size(16)));
    return (((halves)mask)[0] | ((halves)mask)[1]) != 0;
}

/* The greatest lane of each. */
static inline vx_f4 vx_f4_greatest(vx_f4 a, vx_f4 b, vx_f4 c, vx_f4 d) {
    const vx_f4 ab = vx_f4_max(__builtin_shufflevector(a, b, 0, 1, 4, 5),
                               __builtin_shufflevector(a, b, 2, 3, 6, 7));
    const vx_f4 cd = vx_f4_max(__builtin_shufflevector(c, d, 0, 1, 4, 5),
                               __builtin_shufflevector(c, d, 2, 3, 6, 7));
    return vx_f4_max(__builtin_shufflevector(ab, cd, 0, 2, 4, 6),
                     __builtin_shufflevector(ab, cd, 1, 3, 5, 7));
}

/* False if the face surely does not show. `speck` is set if all of it is over a metre ahead. */
static inline bool vx_speck_find(const vx_raster *raster, const vx_corners *corners,
                                 vx_speck *speck) {
    if (vx_lanes_any(corners->z < 1))
        return vx_lanes_any(corners->z > 0);
    const vx_f4 nearness = 1 / corners->z, x = corners->x * nearness, y = corners->y * nearness;
    const float width = (float)raster->width, height = (float)raster->height;
    const vx_f4 size = {width, height, width, height}, outward = {-1, -1, 1, 1};
    const vx_f4 bounds =
        (vx_f4_greatest(-x, -y, x, y) + VX_BOX_MARGIN_PIXELS) * outward + size * 0.5f + 0.5f;
    const vx_i4 box = vx_f4_to_i4(-vx_f4_max(-vx_f4_max(bounds, (vx_f4){0}), -size));
    const int pixels = (box[2] - box[0]) * (box[3] - box[1]);
    if (pixels == 0)
        return false;
    const float nearest = vx_f4_greatest(nearness, nearness, nearness, nearness)[0];
    *speck = (vx_speck){x, y, box, (nearness[0] + nearness[2]) / 2};
    if (pixels > VX_SPECK_TESTED_PIXELS)
        return true;
    vx_i4 further = {0};
    for (int row = box[1]; row < box[3]; row++)
        for (int column = box[0]; column < box[2]; column += VX_SPECK_LANES)
            further |=
                *(const vx_loose_f4 *)&raster->nearness[row * raster->stride + column] < nearest;
    return vx_lanes_any(further);
}

/* In one colour, and at one depth. The edges are a little generous, so that none leaves a crack. */
static inline void vx_speck_fill(const vx_raster *raster, const vx_speck *speck, uint32_t colour) {
    const vx_f4 dx = __builtin_shufflevector(speck->x, speck->x, 1, 2, 3, 0) - speck->x;
    const vx_f4 dy = __builtin_shufflevector(speck->y, speck->y, 1, 2, 3, 0) - speck->y;
    const vx_i4 box = speck->box;
    const size_t stride = raster->stride;
    /* Each edge's value at the box's first pixel. It is not negative inside. */
    const vx_f4 first = dx * ((float)box[1] + 0.5f - (float)raster->height / 2 - speck->y) -
                        dy * ((float)box[0] + 0.5f - (float)raster->width / 2 - speck->x) + 0.005f;
    const vx_f4 nearness = (vx_f4){0} + speck->nearness;
    vx_f4 across = {0, 1, 2, 3};
    for (int column = box[0]; column < box[2]; column += VX_SPECK_LANES, across += 4.0f) {
        vx_f4 a = first[0] - dy[0] * across, b = first[1] - dy[1] * across,
              c = first[2] - dy[2] * across, d = first[3] - dy[3] * across;
        float *depths = &raster->nearness[box[1] * stride + column];
        uint32_t *pixels = &raster->colours[box[1] * stride + column];
        for (int row = box[1]; row < box[3]; row++, depths += stride, pixels += stride) {
            const vx_f4 before = *(vx_loose_f4 *)depths;
            const vx_i4 outside = ((vx_i4)a | (vx_i4)b | (vx_i4)c | (vx_i4)d) < 0;
            const vx_i4 mask = (before < nearness) & ~outside;
            *(vx_loose_f4 *)depths = (vx_f4)vx_i4_select(mask, (vx_i4)nearness, (vx_i4)before);
            *(vx_loose_i4 *)pixels =
                vx_i4_select(mask, (vx_i4){0} + (int32_t)colour, *(vx_loose_i4 *)pixels);
            a += dx[0];
            b += dx[1];
            c += dx[2];
            d += dx[3];
        }
    }
}
