#include "web/routes.h"

#include <microhttpd.h>

#include "web/command.h"
#include "web/files.h"
#include "web/login.h"
#include "web/map_tiles.h"
#include "web/openapi.h"
#include "web/stream.h"

static void describe(vx_web_request *request);

/* The first row whose path fits is taken. */
static const vx_web_route routes[] = {
    {"POST", "/api/v1/command", .handle = vx_web_run_command, .summary = "Run a command"},
    {"GET", "/api/v1/events", .handle = vx_web_stream_events, .gives = "text/event-stream",
     .summary = "Follow the events that the caller may see"},
    {"GET", "/api/v1/openapi.json", .handle = describe, .summary = "This description"},
    {"GET", "/api/v1/session", .handle = vx_web_show_session,
     .summary = "Show the caller's name, role and permissions"},
    {"POST", "/api/v1/login", .open = true, .handle = vx_web_log_in,
     .summary = "Trade the code of a login link for a session's cookie"},
    {"POST", "/api/v1/logout", .handle = vx_web_log_out,
     .summary = "End the calling session or token"},
    {"GET", "/api/v1/map", .open = true, .handle = vx_web_show_map,
     .summary = "Show what the map offers"},
    {"GET", "/api/v1/map/", .prefix = true, .open = true, .handle = vx_web_show_map_part,
     .summary = "Describe WORLD, or give its tile WORLD/SIDE/CUT/LEVEL/X/Y.png"},
    {"GET", "/", .prefix = true, .open = true, .handle = vx_web_serve_file},
};

static void describe(vx_web_request *request) {
    vx_web_describe(request, routes, VX_COUNT(routes));
}

void vx_web_find_route(vx_web_request *request) {
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    for (const vx_web_route *route = routes; route < routes + VX_COUNT(routes); route++) {
        const size_t size = strlen(route->path);
        if (strncmp(request->path, route->path, size) != 0 ||
            (request->path[size] && !route->prefix))
            continue;
        if (strcmp(method, route->method) != 0) {
            vx_web_reply_error(request, MHD_HTTP_METHOD_NOT_ALLOWED, "use %s here", route->method);
            vx_web_add_header(request, "Allow", route->method);
            return;
        }
        request->route = route;
        request->rest = request->path + size;
        return;
    }
    vx_web_reply_error(request, MHD_HTTP_BAD_REQUEST, "a path begins with /");
}
