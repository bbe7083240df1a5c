#include "view/screens/slots.h"

#include "client/digging.h"
#include "client/ui.h"
#include "core/text.h"
#include "view/hud/stack.h"
#include "view/ui/widgets.h"

#define SLOT 0xff363b4au
#define HOT_SLOT 0xff4c546cu

int vx_slots_side(const vx_slots *slots) {
    return VX_SLOT_UNITS * slots->ui->paint.scale;
}

vx_rect vx_slots_square(const vx_slots *slots, int x, int y) {
    const int side = vx_slots_side(slots) - slots->ui->paint.scale;
    return (vx_rect){x, y, side, side};
}

void vx_slots_let_go(vx_slots *slots) {
    slots->carried = slots->offer = 0;
    slots->held_button = 0;
}

bool vx_slots_report(vx_slots *slots, int status) {
    if (status)
        vx_text_copy(slots->failure, sizeof slots->failure, vx_client_error());
    return status;
}

static bool is_same(vx_slot_place a, vx_slot_place b) {
    return a.handle == b.handle && a.slot == b.slot;
}

static void move(vx_slots *slots, vx_slot_place from, uint32_t to, int slot, uint32_t count) {
    vx_slots_report(
        slots, vx_client_move_item(slots->client, from.handle, from.slot, to, slot, count, NULL));
}

static void drop(vx_slots *slots, vx_slot_place from, uint32_t count) {
    if (from.handle == VX_CLIENT_MAIN)
        vx_slots_report(slots, vx_client_drop_item(slots->client, from.slot, count, NULL));
    else
        vx_text_copy(slots->failure, sizeof slots->failure, "Take it first, and then drop it");
}

/* 2 if it has room on a stack of the item, 1 if it has an empty slot, and otherwise 0. */
static int welcome_of(const vx_slots *slots, const vx_client_inventory *inventory,
                      const char *item) {
    int welcome = 0;
    for (uint32_t slot = 0; inventory->may_put && slot < inventory->size; slot++) {
        vx_client_stack stack;
        if (!vx_client_slot(slots->client, inventory->handle, slot, &stack))
            welcome = 1;
        else if (strcmp(stack.item.id, item) == 0 && stack.count < stack.item.stack)
            return 2;
    }
    return welcome;
}

/* Sends the stack to the likeliest of the form's inventories that it has not been sent to yet. */
static bool offer(vx_slots *slots) {
    vx_client_stack stack;
    vx_client_inventory other;
    if (!vx_client_slot(slots->client, VX_CLIENT_MAIN, slots->offered_slot, &stack))
        return false;
    uint32_t to = 0;
    uint64_t bit = 1, chosen = 0;
    int best = 0;
    for (size_t cursor = 0; bit && vx_client_next_inventory(slots->client, &cursor, &other);
         bit <<= 1) {
        const int welcome = welcome_of(slots, &other, stack.item.id);
        if (other.handle > VX_CLIENT_GRID && !(slots->offered_to & bit) && welcome > best) {
            best = welcome;
            to = other.handle;
            chosen = bit;
        }
    }
    slots->offered_to |= chosen;
    return to && vx_client_move_item(slots->client, VX_CLIENT_MAIN, slots->offered_slot, to,
                                     VX_CLIENT_ANY_SLOT, 0, &slots->offer) == 0;
}

bool vx_slots_hear_refusal(vx_slots *slots, uint32_t request) {
    return request == slots->offer && offer(slots);
}

/* Between the player's inventory and a form's, or else to and from the hotbar. */
static void quick_move(vx_slots *slots, vx_slot_place from) {
    vx_client_form form;
    if (from.handle != VX_CLIENT_MAIN || !vx_client_get_form(slots->client, &form)) {
        move(slots, from, VX_CLIENT_MAIN, VX_CLIENT_ANY_SLOT, 0);
        return;
    }
    slots->offered_slot = from.slot;
    slots->offered_to = 0;
    if (!offer(slots))
        vx_text_copy(slots->failure, sizeof slots->failure, "There is no room for it");
}

