/* Where voxel-web is reached, and which requests count as its own. Read-only once it listens. */
#pragma once

#include "proto/address.h"

enum { VX_WEB_URL_SIZE = 280 };

typedef struct vx_web_site {
    char *socket_dir, *pages_dir;
    vx_address address;
    const char *certificate, *key; /* PEM text, or NULL */
    bool has_proxy;
    vx_address proxy;
    char url[VX_WEB_URL_SIZE]; /* as browsers write an origin: scheme, host, perhaps a port */
} vx_web_site;

vx_err vx_web_site_set_url(vx_web_site *site, const char *url);
/* VX_ERR_USAGE if secrets would cross a network without TLS. */
vx_err vx_web_site_check(const vx_web_site *site);
bool vx_web_site_is_https(const vx_web_site *site);

/* Whether a Host header is the site's name, or one that no DNS answer can point here. */
bool vx_web_site_has_host(const vx_web_site *site, const char *host);
/* `host` has passed the check above. */
bool vx_web_site_has_origin(const vx_web_site *site, const char *host, const char *origin);

bool vx_web_site_is_proxy(const vx_web_site *site, vx_address peer);
/* Whom a request counts against. `forwarded_for` may be NULL, and only the proxy's is believed. */
vx_address vx_web_site_client(const vx_web_site *site, vx_address peer, const char *forwarded_for);
