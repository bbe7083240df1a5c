/* The HTTP server: libmicrohttpd, with a thread for each connection. */
#pragma once

#include "web/site.h"

typedef struct vx_web_listener vx_web_listener;

/* Fills in the site's port if that is 0, and its URL if that is empty. */
vx_err vx_web_listen(vx_web_site *site, vx_web_listener **created);
void vx_web_listener_destroy(vx_web_listener *listener);
