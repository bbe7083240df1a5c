#include "view/hud/anchored.h"

#include "client/ui.h"

enum { MARGIN = 4, ABOVE_CROSSHAIR = 16, BAR_WIDTH = 87, BAR_HEIGHT = 6, ICON = 8, GAP = 2 };

static const vx_align alignments[] = {
    [VX_HUD_TOP_LEFT] = VX_ALIGN_LEFT,     [VX_HUD_TOP] = VX_ALIGN_CENTRE,
    [VX_HUD_TOP_RIGHT] = VX_ALIGN_RIGHT,   [VX_HUD_CENTRE] = VX_ALIGN_CENTRE,
    [VX_HUD_BOTTOM_LEFT] = VX_ALIGN_LEFT,  [VX_HUD_BOTTOM] = VX_ALIGN_CENTRE,
    [VX_HUD_BOTTOM_RIGHT] = VX_ALIGN_RIGHT};

/* One anchor's things, from the top down. */
typedef struct column {
    vx_artwork *artwork;
    vx_painter paint;
    vx_hud_anchor anchor;
    int x, y;
} column;

static vx_rect take_room(column *self, int width, int height) {
    const vx_rect rect = {self->x - width * (int)alignments[self->anchor] / 2, self->y, width,
                          height};
    self->y += height + GAP * self->paint.scale;
    return rect;
}

static void add_text(column *self, const char *text, uint32_t colour) {
    const int width = self->paint.canvas->width - 2 * MARGIN * self->paint.scale;
    const vx_label label = {text, 0xff000000 | colour, .align = alignments[self->anchor],
                            .width = self->anchor == VX_HUD_CENTRE ? width : width / 2,
                            .outlined = true};
    self->y += vx_paint_text(&self->paint, self->x, self->y, label).height;
}

static void add_image(column *self, const vx_client_graphic *image) {
    const vx_texture *texture = vx_artwork_texture(self->artwork, image->texture);
    const float scale = image->scale * (float)self->paint.scale;
    const vx_rect rect = take_room(self, (int)ceilf((float)texture->width * scale),
                                   (int)ceilf((float)texture->height * scale));
    vx_paint_picture(&self->paint, rect, &texture->picture);
}

static void add_bar(column *self, const vx_client_graphic *bar) {
    vx_painter *paint = &self->paint;
    const int scale = paint->scale, indent = *bar->texture ? (ICON + GAP) * scale : 0;
    if (*bar->label)
        add_text(self, bar->label, VX_WHITE);
    vx_rect rect = take_room(self, BAR_WIDTH * scale, (indent ? ICON : BAR_HEIGHT) * scale);
    if (indent)
        vx_paint_picture(paint, (vx_rect){rect.x, rect.y, rect.height, rect.height},
                         &vx_artwork_texture(self->artwork, bar->texture)->picture);
    rect = (vx_rect){rect.x + indent, rect.y + (rect.height - BAR_HEIGHT * scale) / 2,
                     rect.width - indent, BAR_HEIGHT * scale};
    vx_paint_bar(paint, rect, bar->fraction, 0xff000000 | bar->colour);
}

/* Texts and graphics go together, in the order of their identifiers. Returns their height. */
static int stack(vx_artwork *artwork, vx_painter *paint, vx_hud_anchor anchor, int y, bool dry) {
    const int margin = MARGIN * paint->scale;
    column self = {artwork, *paint, anchor,
                   margin + (paint->canvas->width - 2 * margin) * (int)alignments[anchor] / 2, y};
    self.paint.dry |= dry;
    vx_client_hud text;
    vx_client_graphic graphic;
    size_t texts = 0, graphics = 0;
    bool has_text = vx_client_next_hud(artwork->client, &texts, &text);
    bool has_graphic = vx_client_next_graphic(artwork->client, &graphics, &graphic);
    while (has_text || has_graphic) {
        if (has_text && (!has_graphic || strcmp(text.id, graphic.id) < 0)) {
            if (text.anchor == anchor)
                add_text(&self, text.text, text.colour);
            has_text = vx_client_next_hud(artwork->client, &texts, &text);
        } else {
            if (graphic.anchor == anchor)
                (graphic.kind == VX_GRAPHIC_BAR ? add_bar : add_image)(&self, &graphic);
            has_graphic = vx_client_next_graphic(artwork->client, &graphics, &graphic);
        }
    }
    paint->seen = self.paint.seen;
    return self.y - y;
}

int vx_anchored_draw(vx_artwork *artwork, vx_painter *paint, int top, int bottom) {
    int free_row = bottom;
    for (vx_hud_anchor anchor = 0; anchor < VX_COUNT(alignments); anchor++) {
        const int end = anchor == VX_HUD_CENTRE
                            ? paint->canvas->height / 2 - ABOVE_CROSSHAIR * paint->scale
                            : bottom;
        const int y = anchor < VX_HUD_CENTRE
                          ? top
                          : VX_MAX(end - stack(artwork, paint, anchor, 0, true), top);
        stack(artwork, paint, anchor, y, false);
        if (anchor == VX_HUD_BOTTOM_LEFT || anchor == VX_HUD_BOTTOM)
            free_row = VX_MIN(free_row, y);
    }
    return free_row;
}
