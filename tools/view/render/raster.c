#include "view/render/raster.h"

#include <float.h>

#include "view/render/fill.h"

#define NEAR_METRES 0.01f
#define DEPTH_SLACK 1.02f /* lets a line or a point show on the surface that it lies in */

/* What some points cover, in pixels from the centre. */
typedef struct extent {
    float left, top, right, bottom;
} extent;

static const extent nothing = {FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX};

static void clear(vx_raster *raster, int width, int height) {
    const size_t stride = (size_t)width + VX_FILL_LANES, count = stride * height;
    if (raster->width != width || raster->height != height) {
        raster->width = width;
        raster->height = height;
        raster->stride = stride;
        raster->colours = vx_realloc(raster->colours, count, sizeof(uint32_t));
        raster->nearness = vx_realloc(raster->nearness, count, sizeof(float));
    }
    memset(raster->nearness, 0, count * sizeof(float));
    /* The padding hides everything. */
    for (size_t row = 0; row < count; row += stride)
        for (size_t x = (size_t)width; x < stride; x++)
            raster->nearness[row + x] = FLT_MAX;
}

void vx_raster_begin(vx_raster *raster, const vx_canvas *canvas, vx_vec3 forward, vx_vec3 up,
                     float fov) {
    clear(raster, canvas->width, canvas->height);
    raster->focal = (float)canvas->height / 2 / tanf(fov * (float)M_PI / 360);
    forward = vx_v3_unit(forward);
    const vx_vec3 right = vx_v3_unit(vx_v3_cross(forward, up));
    raster->axes[0] = vx_v3_scale(right, raster->focal);
    raster->axes[1] = vx_v3_scale(vx_v3_cross(forward, right), raster->focal);
    raster->axes[2] = forward;
}

void vx_raster_free(vx_raster *raster) {
    free(raster->colours);
    free(raster->nearness);
    *raster = (vx_raster){0};
}

static inline void include_point(extent *covered, vx_vec3 point) {
    const float nearness = 1 / point.z, x = point.x * nearness, y = point.y * nearness;
    *covered = (extent){VX_MIN(covered->left, x), VX_MIN(covered->top, y),
                        VX_MAX(covered->right, x), VX_MAX(covered->bottom, y)};
}

static vx_vec3 between(vx_vec3 from, vx_vec3 to, float share) {
    return vx_v3_add(from, vx_v3_scale(vx_v3_sub(to, from), share));
}

static vx_vec3 near_crossing(vx_vec3 from, vx_vec3 to) {
    vx_vec3 point = between(from, to, (NEAR_METRES - from.z) / (to.z - from.z));
    point.z = NEAR_METRES;
    return point;
}

/* An edge's start if it is in front of the near plane, and the place where it crosses that. */
static inline void include_edge(extent *covered, vx_vec3 from, vx_vec3 to) {
    if (from.z >= NEAR_METRES)
        include_point(covered, from);
    if ((from.z >= NEAR_METRES) != (to.z >= NEAR_METRES))
        include_point(covered, near_crossing(from, to));
}

/* The first pixel whose centre lies past the coordinate. */
static inline int pixel_after(float coordinate, int size) {
    const float pixel = coordinate + (float)size / 2 + 0.5f;
    return pixel > 0 ? (int)VX_MIN(pixel, (float)size) : 0;
}

/* False if it holds no pixel. */
static inline bool to_pixels(const vx_raster *raster, extent covered, vx_pixel_box *box) {
    *box = (vx_pixel_box){pixel_after(covered.left - VX_BOX_MARGIN_PIXELS, raster->width),
                          pixel_after(covered.top - VX_BOX_MARGIN_PIXELS, raster->height),
                          pixel_after(covered.right + VX_BOX_MARGIN_PIXELS, raster->width),
                          pixel_after(covered.bottom + VX_BOX_MARGIN_PIXELS, raster->height)};
    return box->left < box->right && box->top < box->bottom;
}

