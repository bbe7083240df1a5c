/* Numbers as text. Whatever must be exact is printed here, also inside JSON. */
#pragma once

#include <jansson.h>

#include "core/buffer.h"

typedef struct vx_number_text {
    char text[32];
} vx_number_text;

/* The fewest digits that read back as the same double, or with `single` as the same float. It has
 * an exponent where JavaScript's would. */
vx_number_text vx_number_format(double number, bool single);
/* A string that lasts until the end of the full expression: printf("%s", VX_NUMBER(x)). */
#define VX_NUMBER(number) \
    (vx_number_format(number, _Generic(number, float : true, default : false)).text)

typedef enum vx_json_style {
    VX_JSON_COMPACT = 1 << 0, /* no space after , and : */
    VX_JSON_ASCII = 1 << 1,
    VX_JSON_SHORT_REALS = 1 << 2, /* 2 for 2.0 */
} vx_json_style;

/* Any value, on one line. `style` is a set of vx_json_style. The caller frees it. */
char *vx_json_format(const json_t *value, unsigned style);
