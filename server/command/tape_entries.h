/* Records and replays the operator's commands. Players' commands are replayed from their
 * packets. */
#pragma once

#include "server/command/command.h"

void vx_call_note_entry(vx_call *call);
void vx_call_note_end(const vx_call *call);
/* The fields that follow the number of a call, in its first entry. */
vx_err vx_call_read_entry(vx_commands *commands, vx_reader *fields, vx_call **call);
