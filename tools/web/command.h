/* POST /api/v1/command. */
#pragma once

#include "web/request.h"

void vx_web_run_command(vx_web_request *request);
