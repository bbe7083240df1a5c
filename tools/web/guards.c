#include "web/guards.h"

#include <microhttpd.h>
#include <strings.h>

#include "web/login.h"
#include "web/parse.h"
#include "web/routes.h"

static bool header_is(const vx_web_request *request, const char *name, const char *value) {
    const char *given = vx_web_header(request, name);
    return given && strcmp(given, value) == 0;
}

/* Another site may link to a page, and do nothing else. Another port of this host is "same-site",
 * and the browser sends the cookie for it, so the cookie's SameSite is not enough. */
static bool is_from_elsewhere(const vx_web_request *request, const char *host) {
    const char *origin = vx_web_header(request, "Origin");
    if (origin)
        return !vx_web_site_has_origin(request->site, host, origin);
    return (header_is(request, "Sec-Fetch-Site", "cross-site") ||
            header_is(request, "Sec-Fetch-Site", "same-site")) &&
           (!header_is(request, "Sec-Fetch-Dest", "document") ||
            strncmp(request->path, "/api/", strlen("/api/")) == 0);
}

void vx_web_refuse_large_body(vx_web_request *request) {
    vx_web_reply_error(request, MHD_HTTP_CONTENT_TOO_LARGE, "a body has at most %d bytes",
                       VX_WEB_MAX_BODY_BYTES);
}

static void check_caller(vx_web_request *request) {
    const char *bearer = vx_web_bearer(vx_web_header(request, "Authorization"));
    const char *length = vx_web_header(request, "Content-Length");
    const bool posts = strcmp(request->method, "POST") == 0;
    request->token = bearer ? bearer : vx_web_session_token(request);
    if (!request->token && !request->route->open)
        vx_web_reply_error(request, MHD_HTTP_UNAUTHORIZED,
                           "log in, or send a token as Authorization: Bearer TOKEN");
    else if (posts && request->token && !bearer && !vx_web_header(request, "Origin"))
        vx_web_reply_error(request, MHD_HTTP_FORBIDDEN, "a POST with a cookie needs an Origin");
    /* Forms cannot send this type. Nor can they send a token, so with one any type will do. */
    else if (posts && !bearer && !vx_web_is_json_type(vx_web_header(request, "Content-Type")))
        vx_web_reply_error(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                           "send Content-Type: application/json");
    else if (length && strtoull(length, NULL, 10) > VX_WEB_MAX_BODY_BYTES)
        vx_web_refuse_large_body(request);
}

static enum MHD_Result keep_last_forwarded(void *last, enum MHD_ValueKind kind, const char *name,
                                           const char *value) {
    (void)kind;
    if (strcasecmp(name, "X-Forwarded-For") == 0)
        *(const char **)last = value;
    return MHD_YES;
}

void vx_web_admit(vx_web_request *request) {
    const char *host = vx_web_header(request, "Host"), *forwarded_for = NULL;
    /* Some proxies add a header of their own after the client's. */
    MHD_get_connection_values(request->http, MHD_HEADER_KIND, keep_last_forwarded, &forwarded_for);
    /* These two come first, so that another site cannot use up a browser's allowance. */
    if (!vx_web_site_has_host(request->site, host))
        vx_web_reply_error(request, MHD_HTTP_FORBIDDEN,
                           "this is not a name of this server; voxel-web's --url sets that");
    else if (is_from_elsewhere(request, host))
        vx_web_reply_error(request, MHD_HTTP_FORBIDDEN, "other sites may not use this server");
    else if (!vx_web_connection_may_ask(request->connection, forwarded_for))
        vx_web_reply_error(request, MHD_HTTP_TOO_MANY_REQUESTS,
                           "an address may make %d requests a second", VX_WEB_REQUESTS_PER_S);
    else
        vx_web_find_route(request);
    if (!request->response)
        check_caller(request);
}

void vx_web_add_common_headers(vx_web_request *request) {
    static const char *const always[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
         "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
    };
    for (size_t i = 0; i < VX_COUNT(always); i++)
        vx_web_add_header(request, always[i][0], always[i][1]);
    if (!MHD_get_response_header(request->response, "Cache-Control"))
        vx_web_add_header(request, "Cache-Control", "no-store");
    if (vx_web_site_is_https(request->site))
        vx_web_add_header(request, "Strict-Transport-Security", "max-age=604800");
    if (request->status == MHD_HTTP_UNAUTHORIZED)
        vx_web_add_header(request, "WWW-Authenticate", "Bearer");
    if (request->status == MHD_HTTP_TOO_MANY_REQUESTS ||
        request->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        vx_web_add_header(request, "Retry-After", "1");
}
