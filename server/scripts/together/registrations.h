/* Calls of other mods' functions that a mod makes while it loads. That may be on a worker, and may
 * yet fail, so they are made when it starts, and again for each new version of their provider. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* Keeps a call with the arguments of `call`, and returns a promise of its first outcome. */
vx_err vx_registration_add(vx_js_call *call, const char *provider, const char *function);
