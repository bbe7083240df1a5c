/* Colours as people write them. */
#pragma once

#include "core/memory.h"

/* #rrggbb or #rgb, as 0xRRGGBB. */
vx_err vx_parse_colour(const char *text, uint32_t *colour);
