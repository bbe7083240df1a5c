/* IPv4 and IPv6 addresses in one form, their text, and their form for the kernel. */
#pragma once

#include <netinet/in.h>

#include "core/memory.h"

enum { VX_HOST_SIZE = 16, VX_IPV4_OFFSET = 12 };

typedef struct vx_address {
    uint8_t host[VX_HOST_SIZE]; /* in network order; IPv4 is held as ::ffff:A.B.C.D */
    uint32_t zone;              /* the interface of a link-local address, or 0 */
    uint16_t port;
} vx_address;

/* `host` is in the machine's byte order: 127.0.0.1 is 0x7f000001. */
vx_address vx_address_ipv4(uint32_t host, uint16_t port);
/* The reverse, for an address that is IPv4. */
uint32_t vx_address_ipv4_host(vx_address address);
bool vx_address_is_ipv4(vx_address address);
bool vx_address_is_loopback(vx_address address);
bool vx_address_is_wildcard(vx_address address);

static inline bool vx_address_equal(const vx_address *a, const vx_address *b) {
    return a->port == b->port && a->zone == b->zone && memcmp(a->host, b->host, VX_HOST_SIZE) == 0;
}

/* What the limits on one address count by: an IPv4 address, or the /64 of an IPv6 one, since a
 * subscriber has at least that many. */
uint64_t vx_address_network(vx_address address);

enum { VX_ADDRESS_TEXT_SIZE = 72 };
/* "127.0.0.1:4000" or "[::1]:4000". Returns `text`. */
const char *vx_address_text(vx_address address, char text[VX_ADDRESS_TEXT_SIZE]);
/* Reads an address in numbers, with no port. IPv6 may be in brackets. */
bool vx_address_parse(const char *text, vx_address *address);

/* As a setting, every address of the families that the machine has. */
#define VX_EVERY_ADDRESS "*"
/* Reads an address to listen on: one in numbers, or VX_EVERY_ADDRESS. */
vx_err vx_address_parse_bind(const char *text, uint16_t port, vx_address *address);

/* A host's first address in each family that it has, IPv4 first. */
typedef struct vx_resolved {
    vx_address items[2];
    size_t count;
} vx_resolved;

/* Reads HOST, HOST:PORT or [IPV6]:PORT. Looking up a name blocks. */
vx_err vx_address_resolve(const char *text, uint16_t default_port, vx_resolved *found);

typedef union vx_socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} vx_socket_address;

/* For a socket of `family`; AF_INET takes only IPv4. Returns the size. */
socklen_t vx_address_to_socket(const vx_address *address, int family, vx_socket_address *place);
vx_address vx_address_from_socket(const struct sockaddr *place);

/* These two return -1 and set errno if they fail. */

/* A socket that does not block. With AF_INET6 it carries IPv4 too. */
int vx_socket_open(int family, int type);
/* Such a socket, bound. Fills in the port if it is 0. */
int vx_socket_open_bound(int type, vx_address *address);