/* `there` has a count of 0 in an empty slot. */
static void put(vx_slots *slots, vx_slot_place place, const vx_client_stack *there,
                uint32_t count) {
    if (there->count && strcmp(there->item.id, slots->item.text) == 0 &&
        there->count < there->item.stack && !is_same(place, slots->source)) {
        count = VX_MIN(count, there->item.stack - there->count);
    } else if (there->count && !is_same(place, slots->source)) {
        vx_client_stack whole;
        if (!vx_client_slot(slots->client, slots->source.handle, slots->source.slot, &whole) ||
            count < whole.count)
            return; /* only whole stacks change places */
    }
    if (!is_same(place, slots->source))
        move(slots, slots->source, place.handle, (int)place.slot, count);
    slots->carried -= count;
}

static void on_click(vx_slots *slots, const vx_client_inventory *inventory, vx_slot_place place,
                     const vx_client_stack *there, int button) {
    const bool right = button == SDL_BUTTON_RIGHT, by_mouse = !slots->ui->by_keys;
    slots->last = place;
    if (slots->carried) {
        if (inventory->may_put || is_same(place, slots->source))
            put(slots, place, there, right ? 1 : slots->carried);
        slots->held_button = right && by_mouse ? button : 0;
    } else if (there->count && inventory->may_take && slots->ui->shift) {
        quick_move(slots, place);
    } else if (there->count && inventory->may_take) {
        slots->carried = right ? (there->count + 1) / 2 : there->count;
        slots->source = place;
        slots->held_button = !right && by_mouse ? button : 0;
        vx_text_copy(slots->item.text, sizeof slots->item.text, there->item.id);
    }
}

/* The left button drags a stack to where it is released. The right leaves one in each slot. */
static void on_drag(vx_slots *slots, vx_slot_place place, const vx_client_stack *there) {
    if (slots->held_button == SDL_BUTTON_RIGHT) {
        put(slots, place, there, 1);
        slots->last = place;
    } else if (slots->ui->event.kind == VX_UI_RELEASE) {
        put(slots, place, there, slots->carried);
    }
}

static void on_key(vx_slots *slots, vx_slot_place place, const vx_client_stack *there) {
    vx_ui_event *event = &slots->ui->event;
    if (event->place >= SDL_SCANCODE_1 && event->place <= SDL_SCANCODE_9)
        move(slots, place, VX_CLIENT_MAIN, (int)event->place - SDL_SCANCODE_1, 0);
    else if (event->place == slots->drop_key && event->place != SDL_SCANCODE_UNKNOWN)
        drop(slots, place, slots->ui->ctrl ? there->count : 1);
    else
        return;
    event->kind = VX_UI_NOTHING;
}

