#include "view/ui/widgets.h"

#define PANEL 0xff242834u
#define EDGE 0xff4c5366u
#define PLATE 0xff3c4356u
#define HOT_PLATE 0xff525c78u
#define DEAD_PLATE 0xff2b2f3bu

enum { PAD = 6, MARGIN = 3 };

static int hairline(const vx_ui *ui) {
    return (ui->paint.scale + 1) / 2;
}

static vx_rect padded(const vx_ui *ui, vx_rect rect) {
    const int pad = VX_GAP * ui->paint.scale;
    return (vx_rect){rect.x + pad, rect.y, rect.width - 2 * pad, rect.height};
}

int vx_ui_row_height(const vx_ui *ui) {
    return ui->paint.line + 6 * ui->paint.scale;
}

vx_widget vx_ui_plate(vx_ui *ui, vx_rect rect, bool enabled) {
    vx_widget widget = vx_ui_widget(ui, rect);
    vx_paint_box(&ui->paint, rect, !enabled ? DEAD_PLATE : widget.hot ? HOT_PLATE : PLATE);
    vx_paint_frame(&ui->paint, rect, hairline(ui),
                   widget.hot && (enabled || ui->by_keys) ? VX_GOLD
                   : enabled                              ? EDGE
                                                          : PLATE);
    if (!enabled)
        widget.button = 0;
    return widget;
}

bool vx_ui_button(vx_ui *ui, vx_rect rect, const char *label, bool enabled) {
    const vx_widget widget = vx_ui_plate(ui, rect, enabled);
    vx_ui_name(ui, "%s", label);
    vx_paint_text_in(&ui->paint, padded(ui, rect),
                     (vx_label){label, enabled ? VX_WHITE : VX_DIM, .align = VX_ALIGN_CENTRE});
    return widget.button == SDL_BUTTON_LEFT;
}

void vx_ui_toggle(vx_ui *ui, vx_rect rect, const char *label, bool *value) {
    vx_painter *paint = &ui->paint;
    const vx_widget widget = vx_ui_widget(ui, rect);
    vx_ui_name(ui, "%s", label);
    *value ^= widget.button == SDL_BUTTON_LEFT;
    const int side = paint->line, indent = side + VX_GAP * paint->scale;
    const vx_rect box = {rect.x, rect.y + (rect.height - side) / 2, side, side};
    vx_paint_box(paint, box, VX_WELL);
    vx_paint_frame(paint, box, hairline(ui), widget.hot ? VX_GOLD : VX_DIM);
    if (*value)
        vx_paint_box(paint, vx_rect_inset(box, side / 4), VX_GOLD);
    vx_paint_text_in(paint, (vx_rect){rect.x + indent, rect.y, rect.width - indent, rect.height},
                     (vx_label){.text = label});
}

/* True for Enter in a single line. */
static bool edit(vx_ui *ui, vx_rect inside, vx_entry *entry) {
    const vx_ui_event event = ui->event;
    if (vx_ui_take_enter(ui)) {
        if (entry->max_lines <= 1)
            return true;
        vx_entry_type(entry, "\n");
    } else if (event.kind == VX_UI_TEXT) {
        vx_entry_type(entry, event.text);
    } else if (event.kind == VX_UI_KEY && entry->max_lines > 1 &&
               (event.value == SDLK_UP || event.value == SDLK_DOWN)) {
        const size_t before = entry->caret;
        const vx_rect caret = vx_entry_draw(entry, &ui->paint, inside, "");
        vx_entry_point(entry, &ui->paint, inside, caret.x,
                       caret.y + caret.height * (event.value == SDLK_UP ? -1 : 3) / 2);
        if (entry->caret == before)
            return false;
    } else if (event.kind != VX_UI_KEY ||
               (!vx_entry_key(entry, event.value, ui->ctrl) &&
                (event.value < ' ' || event.value & SDLK_SCANCODE_MASK))) {
        return false; /* but the key of a letter is taken, and its text follows */
    }
    ui->event.kind = VX_UI_NOTHING;
    return false;
}

