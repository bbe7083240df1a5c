/* /metrics and /healthz. A thread of its own speaks HTTP, and asks the loop for each answer, so
 * scrapers cost a step at most one page, and a loop that is stuck is reported as such. */
#pragma once

#include "proto/transport.h"

struct vx_server;
typedef struct vx_http vx_http;

vx_err vx_http_create(vx_address address, vx_http **created);
vx_address vx_http_address(const vx_http *http);
/* These two accept NULL. The first is for after each step. */
void vx_http_step(vx_http *http, const struct vx_server *server);
void vx_http_destroy(vx_http *http);
