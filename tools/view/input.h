/* Keys and the mouse. */
#pragma once

#include <SDL.h>

#include "view/game.h"

typedef struct vx_window_input {
    vx_play *game;
    SDL_Window *window;
    bool captured; /* the mouse turns the head; otherwise the keys are on show */
    bool quit, wants_screenshot;
    bool mute_key; /* the latest key opened the chat, and its letter is not part of the line */
    bool held[VX_ACTION_COUNT];
    bool jumped;    /* since the last frame, however briefly */
    uint8_t button; /* held down and repeating, or 0 */
    uint64_t repeat_ms;
} vx_window_input;

void vx_window_input_capture(vx_window_input *input, bool captured);
/* Once a frame: handles the window's events and steers the player. */
void vx_window_input_poll(vx_window_input *input);
