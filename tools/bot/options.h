/* The command line of voxel-bot. `tools/dev docs` copies it into docs/reference/bot.md. */
#pragma once

#include "core/args.h"

extern const vx_option vx_bot_option_table[];
extern const size_t vx_bot_option_count;