static void run_slot(vx_slots *slots, const vx_client_inventory *inventory, uint32_t slot, int x,
                     int y) {
    vx_ui *ui = slots->ui;
    const vx_slot_place place = {inventory->handle, slot};
    const int side = vx_slots_side(slots);
    const vx_widget widget = vx_ui_widget(ui, (vx_rect){x, y, side, side});
    vx_client_stack there;
    vx_ui_name(ui, "%s %u", inventory->name, slot);
    if (vx_client_slot(slots->client, place.handle, slot, &there)) {
        vx_ui_name(ui, "%s %s", inventory->name, there.item.id);
        vx_ui_name(ui, "%s %u %s %u", inventory->name, slot, there.item.id, there.count);
    } else {
        there = (vx_client_stack){.item.id = ""};
        vx_ui_name(ui, "%s %u empty", inventory->name, slot);
    }
    if (widget.button == SDL_BUTTON_LEFT || widget.button == SDL_BUTTON_RIGHT)
        on_click(slots, inventory, place, &there, widget.button);
    else if (widget.hot && slots->carried && slots->held_button && inventory->may_put &&
             !is_same(place, slots->last))
        on_drag(slots, place, &there);
    else if (widget.hot && !slots->carried && there.count && ui->event.kind == VX_UI_KEY)
        on_key(slots, place, &there);

    const vx_rect square = vx_slots_square(slots, x, y);
    const bool is_held =
        place.handle == VX_CLIENT_MAIN && slot == vx_client_held_slot(slots->client);
    vx_paint_box(&ui->paint, square, widget.hot ? HOT_SLOT : inventory->may_put ? SLOT : VX_WELL);
    if (widget.hot || is_held)
        vx_paint_frame(&ui->paint, square, (ui->paint.scale + 1) / 2,
                       widget.hot ? VX_GOLD : VX_DIM);
    const uint32_t lifted = is_same(place, slots->source) ? VX_MIN(slots->carried, there.count) : 0;
    const vx_shown_stack shown = {there.item.id, there.count - lifted, there.wear};
    if (shown.count)
        vx_stack_draw(slots->artwork, &ui->paint, square, shown);
    if (shown.count && widget.hot)
        vx_ui_tip(ui, vx_stack_describe(slots->client, shown));
}

int vx_slots_run(vx_slots *slots, const vx_client_inventory *inventory, int columns, int x, int y) {
    const int side = vx_slots_side(slots), count = (int)inventory->size;
    for (int slot = 0; slot < count; slot++)
        run_slot(slots, inventory, (uint32_t)slot, x + slot % columns * side,
                 y + slot / columns * side);
    return y + (count + columns - 1) / columns * side;
}

int vx_slots_run_own(vx_slots *slots, vx_rect room) {
    vx_painter *paint = &slots->ui->paint;
    vx_client_inventory own;
    if (!vx_client_get_inventory(slots->client, VX_CLIENT_MAIN, &own))
        return room.y;
    const int side = vx_slots_side(slots);
    const int columns = VX_CLAMP(room.width / side, 1, VX_CLIENT_HOTBAR);
    vx_paint_text(paint, room.x, room.y, (vx_label){"Inventory", .colour = VX_GREY});
    int y = room.y + paint->line + paint->scale;
    const int parts[][2] = {{VX_CLIENT_HOTBAR, (int)own.size}, {0, VX_CLIENT_HOTBAR}};
    for (size_t part = 0; part < VX_COUNT(parts); part++) {
        const int first = parts[part][0], count = parts[part][1] - first;
        y += (int)part * 3 * paint->scale;
        for (int i = 0; i < count; i++)
            run_slot(slots, &own, (uint32_t)(first + i), room.x + i % columns * side,
                     y + i / columns * side);
        y += (count + columns - 1) / columns * side;
    }
    return y;
}

void vx_slots_end(vx_slots *slots, bool on_panel) {
    vx_ui *ui = slots->ui;
    vx_client_stack source;
    if (ui->event.kind == VX_UI_RELEASE)
        slots->held_button = 0;
    /* Somebody else may have taken it meanwhile. */
    if (!slots->carried ||
        !vx_client_slot(slots->client, slots->source.handle, slots->source.slot, &source) ||
        strcmp(source.item.id, slots->item.text) != 0) {
        slots->carried = 0;
        return;
    }
    slots->carried = VX_MIN(slots->carried, source.count);
    if (!on_panel && vx_ui_take(ui, VX_UI_CLICK, ui->event.value)) {
        const uint32_t count = ui->event.value == SDL_BUTTON_RIGHT ? 1 : slots->carried;
        drop(slots, slots->source, count);
        slots->carried -= count;
    }
    const int back = vx_slots_side(slots) / (ui->by_keys ? 4 : 2);
    vx_stack_draw(slots->artwork, &ui->paint, vx_slots_square(slots, ui->x - back, ui->y - back),
                  (vx_shown_stack){source.item.id, slots->carried, source.wear});
    vx_ui_tip(ui, NULL);
}
