#include "view/input.h"

#include "core/text.h"

#define SLOW_WALK 0.35f

enum { REPEAT_MS = 280, PAGE_LINES = 8 };

static void let_go(vx_window_input *input) {
    memset(input->held, 0, sizeof input->held);
    input->button = 0;
}

void vx_window_input_capture(vx_window_input *input, bool captured) {
    input->captured = captured;
    SDL_SetRelativeMouseMode(captured ? SDL_TRUE : SDL_FALSE);
    let_go(input);
}

static void set_typing(vx_window_input *input, bool typing) {
    vx_play *game = input->game;
    game->chat.typing = typing;
    game->chat.entry[0] = '\0';
    game->chat.scrolled = 0;
    game->show_hud |= typing;
    let_go(input);
    input->mute_key = typing;
    if (typing)
        SDL_StartTextInput();
}

static void on_chat_key(vx_window_input *input, SDL_Keysym key) {
    vx_play *game = input->game;
    if (key.sym == SDLK_RETURN || key.sym == SDLK_KP_ENTER) {
        const char *line = vx_text_trim(game->chat.entry);
        if (*line == '/' && line[1])
            vx_edit_mode_send_typed(game, line + 1);
        else if (*line && vx_client_say(game->client, line))
            vx_play_notice(game, vx_client_error());
        set_typing(input, false);
    } else if (key.sym == SDLK_ESCAPE) {
        set_typing(input, false);
    } else if (key.sym == SDLK_PAGEUP || key.sym == SDLK_PAGEDOWN) {
        vx_chat_log_scroll(&game->chat, key.sym == SDLK_PAGEUP ? PAGE_LINES : -PAGE_LINES);
    } else if (key.sym == SDLK_BACKSPACE) {
        vx_chat_log_erase(&game->chat);
    } else if (key.sym == SDLK_v && key.mod & KMOD_CTRL) {
        char *pasted = SDL_GetClipboardText();
        vx_chat_log_type(&game->chat, pasted);
        SDL_free(pasted);
    }
}

static void start_editing_action(vx_window_input *input, vx_action action) {
    const char *prompt = vx_edit_mode_act(input->game, action);
    if (prompt) {
        set_typing(input, true);
        vx_chat_log_type(&input->game->chat, prompt);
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
        SDL_SetWindowFullscreen(input->window,
                                ~SDL_GetWindowFlags(input->window) & SDL_WINDOW_FULLSCREEN_DESKTOP);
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

static vx_action action_of(const vx_window_input *input, SDL_Scancode key) {
    for (int action = 0; action < VX_ACTION_COUNT; action++)
        if (key != SDL_SCANCODE_UNKNOWN && input->game->options->prefs.keys[action] == key)
            return (vx_action)action;
    return VX_ACTION_COUNT;
}

static void on_key(vx_window_input *input, const SDL_KeyboardEvent *event) {
    SDL_Scancode key = event->keysym.scancode;
    vx_action action = action_of(input, key);
    input->mute_key = false;
    if (event->type == SDL_KEYUP) {
        if (action != VX_ACTION_COUNT)
            input->held[action] = false;
    } else if (input->game->chat.typing) {
        on_chat_key(input, event->keysym);
    } else if (event->repeat) {
        return;
    } else if (key == SDL_SCANCODE_ESCAPE) {
        input->quit |= !input->game->loaded_ms;
        vx_window_input_capture(input, !input->captured);
    } else if (!input->captured) {
        input->quit |= event->keysym.sym == SDLK_q;
    } else if (key >= SDL_SCANCODE_1 && key <= SDL_SCANCODE_9) {
        vx_hand_choose_slot(&input->game->hand, key - SDL_SCANCODE_1);
    } else if (action != VX_ACTION_COUNT) {
        start_action(input, action);
    }
}

static void click(vx_window_input *input) {
    vx_play *game = input->game;
    vx_err err = VX_OK;
    vx_hand_update(&game->hand, game->client, &game->head);
    if (game->edit.on && (input->button == SDL_BUTTON_LEFT || input->button == SDL_BUTTON_RIGHT)) {
        vx_edit_mode_click(game, input->button == SDL_BUTTON_LEFT);
        input->button = 0; /* it does not repeat */
    } else if (input->button == SDL_BUTTON_LEFT) {
        err = vx_hand_strike(&game->hand, game->client);
    } else if (input->button == SDL_BUTTON_RIGHT) {
        err = vx_hand_apply(&game->hand, game->client, &game->head);
    } else if (input->button == SDL_BUTTON_MIDDLE) {
        vx_hand_choose_aimed(&game->hand);
    }
    if (err)
        vx_play_notice(game, vx_error_message());
    input->repeat_ms = game->now_ms + REPEAT_MS;
}

static void on_mouse(vx_window_input *input, const SDL_Event *event) {
    vx_play *game = input->game;
    const vx_prefs *prefs = &game->options->prefs;
    if (event->type == SDL_MOUSEMOTION) {
        float upward = (float)(prefs->invert_mouse ? event->motion.yrel : -event->motion.yrel);
        vx_head_turn(&game->head, (float)event->motion.xrel * prefs->turn_per_count,
                     upward * prefs->turn_per_count);
    } else if (event->type == SDL_MOUSEWHEEL) {
        vx_hand_scroll(&game->hand, -event->wheel.y);
    } else if (event->type == SDL_MOUSEBUTTONDOWN) {
        input->button = event->button.button;
        click(input);
    } else if (event->type == SDL_MOUSEBUTTONUP && event->button.button == input->button) {
        input->button = 0;
    }
}

static void on_event(vx_window_input *input, const SDL_Event *event) {
    vx_chat_log *chat = &input->game->chat;
    if (event->type == SDL_QUIT)
        input->quit = true;
    else if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP)
        on_key(input, &event->key);
    else if (event->type == SDL_TEXTINPUT && chat->typing && !input->mute_key)
        vx_chat_log_type(chat, event->text.text);
    /* Text stays on, or letters typed in the frame that opens the chat would be lost. But an input
     * method must not take the keys that walk. */
    else if (event->type == SDL_TEXTEDITING && !chat->typing && event->edit.text[0])
        SDL_StopTextInput();
    else if (event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_FOCUS_LOST)
        vx_window_input_capture(input, false);
    else if (input->captured && !chat->typing)
        on_mouse(input, event);
    else if (event->type == SDL_MOUSEBUTTONDOWN && input->game->loaded_ms)
        vx_window_input_capture(input, true);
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

void vx_window_input_poll(vx_window_input *input) {
    for (SDL_Event event; SDL_PollEvent(&event);)
        on_event(input, &event);
    if (!input->game->loaded_ms)
        return;
    if (input->button && input->game->now_ms >= input->repeat_ms)
        click(input);
    steer(input);
}
