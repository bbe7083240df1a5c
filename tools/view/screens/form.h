/* The form that a mod has opened. The client library keeps what is entered in it. */
#pragma once

#include "core/map.h"
#include "view/screens/slots.h"

/* All zeroes has shown none. */
typedef struct vx_form_screen {
    uint32_t number;
    vx_key outline; /* of its title and kinds of element */
    vx_scroll scroll;
    size_t open_choice, edited_field; /* an element's index plus 1, or 0 */
    size_t caret;                     /* in that field */
} vx_form_screen;

/* True if the player closes it. */
bool vx_form_screen_run(vx_form_screen *screen, vx_slots *slots);
