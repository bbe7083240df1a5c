#include "view/input.h"

#include "core/text.h"
#include "view/screens.h"

#define SLOW_WALK 0.35f

enum { REPEAT_MS = 280, PAGE_LINES = 8 };

static void report(vx_play *game, vx_err err) {
    if (err)
        vx_play_notice(game, vx_error_message());
}

static void let_go(vx_window_input *input) {
    memset(input->held, 0, sizeof input->held);
    input->button = 0;
}

/* The mouse is free while a screen is open. */
static void follow_screen(vx_window_input *input) {
    const bool captured = input->game->loaded_ms && !input->game->screen;
    if (captured == input->captured)
        return;
    input->captured = captured;
    let_go(input);
    if (!input->window)
        return;
    SDL_SetRelativeMouseMode(captured ? SDL_TRUE : SDL_FALSE);
    if (captured)
        return;
    vx_ui *ui = &input->game->ui;
    SDL_StartTextInput();
    SDL_WarpMouseInWindow(input->window, ui->x, ui->y);
}

static void set_typing(vx_window_input *input, bool typing) {
    vx_play *game = input->game;
    vx_chat_log_set_typing(&game->chat, typing);
    game->show_hud |= typing;
    let_go(input);
    input->mute_key = typing;
    if (typing && input->window)
        SDL_StartTextInput();
}

static void on_chat_key(vx_window_input *input, SDL_Keysym key) {
    vx_play *game = input->game;
    if (key.sym == SDLK_RETURN || key.sym == SDLK_KP_ENTER) {
        const char *line = vx_text_trim(game->chat.entry.text);
        if (*line == '/' && line[1])
            vx_edit_mode_send_typed(game, line + 1);
        else if (*line && vx_client_say(game->client, line))
            vx_play_notice(game, vx_client_error());
        set_typing(input, false);
    } else if (key.sym == SDLK_ESCAPE) {
        set_typing(input, false);
    } else if (key.sym == SDLK_PAGEUP || key.sym == SDLK_PAGEDOWN) {
        vx_chat_log_scroll(&game->chat, key.sym == SDLK_PAGEUP ? PAGE_LINES : -PAGE_LINES);
    } else {
        vx_entry_key(&game->chat.entry, key.sym, game->ui.ctrl);
    }
}

static void start_editing_action(vx_window_input *input, vx_action action) {
    const char *prompt = vx_edit_mode_act(input->game, action);
    if (prompt) {
        set_typing(input, true);
        vx_entry_type(&input->game->chat.entry, prompt);
    }
}

static void start_action(vx_window_input *input, vx_action action) {
    vx_play *game = input->game;
    input->held[action] = true;
    switch (action) {
    case VX_ACTION_JUMP:
        input->jumped = true;
        break;
    case VX_ACTION_TURN:
        game->hand.turns++;
        vx_play_notice(game, "Blocks are now placed a quarter turn further round");
        break;
    case VX_ACTION_NEXT_BLOCKS:
        vx_hand_next_page(&game->hand);
        break;
    case VX_ACTION_INVENTORY:
        if (vx_client_get_inventory(game->client, VX_CLIENT_MAIN, &(vx_client_inventory){0}) &&
            vx_client_mode_of(game->client) != VX_CLIENT_SPECTATOR)
            vx_screens_show(game, VX_SCREEN_INVENTORY);
        break;
    case VX_ACTION_DROP:
        report(game, vx_hand_drop(game->client, game->ui.ctrl));
        break;
    case VX_ACTION_CHAT:
        set_typing(input, true);
        break;
    case VX_ACTION_HUD:
        game->show_hud = !game->show_hud;
        break;
    case VX_ACTION_OVERLAY:
        game->show_overlay = !game->show_overlay;
        break;
    case VX_ACTION_SCREENSHOT:
        input->wants_screenshot = true;
        break;
    case VX_ACTION_FULLSCREEN:
        if (input->window)
            SDL_SetWindowFullscreen(input->window, ~SDL_GetWindowFlags(input->window) &
                                                       SDL_WINDOW_FULLSCREEN_DESKTOP);
        break;
    case VX_ACTION_EDIT:
        vx_edit_mode_toggle(game);
        break;
    default:
        if (game->edit.on && action >= VX_FIRST_EDITING_ACTION)
            start_editing_action(input, action);
        break;
    }
}

