#include "proto/transport.h"

#include <stdio.h>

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

vx_err vx_transport_check_size(vx_channel channel, size_t size, size_t limit) {
    if (size == 0 || size > limit)
        return vx_fail(VX_ERR_LIMIT, "a message on channel %d has %zu bytes; it may have 1 to %zu",
                       (int)channel, size, limit);
    return VX_OK;
}
