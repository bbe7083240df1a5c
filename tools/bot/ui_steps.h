/* The steps for forms, HUD graphics, name tags and actions. */
#pragma once

#include "bot/steps.h"

vx_err vx_poll_form(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_no_form(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_form_text(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_fill(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_press(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_close_form(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_action(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_graphic(vx_scripted_bot *bot, const vx_step *step, bool *done);
vx_err vx_poll_name_tag(vx_scripted_bot *bot, const vx_step *step, bool *done);

/* clang-format off */
#define VX_UI_STEPS \
    {"expect-form", "T", "expect-form [TITLE]", vx_poll_form, NULL, \
     "Waits until a form is open whose title contains the text."}, \
    {"expect-form-text", "t", "expect-form-text TEXT", vx_poll_form_text, NULL, \
     "Waits until a text, a label or a field of the open form contains the text."}, \
    {"expect-no-form", "", "expect-no-form", vx_poll_no_form, NULL, "Waits until no form is open."}, \
    {"fill", "t", "fill NAME [VALUE]", vx_poll_fill, NULL, \
     "Waits for a form with that element, and enters a field's text (`\\n` begins a line), a " \
     "choice's option or its index, or `on` or `off` for a toggle."}, \
    {"press", "t", "press BUTTON", vx_poll_press, NULL, \
     "Waits for a form with a button of that name, presses it, and waits for the verdict."}, \
    {"close-form", "", "close-form", vx_poll_close_form, NULL, "Closes the form, if one is open."}, \
    {"action", "i", "action ID", vx_poll_action, NULL, \
     "Performs an action, such as `mymod:map`, and waits for the verdict."}, \
    {"expect-graphic", "i", "expect-graphic ID", vx_poll_graphic, NULL, \
     "Waits until the HUD has that image or bar."}, \
    {"expect-name-tag", "t", "expect-name-tag TEXT", vx_poll_name_tag, NULL, \
     "Waits until the name tag of an actor in view contains the text."}
/* clang-format on */
