#include "server/settings/web_address.h"

#include <string.h>

#define URL_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/[]%"

vx_err vx_web_address_check(const char *address) {
    const char *rest =
        strncmp(address, "https://", strlen("https://")) == 0 ? address + strlen("https://")
        : strncmp(address, "http://", strlen("http://")) == 0 ? address + strlen("http://")
                                                              : "";
    if (!*address ||
        (*rest && !rest[strspn(rest, URL_LETTERS)] && strlen(address) <= VX_MAX_WEB_ADDRESS))
        return VX_OK;
    return vx_fail(VX_ERR_INVALID,
                   "give an address such as https://example.org, of at most %d bytes",
                   VX_MAX_WEB_ADDRESS);
}
