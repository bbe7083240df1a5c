/* A text that the player is typing. */
#pragma once

#include <SDL_keycode.h>

#include "view/ui/paint.h"

enum { VX_MAX_ENTRY = 4096 }; /* bytes */

typedef struct vx_entry {
    size_t max_bytes, max_characters;
    int max_lines;
    size_t caret; /* a byte of the text, or its end */
    char text[VX_MAX_ENTRY + 1];
} vx_entry;

/* Takes as many whole characters as fit. One that may not be sent becomes a space. */
void vx_entry_type(vx_entry *entry, const char *text);
/* Moves the caret, erases or pastes. False if the key does none of these. */
bool vx_entry_key(vx_entry *entry, SDL_Keycode key, bool ctrl);

/* Moves the caret to a pixel of the rectangle in which the entry is drawn. */
void vx_entry_point(vx_entry *entry, const vx_painter *paint, vx_rect rect, int x, int y);
/* Keeps the caret in sight, and returns its place. `composing` is the unfinished text of an input
 * method, or NULL to hide the caret. */
vx_rect vx_entry_draw(const vx_entry *entry, vx_painter *paint, vx_rect rect,
                      const char *composing);
