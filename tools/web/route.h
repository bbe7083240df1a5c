/* A row of the table of routes. */
#pragma once

#include "web/request.h"

typedef struct vx_web_route {
    const char *method, *path;
    bool prefix; /* it takes every path that begins so */
    bool open;   /* it is also called without a token */
    /* Having a token proves nothing: it must ask the daemon with it before it gives anything. */
    void (*handle)(vx_web_request *request);
    const char *summary; /* for OpenAPI; NULL leaves it out */
    const char *gives;   /* its media type, if that is not JSON */
} vx_web_route;
