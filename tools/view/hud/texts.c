#include "view/hud/texts.h"

#include "core/text.h"
#include "proto/packets.h"
#include "view/hud/paint.h"

enum { MARGIN = 4, ABOVE_CROSSHAIR = 16 }; /* pixels at scale 1 */

/* For each anchor: 0, 1 or 2 halves of the way across. */
static const int HALVES[] = {
    [VX_HUD_TOP_LEFT] = 0,    [VX_HUD_TOP] = 1,    [VX_HUD_TOP_RIGHT] = 2,   [VX_HUD_CENTRE] = 1,
    [VX_HUD_BOTTOM_LEFT] = 0, [VX_HUD_BOTTOM] = 1, [VX_HUD_BOTTOM_RIGHT] = 2};

/* Copies one row, and returns the rest of the text. */
static const char *take_row(const char *text, int columns, char row[VX_MAX_NOTICE + 1]) {
    const char *end = vx_paint_skip(text, columns);
    const char *line_end = text + strcspn(text, "\n");
    const char *space = line_end > end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;
    end = space ? space : VX_MIN(end, line_end);
    vx_text_copy(row, (size_t)(end - text) + 1, text);
    return end + (*end == ' ' || *end == '\n');
}

/* Draws an anchor's texts downward from `y`, unless `measuring`. Returns their height. */
static int stack(const vx_client *client, vx_canvas *canvas, int anchor, int y, int scale,
                 bool measuring) {
    const int letter = VX_LETTER_WIDTH * scale, width = canvas->width - 2 * MARGIN * scale;
    const int columns = VX_MAX(width / letter / (anchor == VX_HUD_CENTRE ? 1 : 2), 1);
    int height = 0;
    vx_client_hud hud;
    for (size_t cursor = 0; vx_client_next_hud(client, &cursor, &hud);)
        for (const char *rest = hud.text; (int)hud.anchor == anchor && *rest;) {
            char row[VX_MAX_NOTICE + 1];
            rest = take_row(rest, columns, row);
            int x = MARGIN * scale + (width - vx_paint_length(row) * letter) * HALVES[anchor] / 2;
            if (!measuring)
                vx_paint_text(canvas, x, y + height, scale, 0xff000000 | hud.colour, row);
            height += VX_LINE_HEIGHT * scale;
        }
    return height;
}

int vx_texts_draw(const vx_client *client, vx_canvas *canvas, int top, int bottom, int scale) {
    int free_row = bottom;
    for (int anchor = 0; anchor < (int)VX_COUNT(HALVES); anchor++) {
        int end = anchor == VX_HUD_CENTRE ? canvas->height / 2 - ABOVE_CROSSHAIR * scale : bottom;
        int y = anchor < VX_HUD_CENTRE
                    ? top
                    : VX_MAX(end - stack(client, canvas, anchor, 0, scale, true), top);
        stack(client, canvas, anchor, y, scale, false);
        if (anchor > VX_HUD_CENTRE)
            free_row = VX_MIN(free_row, y);
    }
    return free_row;
}
