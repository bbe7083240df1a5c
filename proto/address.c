#include "proto/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#include "core/text.h"

enum { MAX_HOST_NAME = 253 };

static const uint8_t ipv4_prefix[VX_IPV4_OFFSET] = {[10] = 0xff, [11] = 0xff};

vx_address vx_address_ipv4(uint32_t host, uint16_t port) {
    vx_address address = {.port = port};
    memcpy(address.host, ipv4_prefix, sizeof ipv4_prefix);
    memcpy(address.host + VX_IPV4_OFFSET, &(uint32_t){htonl(host)}, sizeof host);
    return address;
}

uint32_t vx_address_ipv4_host(vx_address address) {
    uint32_t host;
    memcpy(&host, address.host + VX_IPV4_OFFSET, sizeof host);
    return ntohl(host);
}

bool vx_address_is_ipv4(vx_address address) {
    return memcmp(address.host, ipv4_prefix, sizeof ipv4_prefix) == 0;
}

bool vx_address_is_loopback(vx_address address) {
    return vx_address_is_ipv4(address) ? address.host[VX_IPV4_OFFSET] == IN_LOOPBACKNET
                                       : memcmp(address.host, &in6addr_loopback, VX_HOST_SIZE) == 0;
}

bool vx_address_is_wildcard(vx_address address) {
    return vx_address_is_ipv4(address) ? vx_address_ipv4_host(address) == INADDR_ANY
                                       : memcmp(address.host, &in6addr_any, VX_HOST_SIZE) == 0;
}

/* For IPv4 it is 0:ffff:A.B.C.D, which as a /64 is reserved. */
uint64_t vx_address_network(vx_address address) {
    uint64_t half;
    memcpy(&half, address.host + (vx_address_is_ipv4(address) ? sizeof half : 0), sizeof half);
    return half;
}

/* Text */

const char *vx_address_text(vx_address address, char text[VX_ADDRESS_TEXT_SIZE]) {
    const bool ipv4 = vx_address_is_ipv4(address);
    char host[INET6_ADDRSTRLEN], zone[sizeof "%4294967295"] = "";
    inet_ntop(ipv4 ? AF_INET : AF_INET6, address.host + (ipv4 ? VX_IPV4_OFFSET : 0), host,
              sizeof host);
    if (address.zone)
        snprintf(zone, sizeof zone, "%%%u", address.zone);
    snprintf(text, VX_ADDRESS_TEXT_SIZE, ipv4 ? "%s%s:%u" : "[%s%s]:%u", host, zone,
             (unsigned)address.port);
    return text;
}

bool vx_address_parse(const char *text, vx_address *address) {
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) == 1) {
        *address = vx_address_ipv4(ntohl(ipv4.s_addr), 0);
        return true;
    }
    char bare[VX_ADDRESS_TEXT_SIZE];
    const size_t length = strlen(text);
    if (length >= sizeof bare || !strchr(text, ':'))
        return false;
    const int brackets = text[0] == '[' && text[length - 1] == ']';
    snprintf(bare, sizeof bare, "%.*s", (int)length - 2 * brackets, text + brackets);
    /* Unlike inet_pton(), it reads a zone. */
    const struct addrinfo hints = {.ai_family = AF_INET6, .ai_flags = AI_NUMERICHOST};
    struct addrinfo *found;
    if (getaddrinfo(bare, NULL, &hints, &found))
        return false;
    *address = vx_address_from_socket(found->ai_addr);
    freeaddrinfo(found);
    return true;
}

