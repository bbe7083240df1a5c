/* The server's host when it runs as voxeld: real clocks, UDP, signals and the control socket. */
#pragma once

#include "server/daemon/setup.h"

/* Serves until a signal or a command stops it, and then undoes its start in reverse.
 * `*restart` says whether the program is then to start again. */
vx_err vx_daemon_run(const vx_setup *setup, bool *restart);
