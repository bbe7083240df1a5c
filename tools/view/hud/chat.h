/* The latest lines of chat and notices, and the line that is being typed. */
#pragma once

#include "proto/packets.h"
#include "view/ui/entry.h"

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
    vx_entry entry;
} vx_chat_log;

/* `name` is empty for a notice. A notice that repeats the last line only renews it. */
void vx_chat_log_add(vx_chat_log *log, const char *name, const char *text, uint64_t now_ms);
/* Either way the entry is emptied. */
void vx_chat_log_set_typing(vx_chat_log *log, bool typing);
/* Toward older lines if `lines` is positive. It stops at both ends. */
void vx_chat_log_scroll(vx_chat_log *log, int lines);
/* For a screen that covers the log: the latest line alone, if it came after `since_ms` and lately.
 */
void vx_chat_log_draw_latest(const vx_chat_log *log, vx_painter *paint, uint64_t since_ms,
                             uint64_t now_ms);
/* Upward from `bottom`. Old lines show only while typing, and then it returns the caret's place. */
vx_rect vx_chat_log_draw(const vx_chat_log *log, vx_painter *paint, int bottom,
                         const char *composing, uint64_t now_ms);
