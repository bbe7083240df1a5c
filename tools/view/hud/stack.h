/* A stack of items in a square: its picture, its count, and what is left of its uses. */
#pragma once

#include "view/render/artwork.h"
#include "view/ui/paint.h"

enum { VX_SLOT_UNITS = 22 }; /* from one slot to the next */

typedef struct vx_shown_stack {
    const char *item;
    uint32_t count, wear;
} vx_shown_stack;

void vx_stack_draw(vx_artwork *artwork, vx_painter *paint, vx_rect square, vx_shown_stack stack);
/* Its identifier if the server has not listed it. */
const char *vx_stack_name(const vx_client *client, const char *item);
/* For a tip: its name, and lines about it. */
char *vx_stack_describe(const vx_client *client, vx_shown_stack stack) VX_ALLOCATES;
