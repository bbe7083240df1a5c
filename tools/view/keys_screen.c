#include "view/keys_screen.h"

#include <SDL_keyboard.h>

#include "client/items.h"
#include "core/text.h"
#include "view/ui/widgets.h"

enum { WIDTH = 300, KEY_WIDTH = 70 };

/* What the player's keyboard has printed on that place. */
static const char *name_of(SDL_Scancode key) {
    const char *name = SDL_GetKeyName(SDL_GetKeyFromScancode(key));
    return key == SDL_SCANCODE_UNKNOWN ? "None" : *name ? name : SDL_GetScancodeName(key);
}

static int key_width(const vx_ui *ui) {
    return KEY_WIDTH * ui->paint.size * 2 / 15;
}

static void add_row(vx_ui *ui, vx_rect *room, const char *key, const char *meaning) {
    const int indent = key_width(ui) + VX_GAP * ui->paint.scale;
    vx_paint_text(&ui->paint, room->x, room->y, (vx_label){key, .colour = VX_GOLD});
    room->y += vx_paint_text(&ui->paint, room->x + indent, room->y,
                             (vx_label){meaning, VX_GREY, .width = room->width - indent})
                   .height;
}

static void add_own_keys(const vx_keys_screen *screen, vx_rect *room) {
#define HELP_TEXT(code, key, initial, help) help,
    static const char *const actions[] = {VX_ACTIONS(HELP_TEXT)};
    static const char *const fixed[][4] = {
        {"Left click", "Remove a block, or hit", "Hold to dig, or hit",
         "Begin a selection, or pick an actor"},
        {"Right click", "Place a block, or use", "Use, or place the held block",
         "Stretch the selection to here"},
        {"Wheel, 1-9", "Choose a block", "Choose what you hold", "Choose a block"}};
    const bool editing = screen->editing,
               creative = vx_client_mode_of(screen->client) == VX_CLIENT_CREATIVE;
    for (size_t i = 0; i < VX_COUNT(fixed); i++)
        add_row(screen->ui, room, fixed[i][0], fixed[i][editing ? 3 : creative ? 1 : 2]);
    for (int action = editing ? VX_ACTION_EDIT : 0;
         action < (editing ? VX_ACTION_COUNT : VX_FIRST_EDITING_ACTION); action++)
        if (action != (creative ? VX_ACTION_DROP : VX_ACTION_NEXT_BLOCKS))
            add_row(screen->ui, room, name_of(screen->bindings->prefs->keys[action]),
                    actions[action]);
}

static void take_new_key(vx_keys_screen *screen) {
    const vx_ui_event event = screen->ui->event;
    if (!*screen->rebinding.text || (event.kind != VX_UI_KEY && event.kind != VX_UI_CLICK))
        return;
    const bool unbinds = event.value == SDLK_BACKSPACE || event.value == SDLK_DELETE;
    if (event.kind == VX_UI_KEY && event.value != SDLK_ESCAPE &&
        vx_bindings_choose(screen->bindings, screen->client, screen->rebinding.text,
                           unbinds ? SDL_SCANCODE_UNKNOWN : event.place))
        vx_text_copy(screen->failure, sizeof screen->failure, vx_error_message());
    *screen->rebinding.text = '\0';
    screen->ui->event.kind = VX_UI_NOTHING;
}

static void add_actions(vx_keys_screen *screen, vx_rect *room) {
    vx_ui *ui = screen->ui;
    const int height = vx_ui_row_height(ui), gap = VX_GAP * ui->paint.scale;
    const int indent = key_width(ui) + gap;
    vx_bindings_resolve(screen->bindings, screen->client);
    if (!screen->bindings->bound.count)
        return;
    const char *hint = *screen->rebinding.text ? "Press the new key, or Backspace for none"
                                               : "This server's actions. Click a key to change it";
    room->y +=
        vx_paint_text(&ui->paint, room->x, room->y, (vx_label){hint, .width = room->width}).height +
        gap / 2;
    VX_EACH (binding, &screen->bindings->bound) {
        const bool waits = strcmp(binding->action.id, screen->rebinding.text) == 0;
        if (vx_ui_button(ui, (vx_rect){room->x, room->y, key_width(ui), height},
                         waits ? "…" : name_of(binding->key), true))
            vx_text_copy(screen->rebinding.text, sizeof screen->rebinding.text, binding->action.id);
        vx_ui_name(ui, "%s", binding->action.id);
        vx_paint_text_in(&ui->paint,
                         (vx_rect){room->x + indent, room->y, room->width - indent, height},
                         (vx_label){binding->action.label, .colour = VX_GREY});
        room->y += height + gap / 2;
    }
    room->y += gap;
}

bool vx_keys_screen_run(vx_keys_screen *screen) {
    vx_ui *ui = screen->ui;
    const int gap = VX_GAP * ui->paint.scale;
    take_new_key(screen);
    vx_rect room = vx_ui_panel_begin(ui, &screen->scroll, "Keys", WIDTH * ui->paint.size * 2 / 15);
    vx_rect button = {room.x, room.y, (room.width - gap) / 2, vx_ui_row_height(ui)};
    bool closed = vx_ui_button(ui, button, "Play (Esc)", true);
    button.x += room.width - button.width;
    screen->quit |= vx_ui_button(ui, button, "Quit (Q)", true) || vx_ui_take(ui, VX_UI_KEY, SDLK_q);
    room.y += button.height + gap;
    add_actions(screen, &room);
    add_own_keys(screen, &room);
    closed |= vx_ui_panel_end(ui, &screen->scroll, room.y);
    return closed || vx_ui_take(ui, VX_UI_CLICK, ui->event.value);
}
