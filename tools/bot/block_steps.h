/* The steps for blocks that do things. */
#pragma once

#include "bot/steps.h"

vx_err vx_poll_use_block(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_block_text(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_no_block_text(vx_scripted_bot *bot, const vx_step *step, bool *done);

/* clang-format off */
#define VX_BLOCK_STEPS \
    {"use-block", "bT", "use-block X Y Z [SIDE]", vx_poll_use_block, NULL, \
     "Uses a block and waits for the verdict. `SIDE` is 0 to 5, or one of +x -x +y -y +z -z; by " \
     "default it is the one most turned to the bot."}, \
    {"expect-text", "bt", "expect-text X Y Z TEXT", vx_poll_block_text, NULL, \
     "Waits until the text on some face of the block contains that."}, \
    {"expect-no-text", "b", "expect-no-text X Y Z", vx_poll_no_block_text, NULL, \
     "Waits until the block has no text."}
/* clang-format on */
