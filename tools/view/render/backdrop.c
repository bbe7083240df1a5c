#include "view/render/backdrop.h"

#include "core/random.h"
#include "view/render/vectors.h"

#define HAZE_HEIGHT 0.3f /* the sine of the angle at which the sky is halfway to its zenith */
#define CLEAR_SHARE 0.7f /* of the range's square, within which nothing fades */
#define SUN_RADIUS 0.04f /* both are tangents */
#define GLOW_RADIUS 0.17f

enum { SUN_COLOUR = 0xfff6dc, STAR_PIXEL_ROWS = 900 };

void vx_stars_scatter(vx_star stars[VX_STARS]) {
    static const uint32_t tints[] = {0xffffff, 0xffffff, 0xc0d4ff, 0xa8c0ff, 0xffe8c0, 0xffc8a8};
    const vx_vec3 pole = vx_v3_unit(vx_v3(0.3f, 0.6f, 0.75f));
    vx_random random = {1};
    for (int i = 0; i < VX_STARS; i++) {
        const float y = vx_random_between(&random, -1, 1), radius = sqrtf(1 - y * y);
        const float turn = vx_random_between(&random, 0, 2 * (float)M_PI);
        vx_vec3 way = vx_v3(radius * cosf(turn), y, radius * sinf(turn));
        if (i % 3 == 0) /* some crowd into a band */
            way = vx_v3_sub(way, vx_v3_scale(pole, 0.85f * vx_v3_dot(way, pole)));
        const float rank = vx_random_between(&random, 0, 1);
        const uint32_t weight = (uint32_t)(95 + 160 * rank * rank);
        const uint32_t tint = tints[vx_random_below(&random, VX_COUNT(tints))];
        stars[i] = (vx_star){vx_v3_unit(way), VX_MIX(0U, tint, weight), rank > 0.9f};
    }
}

/* All that the loop over the pixels reads. */
typedef struct gradient {
    vx_vec3 up; /* its dot product with a pixel's (x, y, 1) is the height of the pixel's ray */
    float per_pixel_squared, range_squared;
    uint32_t zenith, horizon;
} gradient;

/* `length` is the square of the length of the pixels' rays, which end a metre ahead. */
INLINE void sky_colours(const gradient *sky, const floats *height, const floats *length, int y,
                        words *colours) {
    const floats raised = *height * *height;
    const floats share = raised * (255 * (1 + HAZE_HEIGHT * HAZE_HEIGHT)) /
                         (raised + *length * (HAZE_HEIGHT * HAZE_HEIGHT));
    /* A dark gradient has few values, whose edges would show as rings. */
    const words dither = (((words){0, 2, 0, 2, 0, 2, 0, 2} ^ (y & 1 ? 3U : 0U)) * 0x404040);
    const words weight = (words)TO_INTS(share), rest = 256 - weight;
    const words outer = (sky->horizon & 0xff00ff) * rest + (sky->zenith & 0xff00ff) * weight;
    const words green = (sky->horizon & 0xff00) * rest + (sky->zenith & 0xff00) * weight;
    *colours = ((outer + (dither & 0xff00ff)) & 0xff00ff00) >> 8 |
               ((green + (dither & 0xff00)) & 0xff0000) >> 8;
}

