/* Screens for mouse and keyboard. A screen is a function that names its widgets in order. It runs
 * once for each event, with a dry painter, and once more to be drawn. */
#pragma once

#include <SDL_events.h>

#include "core/array.h"
#include "view/ui/paint.h"

typedef enum vx_ui_event_kind {
    VX_UI_NOTHING,
    VX_UI_CLICK,
    VX_UI_RELEASE,
    VX_UI_WHEEL,
    VX_UI_KEY,
    VX_UI_TEXT,
} vx_ui_event_kind;

typedef struct vx_ui_event {
    vx_ui_event_kind kind;
    int value;          /* SDL's number of the button or the key, or the wheel's clicks downward */
    SDL_Scancode place; /* of the key */
    const char *text;
} vx_ui_event;

/* Set `paint.font`, and zero the rest. Widgets are numbered from 1 in each pass. */
typedef struct vx_ui {
    vx_painter paint;
    vx_ui_event event; /* a widget that takes it leaves VX_UI_NOTHING */
    int x, y;          /* of the pointer */
    bool shift, ctrl;
    char composing[SDL_TEXTEDITINGEVENT_TEXT_SIZE]; /* by an input method */

    VX_ARRAY(vx_rect) widgets;
    size_t focus;     /* the widget that has the keyboard, or 0 */
    bool by_keys;     /* the pointer follows the focus, until the mouse moves */
    bool revealing;   /* the focus has moved, and is to be scrolled into sight */
    vx_rect revealed; /* its place, once this pass has met it */
    vx_rect caret;    /* has a height while the player is typing */
    char *tip;        /* a heading, and further lines */

    const char *sought; /* unless it is NULL, `found` becomes the first widget of this name */
    size_t found;
} vx_ui;

typedef struct vx_widget {
    bool hot, focused;
    int button; /* that has just been pressed on it, or 0; Enter is the left, and with Ctrl the
                   right */
} vx_widget;

/* All zeroes is at the top. */
typedef struct vx_scroll {
    int offset, content; /* pixels; the latter as of the last pass */
    bool dragged;
    vx_rect view, outer_clip;
} vx_scroll;

void vx_ui_free(vx_ui *ui);
void vx_ui_begin(vx_ui *ui, vx_canvas *canvas, vx_ui_event event, bool dry);
/* Moves the focus for Tab and the arrows, and draws the tip. */
void vx_ui_end(vx_ui *ui);
void vx_ui_focus(vx_ui *ui, size_t widget);

/* Takes the event if it is of this kind and value. */
bool vx_ui_take(vx_ui *ui, vx_ui_event_kind kind, int value);
bool vx_ui_take_enter(vx_ui *ui);

vx_widget vx_ui_widget(vx_ui *ui, vx_rect rect);
/* Gives the latest widget a name for scripts. It may have several. */
void vx_ui_name(vx_ui *ui, const char *format, ...) VX_PRINTF(2);
/* Shows the text, which it frees, beside the pointer. */
void vx_ui_tip(vx_ui *ui, char *text);

/* What lies between these two is cut to `view`, and has a bar on its right if it is too long. The
 * first returns the row at which it begins, and the second takes the row at which it ends. */
int vx_ui_scroll_begin(vx_ui *ui, vx_scroll *scroll, vx_rect view);
void vx_ui_scroll_end(vx_ui *ui, vx_scroll *scroll, int bottom);