bool vx_ui_field(vx_ui *ui, vx_rect rect, vx_entry *entry, const char *hint) {
    vx_painter *paint = &ui->paint;
    const vx_rect inside = vx_rect_inset(rect, 3 * paint->scale);
    const bool entered = ui->focus == ui->widgets.count + 1 && edit(ui, inside, entry);
    const vx_widget widget = vx_ui_widget(ui, rect);
    if (widget.button)
        vx_entry_point(entry, paint, inside, ui->x, ui->y);
    vx_paint_box(paint, rect, VX_WELL);
    vx_paint_frame(paint, rect, hairline(ui),
                   widget.focused ? VX_GOLD
                   : widget.hot   ? VX_DIM
                                  : EDGE);
    if (!*entry->text && !widget.focused)
        vx_paint_text_in(paint, inside, (vx_label){hint, .colour = VX_DIM});
    const vx_rect caret =
        vx_entry_draw(entry, paint, inside, widget.focused ? ui->composing : NULL);
    if (widget.focused)
        ui->caret = caret;
    return entered;
}

void vx_ui_drop_down(vx_ui *ui, vx_rect rect, const char *chosen, bool *open) {
    *open ^= vx_ui_plate(ui, rect, true).button == SDL_BUTTON_LEFT;
    rect = padded(ui, rect);
    vx_paint_text_in(&ui->paint, rect,
                     (vx_label){*open ? "▴" : "▾", VX_GOLD, .align = VX_ALIGN_RIGHT});
    rect.width -= ui->paint.line;
    vx_paint_text_in(&ui->paint, rect, (vx_label){.text = chosen});
}

bool vx_ui_option(vx_ui *ui, vx_rect rect, const char *label, bool chosen) {
    const vx_widget widget = vx_ui_widget(ui, rect);
    vx_ui_name(ui, "%s", label);
    vx_paint_box(&ui->paint, rect, widget.hot ? HOT_PLATE : VX_WELL);
    vx_paint_text_in(&ui->paint, padded(ui, rect),
                     (vx_label){label, .colour = chosen ? VX_GOLD : VX_WHITE});
    return widget.button == SDL_BUTTON_LEFT;
}

static vx_rect panel_around(const vx_ui *ui, vx_rect view) {
    const vx_rect box = vx_rect_inset(view, -PAD * ui->paint.scale);
    const int heading = vx_ui_row_height(ui);
    return (vx_rect){box.x, box.y - heading, box.width, box.height + heading};
}

int vx_ui_panel_room(const vx_ui *ui) {
    return ui->paint.canvas->width - 2 * (PAD + MARGIN) * ui->paint.scale;
}

vx_rect vx_ui_panel_begin(vx_ui *ui, vx_scroll *scroll, const char *title, int width) {
    vx_painter *paint = &ui->paint;
    const vx_rect whole = paint->clip;
    const int heading = vx_ui_row_height(ui), pad = PAD * paint->scale;
    vx_rect view = {.width = VX_MIN(width, vx_ui_panel_room(ui)),
                    .height = VX_MIN(scroll->content,
                                     whole.height - heading - 2 * (pad + MARGIN * paint->scale))};
    view.x = (whole.width - view.width) / 2;
    view.y = (whole.height - view.height + heading) / 2;
    const vx_rect box = panel_around(ui, view);
    vx_paint_box(paint, whole, 0x68000000 | (VX_NIGHT & 0xffffff));
    vx_paint_box(paint, box, PANEL);
    vx_paint_box(paint, (vx_rect){box.x, box.y, box.width, heading}, VX_SHADE);
    vx_paint_frame(paint, box, hairline(ui), EDGE);
    vx_paint_text_in(paint, (vx_rect){view.x, box.y, view.width - heading, heading},
                     (vx_label){title, .colour = VX_GOLD});
    view.y = vx_ui_scroll_begin(ui, scroll, view);
    return view;
}

bool vx_ui_panel_end(vx_ui *ui, vx_scroll *scroll, int bottom) {
    vx_ui_scroll_end(ui, scroll, bottom);
    const vx_rect box = panel_around(ui, scroll->view);
    const int side = vx_ui_row_height(ui);
    const vx_rect corner = {box.x + box.width - side, box.y, side, side};
    const vx_widget close = vx_ui_widget(ui, corner);
    vx_ui_name(ui, "×");
    vx_paint_text_in(&ui->paint, corner,
                     (vx_label){"×", close.hot ? VX_GOLD : VX_GREY, .size = 4 * ui->paint.size / 3,
                                .align = VX_ALIGN_CENTRE});
    return close.button == SDL_BUTTON_LEFT || vx_ui_take(ui, VX_UI_KEY, SDLK_ESCAPE);
}

bool vx_ui_panel_is_hot(const vx_ui *ui, const vx_scroll *scroll) {
    return vx_rect_holds(panel_around(ui, scroll->view), ui->x, ui->y);
}
