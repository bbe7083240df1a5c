/* Records and replays the commands of the control socket. Players' commands are replayed from their
 * packets. */
#pragma once

#include "server/command/command.h"

void vx_call_note_entry(vx_call *call);
void vx_call_note_end(const vx_call *call);
