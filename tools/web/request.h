/* One HTTP request, and the reply that its route makes. Each connection has a thread, so a route
 * may block. */
#pragma once

#include "core/buffer.h"
#include "web/ask.h"
#include "web/connections.h"

typedef struct vx_web_request {
    const vx_web_site *site;
    vx_web_connection *connection;
    struct MHD_Connection *http;
    const char *method, *path;
    const char *rest;  /* the path after its route's */
    const char *token; /* as sent, or NULL; only the daemon knows whether it holds */
    const struct vx_web_route *route;
    vx_writer body;
    unsigned status;
    struct MHD_Response *response;
} vx_web_request;

/* Both give NULL if it is absent. */
const char *vx_web_header(const vx_web_request *request, const char *name);
const char *vx_web_query(const vx_web_request *request, const char *name);

/* Runs a command as the caller. */
#define VX_WEB_RUN(request, ...)                                    \
    vx_web_ask((request)->site->socket_dir, (request)->token, NULL, \
               (const char *const[]){__VA_ARGS__}, VX_COUNT(((const char *const[]){__VA_ARGS__})))

/* A request gets one of these. The content is copied. */
void vx_web_reply(vx_web_request *request, unsigned status, const char *type, vx_bytes content);
void vx_web_reply_answer(vx_web_request *request, const vx_web_answer *answer);
void vx_web_reply_error(vx_web_request *request, unsigned status, const char *format, ...)
    VX_PRINTF(3);
/* After the reply. Without a Cache-Control of its own, a reply is not stored. */
void vx_web_add_header(vx_web_request *request, const char *name, const char *value);
