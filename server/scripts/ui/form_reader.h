/* From a script's description of a form to the form. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* Fills a form that is all zeroes, in the language of `reader`. It may run the mod's getters. */
vx_err vx_js_read_form(vx_js_call *call, JSValueConst value, const vx_avatar *reader,
                       vx_form *form);
