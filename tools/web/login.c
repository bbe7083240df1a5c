#include "web/login.h"

#include <jansson.h>
#include <microhttpd.h>
#include <stdio.h>

#include "web/parse.h"

enum { NAME_SIZE = 32 };

/* Browsers share a host's cookies among its ports, so the name tells two consoles apart. The
 * prefix keeps other hosts of the domain from setting it. */
static const char *cookie_name(const vx_web_site *site, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "%svoxeld-%u", vx_web_site_is_https(site) ? "__Host-" : "",
             site->address.port);
    return name;
}

const char *vx_web_session_token(const vx_web_request *request) {
    char name[NAME_SIZE];
    const char *token = MHD_lookup_connection_value(request->http, MHD_COOKIE_KIND,
                                                    cookie_name(request->site, name));
    return vx_web_is_secret(token) ? token : NULL;
}

/* NULL removes it. */
static void set_cookie(vx_web_request *request, const char *token) {
    char name[NAME_SIZE];
    char *cookie =
        vx_format("%s=%s; Path=/; HttpOnly; SameSite=Strict%s%s", cookie_name(request->site, name),
                  token ? token : "", vx_web_site_is_https(request->site) ? "; Secure" : "",
                  token ? "" : "; Max-Age=0");
    vx_web_add_header(request, "Set-Cookie", cookie);
    free(cookie);
}

void vx_web_show_session(vx_web_request *request) {
    vx_web_answer answer = VX_WEB_RUN(request, "server", "whoami");
    vx_web_reply_answer(request, &answer);
    vx_web_answer_free(&answer);
}

void vx_web_log_in(vx_web_request *request) {
    char code[VX_WEB_SECRET_SIZE];
    if (vx_web_parse_login(vx_writer_bytes(&request->body), code)) {
        vx_web_reply_error(request, MHD_HTTP_BAD_REQUEST, "%s", vx_error_message());
        return;
    }
    request->token = code;
    vx_web_answer answer = VX_WEB_RUN(request, "server", "login", "redeem");
    json_t *session = json_loads(answer.json, 0, NULL);
    request->token = json_string_value(json_object_get(session, "token"));
    if (answer.status == MHD_HTTP_OK && vx_web_is_secret(request->token)) {
        vx_web_show_session(request);
        set_cookie(request, request->token);
    } else if (answer.status == MHD_HTTP_SERVICE_UNAVAILABLE ||
               answer.status == MHD_HTTP_TOO_MANY_REQUESTS) {
        vx_web_reply_answer(request, &answer);
    } else {
        vx_web_reply_error(request, MHD_HTTP_UNAUTHORIZED,
                           "this link is wrong, used or too old; ask for a new one");
    }
    request->token = NULL;
    json_decref(session);
    vx_web_answer_free(&answer);
}

void vx_web_log_out(vx_web_request *request) {
    vx_web_answer answer = VX_WEB_RUN(request, "server", "logout");
    vx_web_reply_answer(request, &answer);
    /* Also if the daemon is away: whoever uses this browser next must not find it logged in. */
    set_cookie(request, NULL);
    vx_web_answer_free(&answer);
}
