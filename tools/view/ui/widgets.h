/* Buttons, fields and the like. Lengths in capitals are in the painter's units. */
#pragma once

#include "view/ui/entry.h"
#include "view/ui/ui.h"

#define VX_WELL 0xff14161cu /* behind a slot or a field */

enum { VX_GAP = 4 };

/* The height of a button, or of a field with one line. */
int vx_ui_row_height(const vx_ui *ui);

/* A button without its label. */
vx_widget vx_ui_plate(vx_ui *ui, vx_rect rect, bool enabled);
bool vx_ui_button(vx_ui *ui, vx_rect rect, const char *label, bool enabled);
void vx_ui_toggle(vx_ui *ui, vx_rect rect, const char *label, bool *value);
/* True for Enter, if the entry has only one line. `hint` shows while it is empty. */
bool vx_ui_field(vx_ui *ui, vx_rect rect, vx_entry *entry, const char *hint);
/* A button that shows the choice, and opens or shuts the list of them. */
void vx_ui_drop_down(vx_ui *ui, vx_rect rect, const char *chosen, bool *open);
/* One of that list. */
bool vx_ui_option(vx_ui *ui, vx_rect rect, const char *label, bool chosen);

/* A titled box in the middle of a dimmed picture, as high as its content if that fits. The first
 * returns where the content begins, and a width of at most `width`. The second takes the row at
 * which it ends, and is true if the player closes it. */
vx_rect vx_ui_panel_begin(vx_ui *ui, vx_scroll *scroll, const char *title, int width);
bool vx_ui_panel_end(vx_ui *ui, vx_scroll *scroll, int bottom);
/* The most that `width` can be. */
int vx_ui_panel_room(const vx_ui *ui);
/* Whether the pointer is on that panel. */
bool vx_ui_panel_is_hot(const vx_ui *ui, const vx_scroll *scroll);
