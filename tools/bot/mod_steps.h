/* The steps for testing mods: their HUD texts, messages, refusals and kicks. */
#pragma once

#include "bot/steps.h"

vx_err vx_poll_send(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_message(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_hud(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_no_hud(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_refusal(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_goodbye(vx_scripted_bot *bot, const vx_step *step, bool *done);

void vx_performer_hear_message(vx_scripted_bot *bot, const char *channel, const char *text);
