#include "view/screens/form.h"

#include "client/ui.h"
#include "core/text.h"
#include "view/hud/stack.h"
#include "view/ui/widgets.h"

enum { LEAST_WIDTH = 200, MOST_WIDTH = 330, TEXT_WIDTH = 260, INPUT_WIDTH = 60, BAR_HEIGHT = 8 };
enum { OPTIONS_IN_SIGHT = 5 };

/* One pass over a form. */
typedef struct pass {
    vx_form_screen *screen;
    vx_slots *slots;
    vx_ui *ui;
    vx_client_form form;
    int gap;
    bool is_new;
    size_t pressed; /* an element's index plus 1, or 0 */
} pass;

/* The widths that an element can do with, and would like. */
typedef struct span {
    int least, wanted;
    bool stretches;
} span;

static bool has_heading(const vx_client_element *element) {
    return *element->label &&
           (element->kind == VX_ELEMENT_FIELD || element->kind == VX_ELEMENT_CHOICE ||
            element->kind == VX_ELEMENT_SLOTS || element->kind == VX_ELEMENT_BAR);
}

static int text_width(const pass *self, const char *text) {
    const vx_painter *paint = &self->ui->paint;
    return vx_paint_measure(paint, 0, 0, (vx_label){text, .width = TEXT_WIDTH * paint->scale})
               .width +
           1;
}

/* It has no slots until it has arrived. */
static vx_client_inventory inventory_of(const pass *self, const vx_client_element *element) {
    vx_client_inventory inventory;
    return vx_client_get_inventory(self->slots->client, element->inventory, &inventory)
               ? inventory
               : (vx_client_inventory){0};
}

/* Fewer than the form asks for, if there is no room for those. */
static int columns_of(const pass *self, const vx_client_element *element, int width) {
    const int wanted = VX_MIN((int)element->columns, (int)inventory_of(self, element).size);
    return VX_MAX(VX_MIN(wanted, width / vx_slots_side(self->slots)), 1);
}

static span span_of(const pass *self, const vx_client_element *element) {
    const int side = vx_slots_side(self->slots), label = text_width(self, element->label);
    const int input = INPUT_WIDTH * self->ui->paint.scale;
    int width;
    switch (element->kind) {
    case VX_ELEMENT_TEXT:
        return (span){VX_MIN(label, input), label, false};
    case VX_ELEMENT_BUTTON:
        width = *element->item ? side + (*element->label ? label + 2 * self->gap : 0)
                               : label + 4 * self->gap;
        return (span){VX_MIN(width, 2 * input), width, false};
    case VX_ELEMENT_TOGGLE:
        width = self->ui->paint.line + self->gap + label;
        return (span){VX_MIN(width, 2 * input), width, false};
    case VX_ELEMENT_SLOTS:
        width = columns_of(self, element, vx_ui_panel_room(self->ui)) * side;
        return (span){VX_MAX(width, VX_MIN(label, input)), VX_MAX(width, label), false};
    case VX_ELEMENT_ITEM:
        return (span){side, side, false};
    case VX_ELEMENT_FIELD:
    case VX_ELEMENT_CHOICE:
    case VX_ELEMENT_BAR:
        return (span){element->kind == VX_ELEMENT_BAR ? input / 2 : input, VX_MAX(label, input),
                      true};
    }
    return (span){0};
}

/* Without its heading, and without the list of an open choice. */
static int height_of(const pass *self, const vx_client_element *element, int width) {
    const vx_painter *paint = &self->ui->paint;
    const int row = vx_ui_row_height(self->ui), side = vx_slots_side(self->slots);
    int columns;
    switch (element->kind) {
    case VX_ELEMENT_TEXT:
        return vx_paint_measure(paint, 0, 0, (vx_label){element->label, .width = width}).height;
    case VX_ELEMENT_BUTTON:
        return *element->item ? VX_MAX(side, row) : row;
    case VX_ELEMENT_FIELD:
        return row + ((int)VX_MAX(element->lines, 1U) - 1) * paint->line;
    case VX_ELEMENT_CHOICE:
    case VX_ELEMENT_TOGGLE:
        return row;
    case VX_ELEMENT_SLOTS:
        columns = columns_of(self, element, width);
        return ((int)inventory_of(self, element).size + columns - 1) / columns * side;
    case VX_ELEMENT_BAR:
        return BAR_HEIGHT * paint->scale;
    case VX_ELEMENT_ITEM:
        return side;
    }
    return 0;
}

