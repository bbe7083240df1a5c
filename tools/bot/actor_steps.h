/* The steps that concern another actor. Their text names it: an id, a player's name, or a class,
 * which means the nearest of that class. */
#pragma once

#include "bot/steps.h"

vx_err vx_poll_actor(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_hit(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_use(vx_scripted_bot *bot, const vx_step *step, bool *done);
/* The text is "ACTOR COMPONENT.PROPERTY VALUE", and ACTOR may also be "self". */
vx_err vx_poll_property(vx_scripted_bot *bot, const vx_step *step, bool *done);
