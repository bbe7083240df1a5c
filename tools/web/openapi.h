/* The OpenAPI description: the routes, and the commands that the caller may run. */
#pragma once

#include "web/route.h"

void vx_web_describe(vx_web_request *request, const vx_web_route *routes, size_t count);
