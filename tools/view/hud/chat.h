/* The latest lines of chat and notices, and the line that is being typed. */
#pragma once

#include "proto/packets.h"
#include "view/render/canvas.h"

enum { VX_CHAT_LINES = 128 }; /* a further line pushes out the oldest */

typedef struct vx_chat_line {
    char text[VX_MAX_NAME + VX_MAX_NOTICE + 4];
    uint32_t colour;
    uint64_t at_ms;
} vx_chat_line;

typedef struct vx_chat_log {
    vx_chat_line lines[VX_CHAT_LINES];
    size_t total;
    bool typing;
    size_t scrolled; /* lines back, while typing */
    char entry[VX_MAX_CHAT + 1];
} vx_chat_log;

/* `name` is empty for a notice. A notice that repeats the last line only renews it. */
void vx_chat_log_add(vx_chat_log *log, const char *name, const char *text, uint64_t now_ms);
/* Takes as many whole characters as fit, and turns control characters into spaces. */
void vx_chat_log_type(vx_chat_log *log, const char *text);
void vx_chat_log_erase(vx_chat_log *log);
/* Toward older lines if `lines` is positive. It stops at both ends. */
void vx_chat_log_scroll(vx_chat_log *log, int lines);
/* Upward from `bottom`. Old lines show only while typing. */
void vx_chat_log_draw(const vx_chat_log *log, vx_canvas *canvas, int bottom, int scale,
                      uint64_t now_ms);
