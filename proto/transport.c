#include "proto/transport.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

#include "core/text.h"

enum { MAX_HOST_NAME = 253 };

const char *vx_close_text(uint32_t value, char text[VX_CLOSE_TEXT_SIZE]) {
    static const char *const texts[] = {
#define VX_CLOSE_WORDS(code, words) words,
        VX_CLOSE_REASONS(VX_CLOSE_WORDS)
#undef VX_CLOSE_WORDS
    };
    uint32_t reason = value & 0xff;
    if (reason == VX_CLOSE_VERSION)
        snprintf(text, VX_CLOSE_TEXT_SIZE, "%s: the server speaks %u and this client %d",
                 texts[reason], value >> 8, VX_PROTOCOL_VERSION);
    else if (reason < VX_COUNT(texts))
        snprintf(text, VX_CLOSE_TEXT_SIZE, "%s", texts[reason]);
    else
        snprintf(text, VX_CLOSE_TEXT_SIZE, "the connection was closed (reason %u)", reason);
    return text;
}

const char *vx_address_text(vx_address address, char text[VX_ADDRESS_TEXT_SIZE]) {
    snprintf(text, VX_ADDRESS_TEXT_SIZE, "%u.%u.%u.%u:%u", address.host >> 24,
             address.host >> 16 & 0xff, address.host >> 8 & 0xff, address.host & 0xff,
             (unsigned)address.port);
    return text;
}

static vx_err resolve_host(const char *name, uint32_t *host) {
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    int failure = getaddrinfo(name, NULL, &hints, &found);
    if (failure)
        return vx_fail(VX_ERR_NOT_FOUND, "cannot find the host \"%s\": %s", name,
                       gai_strerror(failure));
    struct sockaddr_in first;
    memcpy(&first, found->ai_addr, sizeof first);
    freeaddrinfo(found);
    *host = ntohl(first.sin_addr.s_addr);
    return VX_OK;
}

vx_err vx_address_resolve(const char *text, uint16_t default_port, vx_address *address) {
    const char *colon = strchr(text, ':');
    if (colon != strrchr(text, ':'))
        return vx_fail(VX_ERR_INVALID, "\"%s\" is not HOST or HOST:PORT; only IPv4 is supported",
                       text);
    size_t length = colon ? (size_t)(colon - text) : strlen(text);
    if (length == 0 || length > MAX_HOST_NAME)
        return vx_fail(VX_ERR_INVALID, "the host in \"%s\" must have 1 to %d characters", text,
                       MAX_HOST_NAME);
    int64_t port = default_port;
    if (colon)
        VX_TRY(vx_context(vx_parse_int(colon + 1, 0, UINT16_MAX, &port), "port of \"%s\"", text));
    char name[MAX_HOST_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    address->port = (uint16_t)port;
    return resolve_host(name, &address->host);
}

vx_err vx_transport_check_size(vx_channel channel, size_t size, size_t limit) {
    if (size == 0 || size > limit)
        return vx_fail(VX_ERR_LIMIT, "a message on channel %d has %zu bytes; it may have 1 to %zu",
                       (int)channel, size, limit);
    return VX_OK;
}
