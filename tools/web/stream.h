/* GET /api/v1/events: the daemon's `events` command, asked again and again, as server-sent events.
 * The next batch is asked for only when the client has taken the last, so nothing piles up here. */
#pragma once

#include "web/request.h"

void vx_web_stream_events(vx_web_request *request);
