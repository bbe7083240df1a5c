/* Decodes PNG files. It trusts nothing, and any thread may use it. */
#pragma once

#include "core/memory.h"

typedef struct vx_image {
    uint32_t width, height;
    uint8_t *pixels; /* red, green, blue and alpha, row by row; the caller frees them */
} vx_image;

/* Checks the whole file. VX_ERR_LIMIT if a side is over `max_side`. `name` is for messages. */
vx_err vx_image_decode(const char *name, vx_bytes png, uint32_t max_side, vx_image *image);
