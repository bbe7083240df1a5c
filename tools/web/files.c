#include "web/files.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <sodium.h>
#include <stdio.h>

#include "core/file.h"
#include "web/parse.h"

#define LIBRARIES_DIR "/usr/share/javascript"
#define LIBRARIES_PATH "lib/"

enum { MAX_FILE_SIZE = 8 << 20 };

static const char *const for_anyone[] = {"login/*", NULL};
static const char *const for_public_map[] = {
    "map.html", "pages/map.css", "pages/map_public.js", "pages/map_view.js", "lib/leaflet/*", NULL};
static const char *const libraries[] = {"lib/leaflet/*", "lib/dygraphs/*", NULL};

static const char away_page[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"refresh\" content=\"2\">\n<title>voxeld</title>\n"
    "<link rel=\"icon\" href=\"/login/icon.svg\">\n<link rel=\"stylesheet\" "
    "href=\"/login/theme.css\">\n"
    "<main class=\"card login\">\n<h1>The server is away</h1>\n"
    "<p role=\"status\">This page goes on by itself when it is back.</p>\n</main>\n";

static bool is_among(const char *name, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static const char *file_name(const char *path) {
    return !*path                       ? "index.html"
           : strcmp(path, "login") == 0 ? "login/index.html"
           : strcmp(path, "map") == 0   ? "map.html"
                                        : path;
}

static vx_web_answer ask_leave(const vx_web_request *request, const char *name) {
    vx_web_answer answer = request->token ? VX_WEB_RUN(request, "server", "whoami")
                                          : vx_web_failure(MHD_HTTP_UNAUTHORIZED, "log in first");
    if (answer.status != MHD_HTTP_UNAUTHORIZED || !is_among(name, for_public_map))
        return answer;
    vx_web_request stranger = {.site = request->site};
    vx_web_answer map = VX_WEB_RUN(&stranger, "server", "map", "info");
    const bool closed = map.status != MHD_HTTP_OK && map.status != MHD_HTTP_TOO_MANY_REQUESTS &&
                        map.status != MHD_HTTP_SERVICE_UNAVAILABLE;
    vx_web_answer_free(closed ? &map : &answer);
    return closed ? answer : map;
}

/* Replies if it does not admit. */
static bool admit(vx_web_request *request, const char *name) {
    if (is_among(name, for_anyone))
        return true;
    vx_web_answer answer = ask_leave(request, name);
    const bool admitted = answer.status == MHD_HTTP_OK, is_page = name != request->rest;
    if (is_page && answer.status == MHD_HTTP_UNAUTHORIZED) {
        vx_web_reply(request, MHD_HTTP_SEE_OTHER, "text/plain", vx_text_bytes("log in first\n"));
        vx_web_add_header(request, "Location", "/login");
    } else if (is_page && answer.status == MHD_HTTP_SERVICE_UNAVAILABLE) {
        vx_web_reply(request, answer.status, vx_web_file_type(name), vx_text_bytes(away_page));
    } else if (!admitted) {
        vx_web_reply_answer(request, &answer);
    }
    vx_web_answer_free(&answer);
    return admitted;
}

static void send_file(vx_web_request *request, const char *type, vx_bytes content) {
    uint64_t hash[2];
    char tag[24];
    crypto_generichash((uint8_t *)hash, sizeof hash, content.data, content.size, NULL, 0);
    snprintf(tag, sizeof tag, "\"%016" PRIx64 "\"", hash[0]);
    const char *known = vx_web_header(request, "If-None-Match");
    /* The library sends no body with a 304, but states its length. */
    vx_web_reply(request, known && strstr(known, tag) ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, type,
                 content);
    vx_web_add_header(request, "ETag", tag);
    vx_web_add_header(request, "Cache-Control", "private, no-cache");
}

void vx_web_serve_file(vx_web_request *request) {
    const char *name = file_name(request->rest), *type = vx_web_file_type(name);
    if (!admit(request, name))
        return;
    char *path = is_among(name, libraries)
                     ? vx_format(LIBRARIES_DIR "/%s", name + strlen(LIBRARIES_PATH))
                     : vx_format("%s/%s", request->site->pages_dir, name);
    vx_file file = {0};
    if (type && !vx_file_read(path, MAX_FILE_SIZE, &file))
        send_file(request, type, vx_file_bytes(&file));
    else
        vx_web_reply_error(request, MHD_HTTP_NOT_FOUND, "there is no such page or route");
    vx_file_free(&file);
    free(path);
}
