/* What bots check and report of the sky. */
#pragma once

#include <jansson.h>

#include "bot/steps.h"

vx_err vx_poll_sky(vx_scripted_bot *bot, const vx_step *step, bool *done);
/* The members of a `sky` event. */
json_t *vx_report_sky(const vx_client *client);

/* clang-format off */
#define VX_SKY_STEPS \
    {"expect-sky", "lT", "expect-sky LEVEL [ZENITH [HORIZON]]", vx_poll_sky, NULL, \
     "Waits until the ambient level is that, and the sky has those colours, such as `#3f7fe0`."}
/* clang-format on */