/* False if no action of the server's has the key. */
static bool start_mods_action(vx_play *game, SDL_Scancode key) {
    vx_bindings_resolve(&game->bindings, game->client);
    VX_EACH (binding, &game->bindings.bound)
        if (binding->key == key && key != SDL_SCANCODE_UNKNOWN) {
            report(game, (vx_err)vx_client_act(game->client, binding->action.id, NULL));
            return true;
        }
    return false;
}

static void on_screen_key(vx_window_input *input, const SDL_KeyboardEvent *event,
                          vx_action action) {
    vx_play *game = input->game;
    const SDL_Keysym key = event->keysym;
    /* One that was down when the screen opened must not quit, close it or press a button. */
    if (event->repeat && key.scancode != input->screen_key)
        return;
    const bool moves = !(key.sym == SDLK_ESCAPE || key.sym == SDLK_RETURN);
    input->screen_key = moves ? key.scancode : SDL_SCANCODE_UNKNOWN;
    if (vx_screens_handle(game, (vx_ui_event){VX_UI_KEY, key.sym, .place = key.scancode}) ||
        event->repeat)
        return;
    if (action == VX_ACTION_INVENTORY && game->screen != VX_SCREEN_KEYS && !game->ui.caret.height)
        vx_screens_show(game, VX_SCREEN_NONE);
    else if (action == VX_ACTION_SCREENSHOT || action == VX_ACTION_FULLSCREEN)
        start_action(input, action);
}

static void on_key(vx_window_input *input, const SDL_KeyboardEvent *event) {
    vx_play *game = input->game;
    const SDL_Scancode key = event->keysym.scancode;
    const vx_action action = vx_prefs_action_of(&game->options->prefs, key);
    const bool editing_key = game->edit.on && action != VX_ACTION_COUNT;
    game->ui.shift = event->keysym.mod & KMOD_SHIFT;
    game->ui.ctrl = event->keysym.mod & KMOD_CTRL;
    input->mute_key = false;
    if (event->type == SDL_KEYUP) {
        input->screen_key = SDL_SCANCODE_UNKNOWN;
        if (action != VX_ACTION_COUNT)
            input->held[action] = false;
    } else if (!game->loaded_ms) {
        game->quit |= key == SDL_SCANCODE_ESCAPE || event->keysym.sym == SDLK_q;
    } else if (game->chat.typing) {
        on_chat_key(input, event->keysym);
    } else if (game->screen) {
        on_screen_key(input, event, action);
        input->mute_key = event->repeat && key != input->screen_key;
    } else if (event->repeat) {
        return;
    } else if (key == SDL_SCANCODE_ESCAPE) {
        vx_screens_show(game, VX_SCREEN_KEYS);
    } else if (key >= SDL_SCANCODE_1 && key <= SDL_SCANCODE_9) {
        vx_hand_choose_slot(&game->hand, game->client, key - SDL_SCANCODE_1);
    } else if ((editing_key || !start_mods_action(game, key)) && action != VX_ACTION_COUNT) {
        start_action(input, action);
    }
}

static void click(vx_window_input *input) {
    vx_play *game = input->game;
    bool repeats = true;
    vx_hand_update(&game->hand, game->client, &game->head);
    if (game->edit.on && (input->button == SDL_BUTTON_LEFT || input->button == SDL_BUTTON_RIGHT)) {
        vx_edit_mode_click(game, input->button == SDL_BUTTON_LEFT);
        repeats = false;
    } else if (input->button == SDL_BUTTON_LEFT) {
        report(game, vx_hand_strike(&game->hand, game->client));
    } else if (input->button == SDL_BUTTON_RIGHT) {
        report(game, vx_hand_apply(&game->hand, game->client, &game->head,
                                   input->held[VX_ACTION_SINK], &repeats));
    } else if (input->button == SDL_BUTTON_MIDDLE) {
        vx_hand_choose_aimed(&game->hand, game->client);
    }
    if (!repeats)
        input->button = 0;
    input->repeat_ms = game->now_ms + REPEAT_MS;
}

static void dig(vx_window_input *input) {
    vx_play *game = input->game;
    if (input->button)
        vx_hand_update(&game->hand, game->client, &game->head);
    report(game,
           vx_hand_dig(&game->hand, game->client, input->button == SDL_BUTTON_LEFT, game->now_ms));
}

