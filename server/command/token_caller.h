/* What a caller who came with a token, or with none on the web socket, may run. Private to
 * call.c. */
#pragma once

#include "server/command/command.h"

/* Before each run, so that a revocation or a demotion also ends a call that waits. */
vx_err vx_call_check_token(const vx_call *call);
/* Once the command is known. */
vx_err vx_call_check_web_command(const vx_call *call);
/* Whether a failure of the call is for want of a token that is in force. */
bool vx_call_lacks_token(const vx_call *call);
