/* voxel-web: the web console and the HTTP API. The daemon decides what each caller may do. */
#include <signal.h>

#include "core/args.h"
#include "core/dirs.h"
#include "core/file.h"
#include "core/log.h"
#include "web/listener.h"
#include "web/presence.h"

enum { DEFAULT_PORT = 4080, MAX_PEM_SIZE = 1 << 20 };

static const vx_option options[] = {
    {"user-dir", "DIR", "The daemon's user directory; by default yours, or the service's"},
    {"instance", "NAME", "Serve voxeld@NAME.service"},
    {"data-dir", "DIR", "The game data, whose folder web holds the pages"},
    {"bind", "ADDR", "Listen here (default 127.0.0.1); beyond loopback it needs --cert or --proxy"},
    {"port", "N", "The TCP port (default 4080; 0 picks a free one)"},
    {"url", "URL", "The address that browsers use, such as https://console.example.org"},
    {"cert", "FILE", "Serve TLS with this certificate chain, in PEM"},
    {"key", "FILE", "Its private key, in PEM"},
    {"proxy", "ADDR", "A proxy at this address does the TLS; other machines are refused"},
};

static const vx_program program = {
    .name = "voxel-web",
    .usage = "[OPTIONS]",
    .summary = "Serves the web console and the HTTP API of a voxeld.",
    .options = options,
    .option_count = VX_COUNT(options),
    .epilogue = "\"voxelctl login\" prints a link that opens the console, and \"voxelctl token "
                "create NAME ROLE\" a token for a program.",
};

static vx_err read_addresses(const vx_args *args, vx_web_site *site) {
    int64_t port = DEFAULT_PORT;
    const char *proxy = vx_args_string(args, "proxy", NULL);
    VX_TRY(vx_args_int(args, "port", 0, UINT16_MAX, &port));
    if (vx_address_parse_bind(vx_args_string(args, "bind", "127.0.0.1"), (uint16_t)port,
                              &site->address))
        return vx_fail(VX_ERR_USAGE, "--bind: %s", vx_error_message());
    site->has_proxy = proxy != NULL;
    if (proxy && (!vx_address_parse(proxy, &site->proxy) || vx_address_is_wildcard(site->proxy)))
        return vx_fail(VX_ERR_USAGE, "--proxy takes the proxy's address, such as 127.0.0.1");
    return vx_args_has(args, "url") ? vx_web_site_set_url(site, vx_args_string(args, "url", ""))
                                    : VX_OK;
}

static vx_err read_tls(const vx_args *args, vx_file *certificate, vx_file *key) {
    if (vx_args_has(args, "cert") != vx_args_has(args, "key"))
        return vx_fail(VX_ERR_USAGE, "give both --cert and --key");
    if (vx_args_has(args, "cert") &&
        (vx_file_read(vx_args_string(args, "cert", ""), MAX_PEM_SIZE, certificate) ||
         vx_file_read(vx_args_string(args, "key", ""), MAX_PEM_SIZE, key)))
        return VX_ERR_USAGE;
    return VX_OK;
}

static vx_err find_folders(const vx_args *args, vx_web_site *site) {
    char *user_dir;
    vx_dirs dirs;
    VX_TRY(vx_dirs_find_user(vx_args_string(args, "user-dir", NULL),
                             vx_args_string(args, "instance", NULL), &user_dir));
    const vx_err err =
        vx_dirs_resolve(user_dir, vx_args_string(args, "data-dir", NULL), NULL, &dirs);
    free(user_dir);
    VX_TRY(err);
    site->socket_dir = vx_format("%s/web", dirs.user);
    site->pages_dir = vx_format("%s/web", dirs.data);
    vx_dirs_free(&dirs);
    if (!vx_file_is_dir(site->pages_dir))
        vx_log_warning("there are no pages in %s, so only the API works", site->pages_dir);
    return VX_OK;
}

static vx_err serve(vx_web_site *site) {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);

    vx_web_listener *listener;
    vx_web_presence presence = {0};
    char text[VX_ADDRESS_TEXT_SIZE];
    VX_TRY(vx_web_listen(site, &listener));
    vx_web_presence_check(&presence, site);
    vx_log_info("listening on %s", vx_address_text(site->address, text));
    const struct timespec pause = {.tv_nsec = VX_WEB_PRESENCE_CHECK_MS * 1000000L};
    while (sigtimedwait(&stops, NULL, &pause) < 0)
        vx_web_presence_check(&presence, site);
    vx_web_listener_destroy(listener);
    return VX_OK;
}

static vx_err run(const vx_args *args) {
    vx_web_site site = {0};
    vx_file certificate = {0}, key = {0};
    vx_err err = read_tls(args, &certificate, &key);
    site.certificate = (const char *)certificate.data;
    site.key = (const char *)key.data;
    if (!err && !(err = read_addresses(args, &site)) && !(err = vx_web_site_check(&site)) &&
        !(err = find_folders(args, &site)))
        err = serve(&site);
    free(site.socket_dir);
    free(site.pages_dir);
    vx_file_free(&certificate);
    vx_file_free(&key);
    return err;
}

int main(int argc, char **argv) {
    return vx_exit_status(&program, vx_args_run(&program, argc, argv, run));
}
