/* One visit to a world, with or without a window. Main thread only. */
#pragma once

#include "view/audio/audio.h"
#include "view/bindings.h"
#include "view/edit_mode.h"
#include "view/hand.h"
#include "view/hud/chat.h"
#include "view/keys_screen.h"
#include "view/options.h"
#include "view/render/scene.h"
#include "view/screens/form.h"
#include "view/screens/inventory.h"
#include "view/standalone.h"

typedef enum vx_screen {
    VX_SCREEN_NONE,
    VX_SCREEN_KEYS,
    VX_SCREEN_INVENTORY,
    VX_SCREEN_FORM
} vx_screen;

typedef struct vx_play {
    const vx_view_options *options;
    vx_standalone standalone;
    vx_client *client;
    vx_pool *pool;
    vx_scene *scene;
    vx_audio *audio;
    vx_canvas canvas;
    int shrink;      /* the world is drawn this many times smaller, */
    vx_canvas small; /* and on this if that is over 1 */

    vx_ui ui;
    vx_screen screen;
    uint64_t screen_ms; /* when it was opened */
    vx_keys_screen keys;
    vx_slots slots;
    vx_inventory_screen inventory;
    vx_form_screen form;
    vx_bindings bindings;

    vx_head head;
    vx_hand hand;
    vx_edit_mode edit;
    vx_chat_log chat;
    float health, max_health;
    bool show_hud, show_overlay, show_hint;
    float frame_seconds; /* a running mean, or 0 before the first frame */

    bool windowed, quit;
    uint64_t now_ms, hurt_ms, ready_ms;
    uint64_t loaded_ms; /* when play began; 0 while loading */
    uint64_t moved_ms;  /* when the latest move between worlds ended, or 0 */
    uint64_t progress_ms, progress_mark;
} vx_play;

typedef struct vx_loading {
    const char *task; /* NULL when nothing is left to wait for */
    float share;      /* of the task, from 0 to 1 */
    uint64_t mark;    /* changes with any progress */
} vx_loading;

/* The game must be all zeroes, and not move. Stop it whether or not this fails. */
vx_err vx_play_start(vx_play *game, const vx_view_options *options, bool windowed);
/* Leaves and saves. Returns the first failure, `err` included, with its own message. */
vx_err vx_play_stop(vx_play *game, vx_err err);

/* Runs the network, the server if there is one, meshing and sound. Fails with the reason once the
 * connection has ended or loading has stalled. */
vx_err vx_play_update(vx_play *game);
vx_loading vx_play_loading(const vx_play *game);
/* Whether play has lasted that long. */
bool vx_play_has_played(const vx_play *game, double seconds);
/* Fills the canvas. */
void vx_play_draw(vx_play *game);
/* Counts toward the overlay's frame rate. */
void vx_play_count_frame(vx_play *game, float seconds);
/* Shows a line in the chat log, to this player alone. */
void vx_play_notice(vx_play *game, const char *text);
