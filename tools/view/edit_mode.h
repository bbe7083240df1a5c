/* The edit mode, and typed commands. The server keeps the selection and the rest: this sends
 * commands, and asks after each what has become of them. */
#pragma once

#include "view/hand.h"
#include "view/hud/chat.h"
#include "view/prefs.h"

struct vx_play;

/* All zeroes is off. */
typedef struct vx_edit_mode {
    bool on;
    uint32_t entering, asking; /* the numbers of unanswered commands, or 0 */
    bool outdated;             /* what follows may have changed since it was asked for */

    bool selected;
    vx_ivec3 low, high;
    vx_ivec3 copied; /* the clipboard's size, or zeroes */
    uint64_t picked;
    char undo[32]; /* the command that undo would take back, or empty */

    bool anchored;
    vx_ivec3 anchor; /* the corner that a right click keeps */
} vx_edit_mode;

/* Takes a VX_EVENT_COMMAND. */
void vx_edit_mode_hear(struct vx_play *game, const vx_client_event *event);
void vx_edit_mode_update(struct vx_play *game);

void vx_edit_mode_toggle(struct vx_play *game);
/* A left click picks an actor or begins a box, and a right click stretches the box. */
void vx_edit_mode_click(struct vx_play *game, bool left);
/* Returns the beginning of a line if the player is to type the rest, and otherwise NULL. */
const char *vx_edit_mode_act(struct vx_play *game, vx_action action);
/* Sends a typed command. In edit mode, the aim and the selection complete it. */
void vx_edit_mode_send_typed(struct vx_play *game, const char *line);

/* The corners of the box that a paste would fill. False if nothing is copied. */
bool vx_edit_mode_paste_box(const struct vx_play *game, vx_ivec3 *low, vx_ivec3 *high);