static void on_mouse(vx_window_input *input, const SDL_Event *event) {
    vx_play *game = input->game;
    const vx_prefs *prefs = &game->options->prefs;
    if (event->type == SDL_MOUSEMOTION) {
        float upward = (float)(prefs->invert_mouse ? event->motion.yrel : -event->motion.yrel);
        vx_head_turn(&game->head, (float)event->motion.xrel * prefs->turn_per_count,
                     upward * prefs->turn_per_count);
    } else if (event->type == SDL_MOUSEWHEEL) {
        vx_hand_scroll(&game->hand, game->client, -event->wheel.y);
    } else if (event->type == SDL_MOUSEBUTTONDOWN) {
        input->button = event->button.button;
        click(input);
        dig(input); /* a tap within one frame is enough for what takes no time */
    } else if (event->type == SDL_MOUSEBUTTONUP && event->button.button == input->button) {
        input->button = 0;
    }
}

static void on_screen_mouse(vx_play *game, const SDL_Event *event) {
    vx_ui *ui = &game->ui;
    if (event->type == SDL_MOUSEMOTION) {
        ui->x = event->motion.x;
        ui->y = event->motion.y;
        ui->by_keys = false;
    } else if (event->type == SDL_MOUSEWHEEL) {
        vx_screens_handle(game, (vx_ui_event){VX_UI_WHEEL, .value = -event->wheel.y});
    } else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP) {
        ui->x = event->button.x;
        ui->y = event->button.y;
        vx_screens_handle(
            game, (vx_ui_event){event->type == SDL_MOUSEBUTTONDOWN ? VX_UI_CLICK : VX_UI_RELEASE,
                                .value = event->button.button});
    }
}

static void on_text(vx_window_input *input, const char *text) {
    vx_play *game = input->game;
    *game->ui.composing = '\0';
    if (input->mute_key)
        return;
    if (game->chat.typing)
        vx_entry_type(&game->chat.entry, text);
    else if (game->screen)
        vx_screens_handle(game, (vx_ui_event){VX_UI_TEXT, .text = text});
}

void vx_window_input_take(vx_window_input *input, const SDL_Event *event) {
    vx_play *game = input->game;
    follow_screen(input);
    if (event->type == SDL_QUIT) {
        game->quit = true;
    } else if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP) {
        on_key(input, &event->key);
    } else if (event->type == SDL_TEXTINPUT) {
        on_text(input, event->text.text);
    } else if (event->type == SDL_TEXTEDITING) {
        /* Text stays on, or letters typed in the frame that opens the chat would be lost. But an
         * input method must not take the keys that walk. */
        const bool wanted = game->chat.typing || game->screen;
        vx_text_copy(game->ui.composing, sizeof game->ui.composing, wanted ? event->edit.text : "");
        if (!wanted && event->edit.text[0])
            SDL_StopTextInput();
    } else if (event->type == SDL_WINDOWEVENT) {
        if (event->window.event == SDL_WINDOWEVENT_FOCUS_LOST && input->captured &&
            !game->chat.typing)
            vx_screens_show(game, VX_SCREEN_KEYS);
    } else if (game->screen) {
        on_screen_mouse(game, event);
    } else if (input->captured && !game->chat.typing) {
        on_mouse(input, event);
    }
}

static void steer(vx_window_input *input) {
    const vx_head *head = &input->game->head;
    const bool *held = input->held;
    vx_vec3 move = vx_head_move(head, (float)(held[VX_ACTION_FORWARD] - held[VX_ACTION_BACK]),
                                (float)(held[VX_ACTION_RIGHT] - held[VX_ACTION_LEFT]),
                                (float)(held[VX_ACTION_JUMP] - held[VX_ACTION_SINK]));
    if (held[VX_ACTION_SINK] && !head->adrift && !head->flying)
        move = vx_v3_scale(move, SLOW_WALK);
    vx_vec3 look = vx_head_forward(head);
    vx_client_steer(input->game->client,
                    &(vx_controls){.move = {move.x, move.y, move.z},
                                   .look = {look.x, look.y, look.z},
                                   .jump = held[VX_ACTION_JUMP] || input->jumped});
    input->jumped = false;
}

void vx_window_input_apply(vx_window_input *input) {
    follow_screen(input);
    if (!input->game->loaded_ms)
        return;
    if (input->button && input->game->now_ms >= input->repeat_ms)
        click(input);
    dig(input);
    steer(input);
}
