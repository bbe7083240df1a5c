/* The screen behind Esc: all keys, and a way to change those of mods' actions. */
#pragma once

#include "core/id.h"
#include "view/ui/ui.h"

struct vx_play;

/* All zeroes is newly opened. */
typedef struct vx_keys_screen {
    vx_scroll scroll;
    vx_id rebinding; /* the action that waits for a key, or empty */
} vx_keys_screen;

/* True if the player closes it. */
bool vx_keys_screen_run(vx_keys_screen *screen, struct vx_play *game);
