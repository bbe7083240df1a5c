/* A restart replaces the program in the same process, so it needs no supervisor, and one that there
 * is sees no exit. */
#pragma once

#include "core/error.h"

/* At the start, before an upgrade can replace the program's file or the transport closes systemd's
 * socket. */
void vx_restart_prepare(void);
/* After a clean stop. It returns only if it fails. */
vx_err vx_restart(char *const *arguments);
