#include "view/hud/chat.h"

#include "core/text.h"

#define NOTICE 0xffffdf8cu
#define SHADE 0x70000000u

enum { SHOWN_MS = 10000, LATEST_MS = 4000, WIDTH = 250, MAX_ROWS = 10, MARGIN = 4 };

void vx_chat_log_add(vx_chat_log *log, const char *name, const char *text, uint64_t now_ms) {
    vx_chat_line line = {.colour = *name ? VX_WHITE : NOTICE, .at_ms = now_ms};
    char *whole = vx_format("%s%s%s", name, *name ? ": " : "", text);
    vx_text_copy(line.text, sizeof line.text, whole);
    free(whole);
    if (!*name && log->total &&
        strcmp(log->lines[(log->total - 1) % VX_CHAT_LINES].text, line.text) == 0)
        log->total--;
    log->lines[log->total++ % VX_CHAT_LINES] = line;
}

void vx_chat_log_set_typing(vx_chat_log *log, bool typing) {
    log->typing = typing;
    log->scrolled = 0;
    log->entry = (vx_entry){.max_bytes = VX_MAX_CHAT, .max_characters = VX_MAX_CHAT};
}

void vx_chat_log_scroll(vx_chat_log *log, int lines) {
    const int oldest = (int)VX_CLAMP(log->total, (size_t)1, (size_t)VX_CHAT_LINES) - 1;
    log->scrolled = (size_t)VX_CLAMP((int)log->scrolled + lines, 0, oldest);
}

void vx_chat_log_draw_latest(const vx_chat_log *log, vx_painter *paint, uint64_t since_ms,
                             uint64_t now_ms) {
    const vx_chat_line *line = &log->lines[(log->total - 1) % VX_CHAT_LINES];
    if (line->at_ms < since_ms || now_ms - line->at_ms > LATEST_MS)
        return;
    const vx_canvas *canvas = paint->canvas;
    const int margin = MARGIN * paint->scale;
    const vx_label label = {line->text, line->colour,
                            VX_NIGHT,   .width = canvas->width - 2 * margin,
                            .lines = 3, .align = VX_ALIGN_CENTRE};
    const int height = vx_paint_measure(paint, 0, 0, label).height;
    vx_paint_text(paint, canvas->width / 2, canvas->height - margin - height, label);
}

vx_rect vx_chat_log_draw(const vx_chat_log *log, vx_painter *paint, int bottom,
                         const char *composing, uint64_t now_ms) {
    const int left = MARGIN * paint->scale;
    const int width = VX_MIN(paint->canvas->width - 2 * left, WIDTH * paint->scale);
    const vx_rect input = {left, bottom - paint->line, width, paint->line};
    int y = input.y - 3 * paint->scale;
    for (size_t age = log->scrolled;
         age < VX_MIN(log->total, (size_t)VX_CHAT_LINES) && y > input.y - MAX_ROWS * paint->line;
         age++) {
        const vx_chat_line *line = &log->lines[(log->total - 1 - age) % VX_CHAT_LINES];
        if (!log->typing && now_ms - line->at_ms > SHOWN_MS)
            break;
        const vx_label label = {line->text, line->colour, SHADE, .width = width};
        y -= vx_paint_measure(paint, left, 0, label).height;
        vx_paint_text(paint, left, y, label);
    }
    if (!log->typing)
        return (vx_rect){0};
    vx_paint_box(paint, vx_rect_inset(input, -2 * paint->scale), 0xc0000000);
    return vx_entry_draw(&log->entry, paint, input, composing);
}
