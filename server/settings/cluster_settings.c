#include "server/settings/cluster_settings.h"

#include <string.h>

#include "core/text.h"

enum { MAX_NAME = 32, MAX_HOST = 253 };

#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

vx_err vx_cluster_name_check(const char *name) {
    const size_t length = strspn(name, LOWER_CASE_AND_DIGITS "_-");
    if (length == 0 || length > MAX_NAME || name[length])
        return vx_fail(VX_ERR_USAGE, "a name in a cluster has 1 to %d of a-z, 0-9, _ and -",
                       MAX_NAME);
    return VX_OK;
}

vx_err vx_cluster_address_check(const char *address) {
    size_t host = strspn(address, LOWER_CASE_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ._-");
    if (address[0] == '[') {
        const size_t inside = strspn(address + 1, "0123456789abcdefABCDEF:.");
        host = inside && address[1 + inside] == ']' ? inside + 2 : 0;
    }
    if (!host || host > MAX_HOST || (address[host] && address[host] != ':'))
        return vx_fail(VX_ERR_USAGE, "use HOST, HOST:PORT or [IPV6]:PORT");
    return address[host]
               ? vx_context(vx_parse_int(address + host + 1, 1, 65535, &(int64_t){0}), "its port")
               : VX_OK;
}

char *vx_cluster_password_path(const vx_config *config, const char *user_dir) {
    const char *file = vx_config_string(config, "cluster.password_file");
    if (!file[0])
        return NULL;
    return file[0] == '/' ? vx_copy_string(file) : vx_format("%s/%s", user_dir, file);
}
