#include "core/colour.h"

vx_err vx_parse_colour(const char *text, uint32_t *colour) {
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6) || text[1 + digits])
        return vx_fail(VX_ERR_INVALID, "colour is \"%s\"; use #rrggbb or #rgb", text);
    uint32_t value = (uint32_t)strtoul(text + 1, NULL, 16);
    *colour =
        digits == 6 ? value : ((value & 0xf00) << 8 | (value & 0xf0) << 4 | (value & 0xf)) * 0x11;
    return VX_OK;
}