INLINE void finish_rows(const gradient *sky, const vx_raster *raster, uint32_t *pixels) {
    const int width = raster->width;
    for (int y = 0; y < raster->height; y++, pixels += width) {
        const float py = (float)y + 0.5f - (float)raster->height / 2;
        floats px = (floats){0, 1, 2, 3, 4, 5, 6, 7} + (0.5f - (float)width / 2);
        for (int x = 0; x < width; x += VX_FILL_LANES, px += (float)VX_FILL_LANES) {
            const floats nearness = *(const floats *)&raster->nearness[y * raster->stride + x];
            words colours = (words) * (const ints *)&raster->colours[y * raster->stride + x];
            const floats length = (px * px + py * py) * sky->per_pixel_squared + 1;
            const floats reach = nearness * nearness * sky->range_squared;
            const ints fades = NEGATIVE(reach * CLEAR_SHARE - length), drawn = (ints)nearness;
            if (any(&fades)) {
                const floats height = PLANE_AT(sky->up, px, py);
                words behind, weight = {0};
                sky_colours(sky, &height, &length, y, &behind);
                if (any(&drawn)) {
                    const floats left = (1 - length / (reach + 1e-6f)) * (256 / (1 - CLEAR_SHARE));
                    weight = (words)((TO_INTS((floats)AT_LEAST_0(left)) & fades) | (256 & ~fades));
                    behind = VX_MIX(behind, colours, weight);
                }
                colours = behind;
            }
            colours |= 0xff000000;
            if (x + VX_FILL_LANES <= width)
                *(ints *)&pixels[x] = (ints)colours;
            else
                for (int lane = 0; x + lane < width; lane++)
                    pixels[x + lane] = colours[lane];
        }
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void finish_rows_avx2(gradient sky, vx_raster raster,
                                                             uint32_t *pixels) {
    finish_rows(&sky, &raster, pixels);
}
#endif

static void draw_gradient(const vx_backdrop *backdrop, const vx_raster *raster, uint32_t *pixels) {
    const vx_vec3 up = vx_raster_to_eye(raster, backdrop->up);
    const float scale = 1 / (raster->focal * raster->focal);
    const gradient sky = {vx_v3(up.x * scale, up.y * scale, up.z), scale,
                          backdrop->range * backdrop->range, backdrop->sky.zenith,
                          backdrop->sky.horizon};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        finish_rows_avx2(sky, *raster, pixels);
        return;
    }
#endif
    finish_rows(&sky, raster, pixels);
}

/* The pixel, if it is in the picture and nothing has been drawn on it. */
static uint32_t *open_pixel(const vx_raster *raster, vx_canvas *canvas, int x, int y) {
    return x >= 0 && x < raster->width && y >= 0 && y < raster->height &&
                   raster->nearness[y * raster->stride + x] == 0
               ? &canvas->pixels[y * canvas->width + x]
               : NULL;
}

/* False for a direction that is far out of the picture. */
static bool locate(const vx_raster *raster, vx_vec3 way, int *x, int *y) {
    const vx_vec3 point = vx_raster_to_eye(raster, way);
    if (point.z < 0.15f)
        return false;
    *x = (int)(point.x / point.z + (float)raster->width / 2);
    *y = (int)(point.y / point.z + (float)raster->height / 2);
    return true;
}

/* Never darkens it. */
static void shine(uint32_t *pixel, uint32_t colour, uint32_t weight) {
    for (int shift = 0; pixel && shift < 24; shift += 8)
        *pixel += (255 - (*pixel >> shift & 255)) * (colour >> shift & 255) * weight >> 16 << shift;
}

static void draw_stars(const vx_backdrop *backdrop, const vx_raster *raster, vx_canvas *canvas) {
    const uint32_t weight = (uint32_t)(256 * sqrtf(backdrop->sky.stars));
    /* A small picture has fewer, or they would fill it. */
    const int count = (int)VX_MIN(VX_STARS, raster->focal * raster->focal / 16);
    const int side = 1 + raster->height / STAR_PIXEL_ROWS;
    for (const vx_star *star = backdrop->stars; star < backdrop->stars + count; star++) {
        int x, y;
        if (!locate(raster, star->way, &x, &y) || !open_pixel(raster, canvas, x, y))
            continue;
        for (int down = 0; down < side + star->large; down++)
            for (int across = 0; across < side + star->large; across++)
                shine(open_pixel(raster, canvas, x + across, y + down), star->colour, weight);
    }
}

static void draw_sun(const vx_backdrop *backdrop, const vx_raster *raster, vx_canvas *canvas) {
    const vx_vec3 way = vx_v3(backdrop->sky.sun[0], backdrop->sky.sun[1], backdrop->sky.sun[2]);
    const float strength = 256 * VX_MIN(2 * vx_v3_length(way), 1);
    const float disc = SUN_RADIUS * raster->focal, glow = GLOW_RADIUS * raster->focal;
    int x, y;
    if (!locate(raster, vx_v3_unit(way), &x, &y))
        return;
    const int reach = (int)glow;
    for (int row = VX_MAX(y - reach, 0); row <= VX_MIN(y + reach, raster->height - 1); row++)
        for (int column = VX_MAX(x - reach, 0); column <= VX_MIN(x + reach, raster->width - 1);
             column++) {
            const float apart = vx_v3_length(vx_v3((float)(column - x), (float)(row - y), 0));
            uint32_t *pixel = apart < glow ? open_pixel(raster, canvas, column, row) : NULL;
            if (!pixel)
                continue;
            const float left = 1 - apart / glow, inside = VX_CLAMP(disc - apart, 0, 1);
            const uint32_t weight =
                (uint32_t)(strength * VX_MAX(inside, 0.8f * left * left * left));
            *pixel = VX_MIX(*pixel, (uint32_t)SUN_COLOUR, weight) | 0xff000000;
        }
}

void vx_backdrop_finish(const vx_backdrop *backdrop, const vx_raster *raster, vx_canvas *canvas) {
    draw_gradient(backdrop, raster, canvas->pixels);
    if (backdrop->sky.stars > 0)
        draw_stars(backdrop, raster, canvas);
    draw_sun(backdrop, raster, canvas);
}
