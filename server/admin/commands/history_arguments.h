/* The arguments that the commands of history and rollback share. */
#pragma once

#include "core/spans.h"
#include "server/command/people.h"

/* See vx_parse_span(). */
vx_err vx_arg_span(vx_call *call, vx_span *span);
/* A player, or mod:NAME. The name alone means the mod if no player has it. For a mod, only the
 * number is set. As with vx_arg_person(), call it before the command begins a job. */
vx_err vx_arg_author(vx_call *call, vx_person *author);
