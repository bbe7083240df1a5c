/* Inventories as grids of slots, and the stack on the pointer. That stack stays in its slot on the
 * server until it is put down, so nothing can be lost with it. */
#pragma once

#include "client/items.h"
#include "view/render/artwork.h"
#include "view/ui/ui.h"

typedef struct vx_slot_place {
    uint32_t handle, slot;
} vx_slot_place;

/* Set the first four, and zero the rest. */
typedef struct vx_slots {
    vx_client *client;
    vx_ui *ui;
    vx_artwork *artwork;
    SDL_Scancode drop_key;
    char failure[256]; /* why something could not be done, for the host to show and empty */

    uint32_t carried; /* how many items are on the pointer */
    vx_id item;
    vx_slot_place source, last; /* the latter is where the held button last did something */
    int held_button;            /* or 0 */

    /* The latest quick move into a form: its request, its slot, and a bit for each inventory tried.
     */
    uint32_t offer, offered_slot;
    uint64_t offered_to;
} vx_slots;

/* Pixels from one slot to the next. */
int vx_slots_side(const vx_slots *slots);
/* The part of a slot's place that is drawn. */
vx_rect vx_slots_square(const vx_slots *slots, int x, int y);

/* Each returns the row under what it shows. The second is the player's own, with the hotbar. */
int vx_slots_run(vx_slots *slots, const vx_client_inventory *inventory, int columns, int x, int y);
int vx_slots_run_own(vx_slots *slots, vx_rect room);
/* Ends a pass. A click off the panel drops what is carried. */
void vx_slots_end(vx_slots *slots, bool on_panel);
void vx_slots_let_go(vx_slots *slots);
/* True if it was a quick move, which now tries another inventory, as fuel does in a furnace. */
bool vx_slots_hear_refusal(vx_slots *slots, uint32_t request);
/* Takes the result of a call of the client library, and returns whether that failed. */
bool vx_slots_report(vx_slots *slots, int status);
