/* Members of the options objects of this folder's functions. Each leaves its result as it is if the
 * member is absent. */
#pragma once

#include "server/scripts/runtime/bind.h"

vx_err vx_js_flag_option(vx_js_call *call, JSValueConst options, const char *name, bool *flag);
vx_err vx_js_float_option(vx_js_call *call, JSValueConst options, const char *name, double min,
                          double max, float *number);
vx_err vx_js_count_option(vx_js_call *call, JSValueConst options, const char *name, uint32_t min,
                          uint32_t max, uint32_t *count);
/* The index among `words`, which NULL ends. */
vx_err vx_js_word_option(vx_js_call *call, JSValueConst options, const char *name,
                         const char *const *words, int *index);
/* "colour", as 0xRRGGBB. */
vx_err vx_js_colour_option(vx_js_call *call, JSValueConst options, uint32_t *colour);

/* How full a bar is. A number outside 0 to 1 counts as the nearer end. */
vx_err vx_js_fraction(vx_js_call *call, JSValueConst value, float *fraction);
/* The identifier of a texture, unless the value is absent. One that no mod has is only logged,
 * since the list of files is made in the background and a replay could not repeat an error. */
vx_err vx_js_texture(vx_js_call *call, JSValueConst value, const char *what, char id[VX_ID_SIZE]);
/* A name that the mod chooses, in its own namespace. */
vx_err vx_js_own_id(vx_js_call *call, JSValueConst value, char id[VX_ID_SIZE]);
