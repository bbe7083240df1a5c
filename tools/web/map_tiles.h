/* The routes of the map, and the cache of its tiles. */
#pragma once

#include "web/request.h"

/* Below /api/v1/map: nothing, /WORLD, or /WORLD/SIDE/CUT/LEVEL/X/Y.png. */
void vx_web_show_map(vx_web_request *request);
void vx_web_show_map_part(vx_web_request *request);
