/* Which function answers which request. */
#pragma once

#include "web/route.h"

/* Sets the request's route, or else replies. */
void vx_web_find_route(vx_web_request *request);
