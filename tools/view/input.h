/* Keys and the mouse. */
#pragma once

#include <SDL.h>

#include "view/game.h"

typedef struct vx_window_input {
    vx_play *game;
    SDL_Window *window; /* NULL under a script */
    bool captured;      /* the mouse turns the head, as no screen is open */
    bool wants_screenshot;
    bool mute_key; /* the latest key opened the chat, and its letter is not part of the line */
    SDL_Scancode screen_key; /* pressed on a screen, and still down, so that it may repeat */
    bool held[VX_ACTION_COUNT];
    bool jumped;    /* since the last frame, however briefly */
    uint8_t button; /* held down and repeating, or 0 */
    uint64_t repeat_ms;
} vx_window_input;

void vx_window_input_take(vx_window_input *input, const SDL_Event *event);
/* Once a frame, after the events: steers the player, and acts on a button that is held. */
void vx_window_input_apply(vx_window_input *input);
