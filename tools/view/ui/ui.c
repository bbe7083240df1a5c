#include "view/ui/ui.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum { TIP_WIDTH = 150, TIP_LINES = 14, TIP_GAP = 9, WHEEL_STEP = 22, BAR_WIDTH = 3 };

void vx_ui_free(vx_ui *ui) {
    vx_array_free(&ui->widgets);
}

void vx_ui_begin(vx_ui *ui, vx_canvas *canvas, vx_ui_event event, bool dry) {
    vx_paint_begin(&ui->paint, canvas, dry);
    ui->event = event;
    ui->widgets.count = ui->found = 0;
    ui->revealed = ui->caret = (vx_rect){0};
    if (event.kind == VX_UI_CLICK || event.kind == VX_UI_WHEEL)
        ui->by_keys = false;
    if (event.kind == VX_UI_CLICK)
        ui->focus = 0;
}

void vx_ui_focus(vx_ui *ui, size_t widget) {
    ui->focus = widget;
    ui->by_keys = ui->revealing = true;
}

bool vx_ui_take(vx_ui *ui, vx_ui_event_kind kind, int value) {
    if (ui->event.kind != kind || ui->event.value != value)
        return false;
    ui->event.kind = VX_UI_NOTHING;
    return true;
}

bool vx_ui_take_enter(vx_ui *ui) {
    return vx_ui_take(ui, VX_UI_KEY, SDLK_RETURN) || vx_ui_take(ui, VX_UI_KEY, SDLK_KP_ENTER);
}

/* How far apart two spans are; 0 if they overlap. */
static int gap(int a, int a_length, int b, int b_length) {
    return VX_MAX(VX_MAX(a - b - b_length, b - a - a_length) + 1, 0);
}

static void focus_toward(vx_ui *ui, int right, int down) {
    size_t best = ui->focus ? ui->focus : 1;
    int least = INT_MAX;
    for (size_t i = 0; ui->focus && i < ui->widgets.count; i++) {
        const vx_rect from = ui->widgets.items[ui->focus - 1], to = ui->widgets.items[i];
        const int across = gap(from.x, from.width, to.x, to.width);
        const int along = gap(from.y, from.height, to.y, to.height);
        const int ahead = right ? across : along, aside = right ? along : across;
        if (ahead && (to.x - from.x) * right + (to.y - from.y) * down > 0 &&
            ahead + 4 * aside < least) {
            least = ahead + 4 * aside;
            best = i + 1;
        }
    }
    vx_ui_focus(ui, best);
}

static void move_focus(vx_ui *ui) {
    static const int arrows[][3] = {
        {SDLK_LEFT, -1, 0}, {SDLK_RIGHT, 1, 0}, {SDLK_UP, 0, -1}, {SDLK_DOWN, 0, 1}};
    const size_t count = ui->widgets.count;
    if (ui->focus > count)
        ui->focus = 0;
    if (count && vx_ui_take(ui, VX_UI_KEY, SDLK_TAB))
        vx_ui_focus(ui, !ui->shift ? ui->focus % count + 1 : ui->focus > 1 ? ui->focus - 1 : count);
    for (size_t i = 0; count && i < VX_COUNT(arrows); i++)
        if (vx_ui_take(ui, VX_UI_KEY, arrows[i][0]))
            focus_toward(ui, arrows[i][1], arrows[i][2]);
}

static void draw_tip(vx_ui *ui) {
    vx_painter *paint = &ui->paint;
    const int pad = 3 * paint->scale, away = TIP_GAP * paint->scale;
    const int width = VX_MIN(TIP_WIDTH * paint->scale, paint->canvas->width - 2 * pad);
    char *rest = ui->tip;
    const vx_label heading = {strsep(&rest, "\n"), .width = width, .lines = 2};
    const vx_label body = {rest ? rest : "", VX_GREY, .width = width, .lines = TIP_LINES};
    const vx_rect top = vx_paint_measure(paint, 0, 0, heading);
    const vx_rect under = *body.text ? vx_paint_measure(paint, 0, 0, body) : (vx_rect){0};
    vx_rect box = {ui->x + away, ui->y + away, VX_MAX(top.width, under.width) + 2 * pad,
                   top.height + under.height + 2 * pad};
    if (box.x + box.width > paint->canvas->width)
        box.x = VX_MAX(ui->x - away - box.width, 0);
    box.y = VX_MAX(VX_MIN(box.y, paint->canvas->height - box.height), 0);
    vx_paint_box(paint, box, VX_NIGHT);
    vx_paint_frame(paint, box, (paint->scale + 1) / 2, VX_DIM);
    vx_paint_text(paint, box.x + pad, box.y + pad, heading);
    vx_paint_text(paint, box.x + pad, box.y + pad + top.height, body);
}

