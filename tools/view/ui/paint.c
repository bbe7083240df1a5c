#include "view/ui/paint.h"

#include <math.h>

#define TRACK 0xd014161cu

enum { LEAST_TEXT_SIZE = 10 };

vx_rect vx_rect_inset(vx_rect rect, int by) {
    return (vx_rect){rect.x + by, rect.y + by, rect.width - 2 * by, rect.height - 2 * by};
}

vx_rect vx_rect_overlap(vx_rect a, vx_rect b) {
    const int x = VX_MAX(a.x, b.x), y = VX_MAX(a.y, b.y);
    return (vx_rect){x, y, VX_MIN(a.x + a.width, b.x + b.width) - x,
                     VX_MIN(a.y + a.height, b.y + b.height) - y};
}

bool vx_rect_holds(vx_rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

vx_rect vx_paint_begin(vx_painter *paint, vx_canvas *canvas, bool dry) {
    paint->canvas = canvas;
    paint->dry = dry;
    paint->scale = VX_MAX(VX_MIN(canvas->width / 400, canvas->height / 250), 1);
    paint->size = VX_MAX(15 * paint->scale / 2, LEAST_TEXT_SIZE);
    paint->line = vx_paint_measure(paint, 0, 0, (vx_label){.text = "x"}).height;
    return paint->clip = (vx_rect){0, 0, canvas->width, canvas->height};
}

static uint32_t blend(uint32_t under, uint32_t over) {
    uint32_t alpha = (over >> 24) + (over >> 31), rest = 256 - alpha;
    uint32_t red_blue = ((over & 0xff00ff) * alpha + (under & 0xff00ff) * rest) >> 8;
    uint32_t green = ((over & 0xff00) * alpha + (under & 0xff00) * rest) >> 8;
    return 0xff000000 | (red_blue & 0xff00ff) | (green & 0xff00);
}

/* The part of it that gets drawn. */
static vx_rect shown_of(const vx_painter *paint, vx_rect rect) {
    const vx_rect shown = vx_rect_overlap(rect, paint->clip);
    return paint->dry || shown.width <= 0 || shown.height <= 0 ? (vx_rect){0} : shown;
}

static uint32_t *row_of(const vx_painter *paint, int y) {
    return &paint->canvas->pixels[(size_t)y * (size_t)paint->canvas->width];
}

void vx_paint_box(vx_painter *paint, vx_rect rect, uint32_t colour) {
    const vx_rect shown = shown_of(paint, rect);
    for (int y = shown.y; y < shown.y + shown.height; y++) {
        uint32_t *row = row_of(paint, y);
        if (colour >= 0xff000000)
            for (int x = shown.x; x < shown.x + shown.width; x++)
                row[x] = colour;
        else
            for (int x = shown.x; x < shown.x + shown.width; x++)
                row[x] = blend(row[x], colour);
    }
}

void vx_paint_pixel(vx_painter *paint, int x, int y, uint32_t colour) {
    if (!paint->dry && vx_rect_holds(paint->clip, x, y))
        row_of(paint, y)[x] = blend(row_of(paint, y)[x], colour);
}

void vx_paint_frame(vx_painter *paint, vx_rect rect, int thickness, uint32_t colour) {
    for (int far = 0; far < 2; far++) {
        const int x = rect.x + far * (rect.width - thickness);
        const int y = rect.y + far * (rect.height - thickness);
        vx_paint_box(paint, (vx_rect){rect.x, y, rect.width, thickness}, colour);
        vx_paint_box(paint,
                     (vx_rect){x, rect.y + thickness, thickness, rect.height - 2 * thickness},
                     colour);
    }
}

void vx_paint_bar(vx_painter *paint, vx_rect rect, float share, uint32_t colour) {
    vx_paint_box(paint, rect, TRACK);
    rect = vx_rect_inset(rect, paint->scale);
    rect.width = (int)ceilf((float)rect.width * fminf(fmaxf(share, 0), 1));
    vx_paint_box(paint, rect, colour);
}

void vx_paint_picture(vx_painter *paint, vx_rect rect, const vx_canvas *picture) {
    const vx_rect shown = shown_of(paint, rect);
    for (int y = shown.y; y < shown.y + shown.height; y++) {
        const uint32_t *texels =
            &picture
                 ->pixels[(int64_t)(y - rect.y) * picture->height / rect.height * picture->width];
        uint32_t *row = row_of(paint, y);
        for (int x = shown.x; x < shown.x + shown.width; x++)
            row[x] = blend(row[x], texels[(int64_t)(x - rect.x) * picture->width / rect.width]);
    }
}

static vx_text_style style_of(const vx_painter *paint, vx_label label) {
    const int size = label.size ? label.size : paint->size;
    /* Half a line more, as other scripts have taller lines. */
    const int height = (2 * label.lines + 1) * paint->line * size / paint->size / 2;
    return (vx_text_style){size, label.width, label.lines ? height : 0, label.align};
}

vx_rect vx_paint_measure(const vx_painter *paint, int x, int y, vx_label label) {
    const vx_lettering *made = vx_font_measure(paint->font, label.text, style_of(paint, label));
    return (vx_rect){x - made->width * (int)label.align / 2, y, made->width, made->height};
}

static void stamp(vx_painter *paint, vx_rect rect, const uint8_t *coverage, uint32_t colour) {
    const vx_rect shown = shown_of(paint, rect);
    for (int y = shown.y; y < shown.y + shown.height; y++) {
        const uint8_t *from = &coverage[(size_t)(y - rect.y) * rect.width + (shown.x - rect.x)];
        uint32_t *row = row_of(paint, y) + shown.x;
        for (int x = 0; x < shown.width; x++)
            if (from[x])
                row[x] = blend(row[x], from[x] * (colour >> 24) / 255 << 24 | (colour & 0xffffff));
    }
}

vx_rect vx_paint_text(vx_painter *paint, int x, int y, vx_label label) {
    const vx_rect covered = vx_paint_measure(paint, x, y, label);
    if (!shown_of(paint, covered).width)
        return covered;
    const vx_lettering *made = vx_font_render(paint->font, label.text, style_of(paint, label));
    const uint32_t colour = label.colour ? label.colour : VX_WHITE;
    const int pad = 2 * paint->scale, drop = (paint->scale + 1) / 2;
    if (label.backing)
        vx_paint_box(paint, (vx_rect){covered.x - pad, y, covered.width + 2 * pad, covered.height},
                     label.backing);
    const vx_rect ink = vx_rect_inset(covered, -made->margin);
    static const int shadows[][2] = {{1, 1}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    for (size_t i = 0; i < (label.outlined ? VX_COUNT(shadows) : 1); i++)
        stamp(paint,
              (vx_rect){ink.x + shadows[i][0] * drop, ink.y + shadows[i][1] * drop, ink.width,
                        ink.height},
              made->coverage, colour & 0xff000000);
    stamp(paint, ink, made->coverage, colour);
    if (paint->sought)
        paint->seen |= strstr(label.text, paint->sought) != NULL;
    return covered;
}

void vx_paint_text_in(vx_painter *paint, vx_rect rect, vx_label label) {
    label.width = VX_MAX(rect.width, 1);
    label.lines = VX_MAX(rect.height / paint->line, 1);
    const int spare = rect.height - vx_paint_measure(paint, 0, 0, label).height;
    vx_paint_text(paint, rect.x + rect.width * (int)label.align / 2, rect.y + spare / 2, label);
}