static void show_item(pass *self, const vx_client_element *element, vx_rect rect, bool hot) {
    const vx_shown_stack stack = {element->item, element->count, element->wear};
    vx_stack_draw(self->slots->artwork, &self->ui->paint, rect, stack);
    if (hot)
        vx_ui_tip(self->ui, vx_stack_describe(self->slots->client, stack));
}

static bool run_button(pass *self, const vx_client_element *element, vx_rect rect) {
    vx_ui *ui = self->ui;
    if (!*element->item)
        return vx_ui_button(ui, rect, element->label, !element->disabled);
    const vx_widget widget = vx_ui_plate(ui, rect, !element->disabled);
    vx_ui_name(ui, "%s", element->label);
    const int side = rect.height;
    show_item(
        self, element,
        (vx_rect){rect.x + (*element->label ? 0 : (rect.width - side) / 2), rect.y, side, side},
        widget.hot);
    vx_paint_text_in(
        &ui->paint,
        (vx_rect){rect.x + side + self->gap / 2, rect.y, rect.width - side - self->gap, side},
        (vx_label){element->label, .colour = element->disabled ? VX_DIM : VX_WHITE});
    return widget.button == SDL_BUTTON_LEFT;
}

/* What Enter in a field presses: the only button, as an index plus 1; or 0. */
static size_t only_button(const vx_client_form *form) {
    size_t found = 0, count = 0;
    for (size_t i = 0; i < form->count; i++)
        if (form->elements[i].kind == VX_ELEMENT_BUTTON && count++ == 0)
            found = form->elements[i].disabled ? 0 : i + 1;
    return count == 1 ? found : 0;
}

static void run_field(pass *self, size_t index, vx_rect rect) {
    const vx_client_element *element = &self->form.elements[index];
    vx_form_screen *screen = self->screen;
    vx_ui *ui = self->ui;
    vx_entry entry = {VX_MAX_ENTRY, element->max, .max_lines = (int)element->lines};
    vx_text_copy(entry.text, sizeof entry.text, element->text);
    entry.caret = strlen(entry.text);
    if (screen->edited_field == index + 1 &&
        vx_text_is_utf8(entry.text, VX_MIN(screen->caret, entry.caret)))
        entry.caret = VX_MIN(screen->caret, entry.caret);
    if (self->is_new && !ui->focus && !self->form.has_slots)
        ui->focus = ui->widgets.count + 1;
    const bool entered = vx_ui_field(ui, rect, &entry, "");
    if (strcmp(entry.text, element->text) != 0 &&
        vx_slots_report(self->slots, vx_client_fill_text(self->slots->client, index, entry.text)))
        return;
    if (ui->focus == ui->widgets.count) {
        screen->edited_field = index + 1;
        screen->caret = entry.caret;
    }
    if (entered && !(self->pressed = only_button(&self->form)))
        vx_ui_focus(ui, ui->focus + 1);
}

