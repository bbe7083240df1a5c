/* The step that runs one of the server's commands. */
#pragma once

#include "bot/steps.h"

vx_err vx_poll_command(vx_scripted_bot *bot, const vx_step *step, bool *done);
/* Takes a VX_EVENT_COMMAND. */
void vx_performer_hear_answer(vx_scripted_bot *bot, const vx_client_event *event);
/* Logs the answer's lines. */
void vx_bot_log_answer(const vx_client_event *event);
