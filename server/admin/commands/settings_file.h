/* server.conf as it is on the disk now. reload.c reads it. */
#pragma once

#include "server/command/command.h"

/* Waits for the file, and fails if a start would refuse it. The server must have one. */
vx_err vx_call_check_settings_file(vx_call *call);