static bool has_ipv6(void) {
    const int fd = vx_socket_open(AF_INET6, SOCK_DGRAM);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

vx_err vx_address_parse_bind(const char *text, uint16_t port, vx_address *address) {
    if (strcmp(text, VX_EVERY_ADDRESS) == 0)
        *address = has_ipv6() ? (vx_address){0} : vx_address_ipv4(INADDR_ANY, 0);
    else if (!vx_address_parse(text, address))
        return vx_fail(VX_ERR_USAGE,
                       "\"%s\" is not an IPv4 or IPv6 address such as 127.0.0.1 or ::1, nor *",
                       text);
    address->port = port;
    return VX_OK;
}

static vx_err look_up(const char *name, vx_resolved *found) {
    const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM};
    struct addrinfo *all;
    int failure = getaddrinfo(name, NULL, &hints, &all);
    if (failure)
        return vx_fail(VX_ERR_NOT_FOUND, "cannot find the host \"%s\": %s", name,
                       gai_strerror(failure));
    static const int families[] = {AF_INET, AF_INET6};
    for (size_t i = 0; i < VX_COUNT(families); i++) {
        const struct addrinfo *entry = all;
        while (entry && entry->ai_family != families[i])
            entry = entry->ai_next;
        if (entry)
            found->items[found->count++] = vx_address_from_socket(entry->ai_addr);
    }
    freeaddrinfo(all);
    return VX_OK;
}

vx_err vx_address_resolve(const char *text, uint16_t default_port, vx_resolved *found) {
    /* Several colons outside brackets are an IPv6 address with no port. */
    const char *colon = strrchr(text, ':');
    if (colon && colon != strchr(text, ':') && colon[-1] != ']')
        colon = NULL;
    size_t length = colon ? (size_t)(colon - text) : strlen(text);
    if (length == 0 || length > MAX_HOST_NAME)
        return vx_fail(VX_ERR_INVALID, "the host in \"%s\" must have 1 to %d characters", text,
                       MAX_HOST_NAME);
    int64_t port = default_port;
    if (colon)
        VX_TRY(vx_context(vx_parse_int(colon + 1, 0, UINT16_MAX, &port), "port of \"%s\"", text));
    char name[MAX_HOST_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    *found = (vx_resolved){0};
    if (vx_address_parse(name, &found->items[0]))
        found->count = 1;
    else if (strpbrk(name, ":[]"))
        return vx_fail(VX_ERR_INVALID, "\"%s\" is not HOST, HOST:PORT or [IPV6]:PORT", text);
    else
        VX_TRY(look_up(name, found));
    for (size_t i = 0; i < found->count; i++)
        found->items[i].port = (uint16_t)port;
    return VX_OK;
}

/* Sockets */

socklen_t vx_address_to_socket(const vx_address *address, int family, vx_socket_address *place) {
    if (family == AF_INET) {
        place->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(address->port)};
        memcpy(&place->v4.sin_addr, address->host + VX_IPV4_OFFSET, sizeof place->v4.sin_addr);
        return sizeof place->v4;
    }
    place->v6 = (struct sockaddr_in6){
        .sin6_family = AF_INET6, .sin6_port = htons(address->port), .sin6_scope_id = address->zone};
    memcpy(&place->v6.sin6_addr, address->host, VX_HOST_SIZE);
    return sizeof place->v6;
}

vx_address vx_address_from_socket(const struct sockaddr *place) {
    vx_socket_address copy;
    if (place->sa_family == AF_INET) {
        memcpy(&copy.v4, place, sizeof copy.v4);
        return vx_address_ipv4(ntohl(copy.v4.sin_addr.s_addr), ntohs(copy.v4.sin_port));
    }
    memcpy(&copy.v6, place, sizeof copy.v6);
    vx_address address = {.zone = copy.v6.sin6_scope_id, .port = ntohs(copy.v6.sin6_port)};
    memcpy(address.host, &copy.v6.sin6_addr, VX_HOST_SIZE);
    return address;
}

static int discard_socket(int fd) {
    const int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int vx_socket_open(int family, int type) {
    const int fd = socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && family == AF_INET6 &&
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int)) < 0)
        return discard_socket(fd);
    return fd;
}

int vx_socket_open_bound(int type, vx_address *address) {
    const int family = vx_address_is_ipv4(*address) ? AF_INET : AF_INET6;
    vx_socket_address place;
    socklen_t size = vx_address_to_socket(address, family, &place);
    const int fd = vx_socket_open(family, type);
    if (fd < 0)
        return -1;
    /* For UDP it would let two servers share a port. */
    const int reuse = type == SOCK_STREAM;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) < 0 ||
        bind(fd, &place.any, size) < 0 || getsockname(fd, &place.any, &size) < 0)
        return discard_socket(fd);
    *address = vx_address_from_socket(&place.any);
    return fd;
}
