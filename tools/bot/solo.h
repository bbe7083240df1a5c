/* One bot that performs a script. */
#pragma once

#include "bot/bot.h"

/* With `events`, what happens is written to standard output as lines of JSON. */
vx_err vx_solo_run(const vx_bot_options *options, const char *script_path, bool events);
