/* Records and replays the operator's commands. Players' commands are replayed from their
 * packets. */
#pragma once

#include "server/command/command.h"

void vx_call_note_entry(vx_call *call);
void vx_call_note_end(const vx_call *call);
