/* From the way that other games say how a block is turned, to an orientation. */
#pragma once

#include "import/model.h"

typedef enum vx_import_turn {
    VX_TURN_NONE,
    VX_TURN_FACING, /* stairs, slabs and doors */
    VX_TURN_AXIS,   /* logs */
    VX_TURN_WALL,   /* its bottom is on what holds it */
    VX_TURN_LINE,   /* panes and fences, which run along x */
} vx_import_turn;

#define VX_IMPORT_TURN_WORDS "none", "facing", "axis", "wall", "line"

/* The block is first given the orientation `first`, and then turned as the state says. */
unsigned vx_import_orientation(const vx_import_state *state, vx_import_turn turn, unsigned first);
