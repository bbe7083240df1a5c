#include "view/screens.h"

void vx_screens_show(vx_play *game, vx_screen screen) {
    if (game->screen == VX_SCREEN_FORM && screen != VX_SCREEN_FORM)
        vx_client_close_form(game->client);
    if (game->screen == VX_SCREEN_INVENTORY && screen != VX_SCREEN_INVENTORY)
        vx_inventory_screen_clear_grid(&game->slots);
    if (!game->screen && !game->ui.x && !game->ui.y) {
        game->ui.x = game->canvas.width / 2;
        game->ui.y = game->canvas.height / 2;
    }
    if (game->screen != screen) {
        vx_slots_let_go(&game->slots);
        game->screen_ms = game->now_ms;
        vx_book_renew(&game->inventory.book);
        game->keys =
            (vx_keys_screen){&game->ui, &game->bindings, game->client, .editing = game->edit.on};
        game->ui.focus = 0;
        game->ui.by_keys = false;
        game->ui.caret = (vx_rect){0};
    }
    game->screen = screen;
}

void vx_screens_update(vx_play *game) {
    vx_client_form form;
    if (!vx_client_get_form(game->client, &form)) {
        if (game->screen == VX_SCREEN_FORM)
            vx_screens_show(game, VX_SCREEN_NONE);
    } else if (game->loaded_ms && !game->chat.typing) {
        vx_screens_show(game, VX_SCREEN_FORM);
    }
    if (game->screen == VX_SCREEN_INVENTORY &&
        vx_client_mode_of(game->client) == VX_CLIENT_SPECTATOR)
        vx_screens_show(game, VX_SCREEN_NONE);
}

static void show_failure(vx_play *game, char *failure) {
    if (*failure)
        vx_play_notice(game, failure);
    *failure = '\0';
}

/* Returns whether the event was taken. */
static bool run(vx_play *game, vx_ui_event event, bool dry) {
    vx_ui *ui = &game->ui;
    bool closed = false;
    vx_ui_begin(ui, &game->canvas, event, dry);
    if (game->screen == VX_SCREEN_KEYS)
        closed = vx_keys_screen_run(&game->keys);
    else if (game->screen == VX_SCREEN_INVENTORY)
        closed = vx_inventory_screen_run(&game->inventory, &game->slots);
    else if (game->screen == VX_SCREEN_FORM)
        closed = vx_form_screen_run(&game->form, &game->slots);
    vx_ui_end(ui);
    show_failure(game, game->keys.failure);
    show_failure(game, game->slots.failure);
    game->quit |= game->keys.quit;
    if (closed)
        vx_screens_show(game, VX_SCREEN_NONE);
    return ui->event.kind == VX_UI_NOTHING;
}

/* A panel's place follows from its height in the pass before, so each use begins with an idle one.
 */
bool vx_screens_handle(vx_play *game, vx_ui_event event) {
    run(game, (vx_ui_event){0}, true);
    return run(game, event, true);
}

void vx_screens_draw(vx_play *game) {
    run(game, (vx_ui_event){0}, true);
    run(game, (vx_ui_event){0}, false);
    vx_chat_log_draw_latest(&game->chat, &game->ui.paint, game->screen_ms, game->now_ms);
}
