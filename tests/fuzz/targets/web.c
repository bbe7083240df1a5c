/* What voxel-web reads from a request, once libmicrohttpd has taken it apart. */
#include <strings.h>

#include "core/text.h"
#include "fuzz/fuzz.h"
#include "web/ask.h"
#include "web/parse.h"
#include "web/site.h"

static void run_body(vx_bytes input) {
    vx_web_command command;
    char code[VX_WEB_SECRET_SIZE];
    if (FUZZ_ACCEPTS(vx_web_parse_command(input, &command))) {
        VX_ASSERT(command.count && command.count <= VX_WEB_MAX_WORDS && *command.words[0] != '-');
        for (size_t i = 0; i < command.count; i++)
            VX_ASSERT(vx_text_is_utf8(command.words[i], strlen(command.words[i])));
    } else {
        /* The message may quote the input, and must still make JSON. */
        vx_web_answer answer = vx_web_failure(400, vx_error_message());
        VX_ASSERT(answer.json);
        vx_web_answer_free(&answer);
    }
    vx_web_command_free(&command);
    if (FUZZ_ACCEPTS(vx_web_parse_login(input, code)))
        VX_ASSERT(vx_text_is_utf8(code, strlen(code)));
}

static void sow_body(void) {
    fuzz_seed_text("{\"words\": [\"setblock\", 1, -2.5, 1e30, \"\\u00e9\"], \"world\": \"main\"}");
    fuzz_seed_text("{\"line\": \"kick bo \\\"a \\\\\\\"b\\\\\\\"\\\"\", \"text\": true}");
    fuzz_seed_text("{\"code\": \"vxt_0123456789abcdef\"}");
}

static void run_header(vx_bytes input) {
    char *text = fuzz_text_of(input);
    const char *token = vx_web_bearer(text);
    VX_ASSERT(!token || (strlen(token) < VX_WEB_SECRET_SIZE && !strpbrk(token, " ;\r\n")));
    VX_ASSERT(!vx_web_is_cursor(text) || !strpbrk(text, " \r\n"));
    VX_ASSERT(!vx_web_is_json_type(text) || strcasestr(text, "json"));
    VX_ASSERT(!vx_web_file_type(text) ||
              (*text != '/' && !strstr(text, "/..") && strncmp(text, "..", 2) != 0));

    vx_web_site site = {.has_proxy = true, .proxy = vx_address_ipv4(0x7f000001, 0)};
    const vx_address stranger = vx_address_ipv4(0x7f000002, 0);
    const vx_address client = vx_web_site_client(&site, stranger, text);
    VX_ASSERT(vx_address_equal(&client, &stranger));
    vx_web_site_client(&site, site.proxy, text);
    FUZZ_OK(vx_web_site_set_url(&site, "https://console.example"));
    if (vx_web_site_has_host(&site, text))
        VX_ASSERT(*text == '[' || strspn(text, "0123456789.:") == strlen(text) ||
                  strncasecmp(text, "localhost", strcspn(text, ":")) == 0 ||
                  strncasecmp(text, "console.example", strcspn(text, ":")) == 0);
    VX_ASSERT(vx_web_site_has_origin(&site, "localhost", text) == !strcasecmp(text, site.url));
    if (FUZZ_ACCEPTS(vx_web_site_set_url(&site, text)))
        VX_ASSERT(vx_web_site_has_host(&site, strrchr(site.url, '/') + 1));
    free(text);
}

static void sow_header(void) {
    static const char *const seeds[] = {
        "Bearer vxt_0123",          "12ab-34",    "application/json; charset=utf-8",
        "lib/leaflet/images/a.png", "[::1]:4080", "Console.Example:443",
        "10.0.0.1, 2001:db8::1",    "127.0.0.1",  "https://console.example:8443/",
        "http://localhost:80",
    };
    for (size_t i = 0; i < VX_COUNT(seeds); i++)
        fuzz_seed_text(seeds[i]);
}

const fuzz_target fuzz_web_target = {
    "web",
    .max_size = 2000,
    .quick_mutations = 50000,
    .decoders = {{run_body, sow_body}, {run_header, sow_header}},
};
