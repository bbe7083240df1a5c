/* Logging and auditing of commands. Private to call.c. */
#pragma once

#include "server/command/command.h"

/* Puts the call in the log and the audit log, if it belongs there. */
void vx_call_record(const vx_call *call, const char *outcome);