/* Returns the row under it, or under its list. */
static int run_choice(pass *self, size_t index, vx_rect rect) {
    const vx_client_element *element = &self->form.elements[index];
    vx_ui *ui = self->ui;
    const bool was_open = self->screen->open_choice == index + 1;
    bool open = was_open;
    vx_ui_drop_down(ui, rect,
                    element->value < element->option_count ? element->options[element->value] : "",
                    &open);
    vx_ui_name(ui, "%s", element->name);
    const size_t button = ui->widgets.count;
    if (open && !was_open) { /* scrolls the list into sight */
        ui->focus =
            button + (ui->by_keys ? element->value + 1
                                  : VX_MIN(element->option_count, (uint32_t)OPTIONS_IN_SIGHT));
        ui->revealing = true;
    }
    const bool listed = open;
    for (uint32_t option = 0; listed && option < element->option_count; option++) {
        rect.y += rect.height;
        rect.height = ui->paint.line + self->gap;
        if (!vx_ui_option(ui, rect, element->options[option], option == element->value))
            continue;
        vx_slots_report(self->slots, vx_client_fill_value(self->slots->client, index, option));
        open = false;
    }
    open &= !(was_open && vx_ui_take(ui, VX_UI_KEY, SDLK_ESCAPE));
    if (open != was_open)
        self->screen->open_choice = open ? index + 1 : 0;
    if (was_open && !open)
        ui->focus = button;
    return rect.y + rect.height;
}

/* Returns the row under it. */
static int run_element(pass *self, size_t index, vx_rect rect) {
    const vx_client_element *element = &self->form.elements[index];
    vx_ui *ui = self->ui;
    bool on = element->value;
    vx_client_inventory inventory;
    switch (element->kind) {
    case VX_ELEMENT_TEXT:
        vx_paint_text(&ui->paint, rect.x, rect.y, (vx_label){element->label, .width = rect.width});
        break;
    case VX_ELEMENT_BUTTON:
        if (run_button(self, element, rect))
            self->pressed = index + 1;
        vx_ui_name(ui, "%s", element->name);
        break;
    case VX_ELEMENT_FIELD:
        run_field(self, index, rect);
        vx_ui_name(ui, "%s", element->name);
        break;
    case VX_ELEMENT_CHOICE:
        return run_choice(self, index, rect);
    case VX_ELEMENT_TOGGLE:
        vx_ui_toggle(ui, rect, element->label, &on);
        vx_ui_name(ui, "%s", element->name);
        if (on != element->value)
            vx_slots_report(self->slots, vx_client_fill_value(self->slots->client, index, on));
        break;
    case VX_ELEMENT_SLOTS:
        inventory = inventory_of(self, element);
        vx_slots_run(self->slots, &inventory, columns_of(self, element, rect.width), rect.x,
                     rect.y);
        break;
    case VX_ELEMENT_BAR:
        vx_paint_bar(&ui->paint, rect, element->fraction, 0xff000000 | element->colour);
        break;
    case VX_ELEMENT_ITEM:
        show_item(self, element, rect,
                  vx_rect_holds(vx_rect_overlap(rect, ui->paint.clip), ui->x, ui->y));
        break;
    }
    return rect.y + rect.height;
}

/* Some elements side by side. */
typedef struct row {
    size_t first, end;
    int least, wanted; /* with the gaps */
    int stretching, texts, buttons;
    bool has_heading;
} row;

/* It ends early where the next element would not fit. */
static row row_from(const pass *self, size_t first, int width) {
    row made = {first, first, .least = -self->gap, .wanted = -self->gap};
    for (; made.end < self->form.count; made.end++) {
        const vx_client_element *element = &self->form.elements[made.end];
        const span its = span_of(self, element);
        if (made.end > first && (!element->beside || made.least + self->gap + its.least > width))
            break;
        made.least += self->gap + its.least;
        made.wanted += self->gap + its.wanted;
        made.stretching += its.stretches;
        made.texts += element->kind == VX_ELEMENT_TEXT;
        made.buttons += element->kind == VX_ELEMENT_BUTTON;
        made.has_heading |= has_heading(element);
    }
    return made;
}

