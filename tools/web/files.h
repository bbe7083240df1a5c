/* The pages, and the two libraries of Debian's that they use. */
#pragma once

#include "web/request.h"

void vx_web_serve_file(vx_web_request *request);
