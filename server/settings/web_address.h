/* Where browsers find the web console. */
#pragma once

#include "core/error.h"

enum { VX_MAX_WEB_ADDRESS = 120 };

/* Passes an empty text too. */
vx_err vx_web_address_check(const char *address);