/* Spare room goes to fields, choices and bars; without those to texts; and last to buttons. */
static int width_in(const pass *self, const row *line, size_t index, int room) {
    const vx_client_element *element = &self->form.elements[index];
    const span its = span_of(self, element);
    if (line->least >= room)
        return VX_MIN(its.least, room);
    if (line->wanted > room)
        return its.least +
               (its.wanted - its.least) * (room - line->least) / (line->wanted - line->least);
    const int sharers = line->stretching ? line->stretching * its.stretches
                        : line->texts    ? line->texts * (element->kind == VX_ELEMENT_TEXT)
                                         : line->buttons * (element->kind == VX_ELEMENT_BUTTON);
    return its.wanted + (sharers ? (room - line->wanted) / sharers : 0);
}

/* Returns the row of pixels under it. */
static int run_row(pass *self, const row *line, vx_rect room) {
    vx_painter *paint = &self->ui->paint;
    const int heading = paint->line + paint->scale, top = room.y + line->has_heading * heading;
    int tallest = 0, bottom = top, x = room.x;
    for (size_t i = line->first; i < line->end; i++)
        tallest = VX_MAX(
            tallest, height_of(self, &self->form.elements[i], width_in(self, line, i, room.width)));
    for (size_t i = line->first; i < line->end; i++) {
        const vx_client_element *element = &self->form.elements[i];
        const int width = width_in(self, line, i, room.width);
        const int height = height_of(self, element, width), y = top + (tallest - height) / 2;
        if (has_heading(element))
            vx_paint_text(paint, x, (tallest - height > heading ? y : top) - heading,
                          (vx_label){element->label, VX_GREY, .width = width, .lines = 1});
        const int under = run_element(self, i, (vx_rect){x, y, width, height});
        bottom = VX_MAX(bottom, under);
        x += width + self->gap;
    }
    return bottom;
}

static int width_of_form(const pass *self) {
    const int scale = self->ui->paint.scale;
    int width =
        self->form.has_slots ? VX_CLIENT_HOTBAR * vx_slots_side(self->slots) : LEAST_WIDTH * scale;
    for (row line = {0}; line.end < self->form.count;) {
        line = row_from(self, line.end, vx_ui_panel_room(self->ui));
        const bool wraps = self->form.has_slots && line.texts;
        width =
            VX_MAX(width, VX_MAX(line.least, wraps ? 0 : VX_MIN(line.wanted, MOST_WIDTH * scale)));
    }
    return width;
}

/* A form like the last, as a shop is after each sale, keeps the scrolling and the focus. */
static void notice_new_form(pass *self) {
    vx_key outline = vx_key_string(self->form.title);
    for (size_t i = 0; i < self->form.count; i++)
        outline.low = outline.low * 31 + self->form.elements[i].kind;
    vx_form_screen *screen = self->screen;
    const bool alike = memcmp(&outline, &screen->outline, sizeof outline) == 0;
    *screen = (vx_form_screen){self->form.number, outline,
                               .scroll = alike ? screen->scroll : (vx_scroll){0}};
    if (!alike)
        self->ui->focus = self->ui->by_keys = 0;
    vx_slots_let_go(self->slots);
    self->is_new = true;
}

bool vx_form_screen_run(vx_form_screen *screen, vx_slots *slots) {
    pass self = {screen, slots, slots->ui, .gap = VX_GAP * slots->ui->paint.scale};
    if (!vx_client_get_form(slots->client, &self.form))
        return true;
    if (screen->number != self.form.number)
        notice_new_form(&self);
    vx_rect room =
        vx_ui_panel_begin(self.ui, &screen->scroll, self.form.title, width_of_form(&self));
    int bottom = room.y;
    for (row line = {0}; line.end < self.form.count; room.y = bottom + self.gap) {
        line = row_from(&self, line.end, room.width);
        bottom = run_row(&self, &line, room);
    }
    if (self.form.has_slots)
        bottom = vx_slots_run_own(slots, room);
    const bool closed = vx_ui_panel_end(self.ui, &screen->scroll, bottom);
    vx_slots_end(slots, vx_ui_panel_is_hot(self.ui, &screen->scroll));
    if (self.pressed)
        vx_slots_report(slots, vx_client_press(slots->client, self.pressed - 1, NULL));
    return closed;
}
