/* The screen behind Esc: all keys, and a way to change those of mods' actions. */
#pragma once

#include "core/id.h"
#include "view/bindings.h"
#include "view/ui/ui.h"

/* Set the first four when it opens, and zero the rest. */
typedef struct vx_keys_screen {
    vx_ui *ui;
    vx_bindings *bindings;
    const vx_client *client;
    bool editing;

    vx_scroll scroll;
    vx_id rebinding;   /* the action that waits for a key, or empty */
    char failure[256]; /* why a key was not taken, for the host to show and empty */
    bool quit;
} vx_keys_screen;

/* True if the player closes it. */
bool vx_keys_screen_run(vx_keys_screen *screen);
