#include "web/site.h"

#include <stdio.h>
#include <strings.h>

#include "core/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz.-" DIGITS

/* Cuts the port off a lower-case HOST[:PORT]. False if it is anything else. */
static bool cut_port(char *authority, int64_t *port) {
    char *end = authority + strspn(authority, NAME_CHARACTERS);
    if (*authority == '[') {
        end = authority + 1 + strspn(authority + 1, "abcdef:." DIGITS);
        if (*end++ != ']')
            return false;
    }
    if (end == authority || (*end && *end != ':'))
        return false;
    if (*end && (end[1 + strspn(end + 1, DIGITS)] || vx_parse_int(end + 1, 1, UINT16_MAX, port)))
        return false;
    *end = '\0';
    return true;
}

static bool is_loopback_name(const char *name) {
    vx_address address;
    return strcmp(name, "localhost") == 0 ||
           (vx_address_parse(name, &address) && vx_address_is_loopback(address));
}

vx_err vx_web_site_set_url(vx_web_site *site, const char *url) {
    char text[VX_WEB_URL_SIZE - 16];
    vx_text_copy(text, sizeof text, url);
    vx_text_fold(text);
    const bool https = strncmp(text, "https://", strlen("https://")) == 0;
    const char *scheme = https ? "https://" : "http://";
    const int64_t usual_port = https ? 443 : 80;
    int64_t port = usual_port;
    char *name = text + strlen(scheme);
    const bool begins_well = strlen(url) < sizeof text && !strncmp(text, scheme, strlen(scheme));
    if (begins_well && *name && name[strlen(name) - 1] == '/')
        name[strlen(name) - 1] = '\0';
    if (!begins_well || !cut_port(name, &port))
        return vx_fail(VX_ERR_USAGE, "--url takes https://HOST or https://HOST:PORT, with no path");
    if (!https && !is_loopback_name(name))
        return vx_fail(VX_ERR_USAGE, "--url must begin with https://, unless it names loopback");
    snprintf(site->url, sizeof site->url, port == usual_port ? "%s%s" : "%s%s:%d", scheme, name,
             (int)port);
    return VX_OK;
}

bool vx_web_site_is_https(const vx_web_site *site) {
    return strncmp(site->url, "https:", strlen("https:")) == 0;
}

vx_err vx_web_site_check(const vx_web_site *site) {
    const bool has_tls = site->certificate || site->has_proxy;
    if (!has_tls && !vx_address_is_loopback(site->address))
        return vx_fail(VX_ERR_USAGE, "beyond loopback TLS is needed: give --cert and --key, or "
                                     "name the proxy that does it with --proxy");
    if (has_tls && !vx_web_site_is_https(site))
        return vx_fail(VX_ERR_USAGE, "--cert and --proxy need --url https://HOST, the address "
                                     "that browsers use");
    if (!has_tls && vx_web_site_is_https(site))
        return vx_fail(VX_ERR_USAGE, "an https --url needs --cert and --key, or --proxy");
    return VX_OK;
}

bool vx_web_site_has_host(const vx_web_site *site, const char *host) {
    char name[VX_WEB_URL_SIZE], own[VX_WEB_URL_SIZE];
    int64_t port;
    if (!host || strlen(host) >= sizeof name || !vx_text_is_printable(host))
        return false;
    vx_text_copy(name, sizeof name, host);
    vx_text_fold(name);
    vx_text_copy(own, sizeof own, strrchr(site->url, '/') + 1);
    /* Any port will do, since a tunnel or a proxy changes it. */
    return cut_port(name, &port) &&
           (is_loopback_name(name) || (cut_port(own, &port) && strcmp(name, own) == 0));
}

bool vx_web_site_has_origin(const vx_web_site *site, const char *host, const char *origin) {
    if (strcasecmp(origin, site->url) == 0)
        return true;
    return !vx_web_site_is_https(site) && strncmp(origin, "http://", strlen("http://")) == 0 &&
           strcasecmp(origin + strlen("http://"), host) == 0;
}

bool vx_web_site_is_proxy(const vx_web_site *site, vx_address peer) {
    return site->has_proxy && memcmp(peer.host, site->proxy.host, VX_HOST_SIZE) == 0;
}

vx_address vx_web_site_client(const vx_web_site *site, vx_address peer, const char *forwarded_for) {
    if (!forwarded_for || !vx_web_site_is_proxy(site, peer))
        return peer;
    /* The proxy wrote the last entry; the client may have written the others. */
    const char *last = strrchr(forwarded_for, ',');
    last = last ? last + 1 : forwarded_for;
    vx_address client;
    return vx_address_parse(last + strspn(last, " \t"), &client) ? client : peer;
}
