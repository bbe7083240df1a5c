/* The player's inventory, with the crafting grid and the recipe book. */
#pragma once

#include "view/screens/book.h"

/* All zeroes is a new one. Free its book. */
typedef struct vx_inventory_screen {
    vx_scroll scroll;
    vx_book book;
} vx_inventory_screen;

/* True if the player closes it. */
bool vx_inventory_screen_run(vx_inventory_screen *screen, vx_slots *slots);
/* Takes back what lies in the grid. */
void vx_inventory_screen_clear_grid(vx_slots *slots);
