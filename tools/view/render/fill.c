/* It is built a second time for AVX2. */
#include "view/render/fill.h"

#include "view/render/shading.h"
#include "view/render/vectors.h"

enum { OPAQUE = -0x1000000, FLOAT_BIAS = 127, FLOAT_FRACTION_BITS = 23 };

/* Eight pixels of one row. */
typedef struct run {
    ints mask;
    floats z, across, down;
} run;

INLINE void keep_within_quad(floats *share) {
    const floats rest = 0.9999f - (floats)AT_LEAST_0(*share);
    *share = 0.9999f - (floats)AT_LEAST_0(rest);
}

INLINE void sample(const vx_quad *quad, const vx_quad_fill *fill, const run *at, ints *texels) {
    const floats blur = at->z * at->z * at->z * fill->blur;
    const ints halvings = (((ints)blur >> FLOAT_FRACTION_BITS & 255) - FLOAT_BIAS) >> 1;
    const ints wanted = quad->texture->bits - AT_LEAST_0(halvings);
    const floats side = (floats)((AT_LEAST_0(wanted) + FLOAT_BIAS) << FLOAT_FRACTION_BITS);
    const ints last = TO_INTS(side) - 1;
    const ints u = TO_INTS((quad->u[0] + (quad->u[1] - quad->u[0]) * at->across) * side) & last;
    const ints v = TO_INTS((quad->v[0] + (quad->v[1] - quad->v[0]) * at->down) * side) & last;
    const ints i = TO_INTS((side + TO_FLOATS(v)) * side) + u;
    const int32_t *all = (const int32_t *)quad->texture->texels;
    *texels = (ints){all[i[0]], all[i[1]], all[i[2]], all[i[3]],
                     all[i[4]], all[i[5]], all[i[6]], all[i[7]]};
}

INLINE void shade(const vx_quad *quad, const run *at, ints *colours) {
    const floats top = quad->light[0] + (quad->light[1] - quad->light[0]) * at->across;
    const floats bottom = quad->light[3] + (quad->light[2] - quad->light[3]) * at->across;
    const floats light = top + (bottom - top) * at->down;
    floats red = light, green = light, blue = light;
    if (!quad->glows) {
        red *= vx_dim_tint[0] + vx_tint_gain[0] * light;
        green *= vx_dim_tint[1] + vx_tint_gain[1] * light;
        blue *= vx_dim_tint[2] + vx_tint_gain[2] * light;
    }
    const ints r = 255 - TO_INTS(TO_FLOATS(*colours >> 16 & 255) * red * quad->tint[0]);
    const ints g = 255 - TO_INTS(TO_FLOATS(*colours >> 8 & 255) * green * quad->tint[1]);
    const ints b = 255 - TO_INTS(TO_FLOATS(*colours & 255) * blue * quad->tint[2]);
    *colours = ~((AT_LEAST_0(r) & 255) << 16 | (AT_LEAST_0(g) & 255) << 8 | (AT_LEAST_0(b) & 255));
}

INLINE void paint(const vx_quad *quad, const vx_quad_fill *fill, run *at, ints *colours) {
    keep_within_quad(&at->across);
    keep_within_quad(&at->down);
    sample(quad, fill, at, colours);
    if (quad->cut_out)
        at->mask &= NEGATIVE(*colours);
    shade(quad, at, colours);
}

INLINE void fill_rows(const vx_raster *raster, const vx_quad *quad, const vx_quad_fill *fill) {
    const bool black =
        !quad->cut_out && quad->light[0] + quad->light[1] + quad->light[2] + quad->light[3] == 0;
    const floats first = (floats){0, 1, 2, 3, 4, 5, 6, 7} +
                         ((float)fill->box.left + 0.5f - (float)raster->width / 2);
    for (int y = fill->box.top; y < fill->box.bottom; y++) {
        const float py = (float)y + 0.5f - (float)raster->height / 2;
        floats px = first;
        bool entered = false;
        for (int x = fill->box.left; x < fill->box.right;
             x += VX_FILL_LANES, px += (float)VX_FILL_LANES) {
            const floats down = PLANE_AT(fill->edges[0], px, py),
                         across = PLANE_AT(fill->edges[3], px, py);
            run at;
            at.mask = ~NEGATIVE((ints)down | (ints)across | (ints)PLANE_AT(fill->edges[1], px, py) |
                                (ints)PLANE_AT(fill->edges[2], px, py));
            if (!any(&at.mask)) {
                if (entered)
                    break;
                continue;
            }
            entered = true;
            floats *depths = (floats *)&raster->nearness[y * raster->stride + x];
            const floats nearness = PLANE_AT(fill->nearness, px, py);
            at.mask &= NEGATIVE(*depths - nearness);
            if (!any(&at.mask))
                continue;
            ints colours = (ints){0} + OPAQUE;
            if (!black) {
                at.z = 1 / nearness;
                at.across = across * at.z * fill->edge_scale;
                at.down = down * at.z * fill->edge_scale;
                paint(quad, fill, &at, &colours);
            }
            ints *pixels = (ints *)&raster->colours[y * raster->stride + x];
            *pixels ^= (*pixels ^ colours) & at.mask;
            *depths = (floats)(((ints)*depths & ~at.mask) | ((ints)nearness & at.mask));
        }
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void
fill_rows_avx2(const vx_raster *raster, const vx_quad *quad, const vx_quad_fill *fill) {
    /* Copies, which the stores to the picture cannot alias. */
    const vx_raster target = *raster;
    const vx_quad source = *quad;
    const vx_quad_fill planes = *fill;
    fill_rows(&target, &source, &planes);
}
#endif

void vx_fill_quad(vx_raster *raster, const vx_quad *quad, const vx_quad_fill *fill) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        fill_rows_avx2(raster, quad, fill);
        return;
    }
#endif
    fill_rows(raster, quad, fill);
}

bool vx_fill_any_further(const vx_raster *raster, vx_pixel_box box, float nearness) {
    for (int y = box.top; y < box.bottom; y++) {
        for (int x = box.left; x < box.right; x += VX_FILL_LANES) {
            const ints further =
                NEGATIVE(*(const floats *)&raster->nearness[y * raster->stride + x] - nearness);
            if (any(&further))
                return true;
        }
    }
    return false;
}
