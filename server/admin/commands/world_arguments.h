/* Worlds as commands take them and show them. */
#pragma once

#include "server/command/command.h"

/* Takes the name of a world that is ready. */
vx_err vx_arg_world(vx_call *call, vx_world_entry **entry);
/* Takes X Y Z if any arguments are left, and tells whether it did. */
vx_err vx_arg_optional_pos(vx_call *call, bool *given, vx_pos *position);
/* As one of `world list`. A new reference. */
json_t *vx_world_json(const vx_world_entry *entry);