void vx_ui_end(vx_ui *ui) {
    ui->revealing &= !ui->revealed.height;
    move_focus(ui);
    if (ui->tip && !ui->paint.dry)
        draw_tip(ui);
    vx_ui_tip(ui, NULL);
}

vx_widget vx_ui_widget(vx_ui *ui, vx_rect rect) {
    vx_array_push(&ui->widgets, rect);
    vx_widget widget = {.focused = ui->focus == ui->widgets.count};
    if (widget.focused && ui->by_keys) {
        ui->x = rect.x + rect.width / 2;
        ui->y = rect.y + rect.height / 2;
    }
    if (widget.focused && ui->revealing)
        ui->revealed = rect;
    widget.hot = ui->by_keys ? widget.focused
                             : vx_rect_holds(vx_rect_overlap(rect, ui->paint.clip), ui->x, ui->y);
    if (widget.hot && vx_ui_take(ui, VX_UI_CLICK, ui->event.value)) {
        widget.button = ui->event.value;
        widget.focused = true;
        ui->focus = ui->widgets.count;
    } else if (widget.focused && widget.hot &&
               (vx_ui_take_enter(ui) || vx_ui_take(ui, VX_UI_KEY, SDLK_SPACE))) {
        widget.button = ui->ctrl ? SDL_BUTTON_RIGHT : SDL_BUTTON_LEFT;
    }
    return widget;
}

void vx_ui_name(vx_ui *ui, const char *format, ...) {
    if (!ui->sought || ui->found)
        return;
    char name[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    if (strcmp(name, ui->sought) == 0)
        ui->found = ui->widgets.count;
}

void vx_ui_tip(vx_ui *ui, char *text) {
    free(ui->tip);
    ui->tip = text;
}

int vx_ui_scroll_begin(vx_ui *ui, vx_scroll *scroll, vx_rect view) {
    scroll->view = view;
    scroll->outer_clip = ui->paint.clip;
    ui->paint.clip = vx_rect_overlap(ui->paint.clip, view);
    return view.y - scroll->offset;
}

/* Returns the offset at which it is being held. */
static int run_bar(vx_ui *ui, vx_scroll *scroll) {
    const vx_rect view = scroll->view;
    const int scale = ui->paint.scale, hidden = scroll->content - view.height;
    const vx_rect track = {view.x + view.width + scale, view.y, BAR_WIDTH * scale, view.height};
    vx_rect thumb = track;
    thumb.height = VX_MAX(view.height * view.height / scroll->content, 6 * scale);
    const int travel = VX_MAX(view.height - thumb.height, 1);
    thumb.y += (int)((int64_t)scroll->offset * travel / hidden);
    vx_paint_box(&ui->paint, track, VX_SHADE);
    vx_paint_box(&ui->paint, thumb, scroll->dragged ? VX_GOLD : VX_DIM);
    scroll->dragged |= vx_rect_holds(vx_rect_inset(track, -scale), ui->x, ui->y) &&
                       vx_ui_take(ui, VX_UI_CLICK, SDL_BUTTON_LEFT);
    return scroll->dragged ? (int)((int64_t)(ui->y - view.y - thumb.height / 2) * hidden / travel)
                           : scroll->offset;
}

void vx_ui_scroll_end(vx_ui *ui, vx_scroll *scroll, int bottom) {
    const vx_rect view = scroll->view;
    const bool hot = vx_rect_holds(ui->paint.clip, ui->x, ui->y);
    const int top = view.y - scroll->offset;
    ui->paint.clip = scroll->outer_clip;
    scroll->content = bottom - top;
    scroll->dragged &= ui->event.kind != VX_UI_RELEASE;
    if (scroll->content <= view.height || view.height <= 0) {
        scroll->offset = 0;
        return;
    }
    int offset = run_bar(ui, scroll);
    vx_rect *revealed = &ui->revealed;
    const bool reveals =
        revealed->height && vx_rect_holds((vx_rect){view.x, top, view.width, scroll->content},
                                          revealed->x, revealed->y);
    if (reveals)
        offset = VX_MIN(VX_MAX(offset, revealed->y + revealed->height - top - view.height),
                        revealed->y - top);
    else if (hot && ui->event.kind == VX_UI_WHEEL)
        offset += ui->event.value * WHEEL_STEP * ui->paint.scale;
    else if (ui->event.kind == VX_UI_KEY)
        offset += ((ui->event.value == SDLK_PAGEDOWN) - (ui->event.value == SDLK_PAGEUP)) *
                  view.height * 3 / 4;
    offset = VX_CLAMP(offset, 0, scroll->content - view.height);
    if (reveals)
        revealed->y -= offset - scroll->offset;
    else if (offset != scroll->offset && !scroll->dragged)
        ui->event.kind = VX_UI_NOTHING; /* at its end, one around it goes on */
    scroll->offset = offset;
}