/* Edges are planes through the eye, so the quad itself is never cut: only its bounds are. */
void vx_raster_quad(vx_raster *raster, const vx_quad *quad) {
    const vx_vec3 *corners = quad->corners;
    const vx_vec3 normal =
        vx_v3_cross(vx_v3_sub(corners[1], corners[0]), vx_v3_sub(corners[3], corners[0]));
    const float volume = vx_v3_dot(normal, corners[0]);
    if (!(volume > 0))
        return;
    extent covered = nothing;
    for (int i = 0; i < 4; i++)
        include_edge(&covered, corners[i], corners[(i + 1) % 4]);
    vx_quad_fill fill;
    if (!to_pixels(raster, covered, &fill.box))
        return;
    for (int i = 0; i < 4; i++)
        fill.edges[i] = vx_v3_cross(corners[i], corners[(i + 1) % 4]);
    fill.edge_scale = 1 / volume;
    fill.nearness = vx_v3_scale(normal, fill.edge_scale);
    const vx_vec3 slope =
        vx_v3(fill.nearness.x * raster->focal, fill.nearness.y * raster->focal, fill.nearness.z);
    const float texels = (float)(1 << quad->texture->bits) / (quad->span * raster->focal);
    fill.blur = 2 * texels * texels * vx_v3_length(slope);
    vx_fill_quad(raster, quad, &fill);
}

bool vx_raster_may_show(const vx_raster *raster, vx_vec3 min, vx_vec3 max) {
    vx_vec3 corners[8];
    float nearest = FLT_MAX;
    for (int i = 0; i < 8; i++) {
        corners[i] = vx_raster_to_eye(
            raster, vx_v3(i & 1 ? max.x : min.x, i & 2 ? max.y : min.y, i & 4 ? max.z : min.z));
        nearest = VX_MIN(nearest, corners[i].z);
    }
    extent covered = nothing;
    for (int i = 0; i < 8; i++)
        for (int bit = 1; bit < (nearest < NEAR_METRES ? 8 : 2); bit *= 2)
            include_edge(&covered, corners[i], corners[i ^ bit]);
    vx_pixel_box box;
    return to_pixels(raster, covered, &box) &&
           vx_fill_any_further(raster, box, DEPTH_SLACK / VX_MAX(nearest, NEAR_METRES));
}

static bool find_pixel(const vx_raster *raster, vx_vec3 point, int *x, int *y) {
    if (!(point.z >= NEAR_METRES))
        return false;
    const float column = point.x / point.z + (float)raster->width / 2;
    const float row = point.y / point.z + (float)raster->height / 2;
    if (!(column >= 0 && column < (float)raster->width && row >= 0 && row < (float)raster->height))
        return false;
    *x = (int)column;
    *y = (int)row;
    return true;
}

static bool shows(const vx_raster *raster, int x, int y, float z) {
    return raster->nearness[y * raster->stride + x] * z <= DEPTH_SLACK;
}

bool vx_raster_project(const vx_raster *raster, vx_vec3 point, int *x, int *y) {
    return find_pixel(raster, point, x, y) && shows(raster, *x, *y, point.z);
}

static void plot(const vx_raster *raster, vx_canvas *canvas, vx_vec3 point, uint32_t colour,
                 bool bold) {
    int x, y;
    if (!find_pixel(raster, point, &x, &y))
        return;
    const bool seen = shows(raster, x, y, point.z);
    uint32_t *pixel = &canvas->pixels[y * canvas->width + x];
    if (seen || (bold && (x ^ y) & 4))
        pixel[0] = colour;
    if (seen && bold && x > 0 && y > 0)
        pixel[-1] = pixel[-canvas->width] = colour;
}

static void draw_line(const vx_raster *raster, vx_canvas *canvas, vx_vec3 from, vx_vec3 to,
                      uint32_t colour, bool bold) {
    if (from.z < NEAR_METRES && to.z < NEAR_METRES)
        return;
    /* Each step moves less than a pixel, wherever in the picture it falls. */
    const vx_vec3 whole = vx_v3_sub(to, from);
    const float pace = VX_MAX(fabsf(whole.x), fabsf(whole.y)) +
                       fabsf(whole.z) * (float)VX_MAX(raster->width, raster->height) / 2;
    const float least = 1.0f / (4 * VX_CANVAS_MAX_SIDE);
    float share = 0;
    while (share <= 1) {
        const vx_vec3 point = between(from, to, share);
        plot(raster, canvas, point, colour | 0xff000000, bold);
        share += VX_MAX(fabsf(point.z) / (pace + 1), least);
    }
}

void vx_raster_line(const vx_raster *raster, vx_canvas *canvas, vx_vec3 from, vx_vec3 to,
                    uint32_t colour) {
    draw_line(raster, canvas, from, to, colour, false);
}

void vx_raster_bold_line(const vx_raster *raster, vx_canvas *canvas, vx_vec3 from, vx_vec3 to,
                         uint32_t colour) {
    draw_line(raster, canvas, from, to, colour, true);
}
