#include "view/hud/chat.h"

#include <stdio.h>

#include "core/text.h"
#include "view/hud/paint.h"

#define SPEECH 0xffffffffu
#define NOTICE 0xffffdf8cu
#define SHADE 0x70000000u

enum { SHOWN_MS = 10000, MAX_COLUMNS = 60, MAX_ROWS = 10, MARGIN = 4 };

void vx_chat_log_add(vx_chat_log *log, const char *name, const char *text, uint64_t now_ms) {
    vx_chat_line line = {.colour = *name ? SPEECH : NOTICE, .at_ms = now_ms};
    char *whole = vx_format("%s%s%s", name, *name ? ": " : "", text);
    vx_text_copy(line.text, sizeof line.text, whole);
    free(whole);
    if (!*name && log->total &&
        strcmp(log->lines[(log->total - 1) % VX_CHAT_LINES].text, line.text) == 0)
        log->total--;
    log->lines[log->total++ % VX_CHAT_LINES] = line;
}

void vx_chat_log_type(vx_chat_log *log, const char *text) {
    size_t size = strlen(log->entry);
    vx_text_copy(log->entry + size, sizeof log->entry - size, text);
    for (char *at = log->entry + size; *at; at++)
        if ((uint8_t)*at < ' ')
            *at = ' ';
}

void vx_chat_log_erase(vx_chat_log *log) {
    log->entry[vx_paint_skip(log->entry, vx_paint_length(log->entry) - 1) - log->entry] = '\0';
}

void vx_chat_log_scroll(vx_chat_log *log, int lines) {
    const int oldest = (int)VX_CLAMP(log->total, (size_t)1, (size_t)VX_CHAT_LINES) - 1;
    log->scrolled = (size_t)VX_CLAMP((int)log->scrolled + lines, 0, oldest);
}

/* The start of the next row: after the last space that fits, if there is one. */
static const char *wrap(const char *text, int columns) {
    const char *end = vx_paint_skip(text, columns);
    const char *space = *end ? memrchr(text, ' ', (size_t)(end - text)) : NULL;
    return space ? space + 1 : end;
}

static void draw_row(vx_canvas *canvas, int y, int scale, uint32_t colour, const char *text) {
    vx_paint_box(canvas, (MARGIN - 2) * scale, y - scale,
                 (vx_paint_length(text) * VX_LETTER_WIDTH + 3) * scale, VX_LINE_HEIGHT * scale,
                 SHADE);
    vx_paint_text(canvas, MARGIN * scale, y, scale, colour, text);
}

void vx_chat_log_draw(const vx_chat_log *log, vx_canvas *canvas, int bottom, int scale,
                      uint64_t now_ms) {
    const int columns = VX_CLAMP(canvas->width / scale / VX_LETTER_WIDTH - 2, 8, MAX_COLUMNS);
    const int height = VX_LINE_HEIGHT * scale;
    char row[sizeof log->lines[0].text];
    if (log->typing) {
        snprintf(row, sizeof row, "> %s_",
                 vx_paint_skip(log->entry, vx_paint_length(log->entry) + 3 - columns));
        draw_row(canvas, bottom - height, scale, SPEECH, row);
    }
    int rows = 1;
    for (size_t age = log->scrolled;
         age < VX_MIN(log->total, (size_t)VX_CHAT_LINES) && rows <= MAX_ROWS; age++) {
        const vx_chat_line *line = &log->lines[(log->total - 1 - age) % VX_CHAT_LINES];
        if (!log->typing && now_ms - line->at_ms > SHOWN_MS)
            break;
        for (const char *at = line->text; *at; at = wrap(at, columns))
            rows++;
        int y = bottom - rows * height;
        for (const char *at = line->text; *at; at = wrap(at, columns), y += height) {
            snprintf(row, sizeof row, "%.*s", (int)(wrap(at, columns) - at), at);
            draw_row(canvas, y, scale, line->colour, row);
        }
    }
}
