/* A mod whose heap was dropped is loaded again on a worker, from the text that it was running. It
 * keeps its place meanwhile, with its classes, actors and commands, but cannot be called. */
#pragma once

#include "server/scripts/runtime/script.h"

/* For a script that wants a restart, once a step. `*next` is NULL until its successor has loaded;
 * that is then the caller's to check and start. Fails if it cannot be loaded. */
vx_err vx_restart_step(vx_script *script, vx_script **next);
/* Does nothing unless one is under way. */
void vx_restart_cancel(vx_script *script);

/* Keeps the text of `previous`, if that is a version that works, so that a restart of `script` goes
 * back to it. `previous` may be NULL. */
void vx_restart_keep_fallback(vx_script *script, vx_script *previous);
void vx_restart_drop_fallback(vx_script *script);
