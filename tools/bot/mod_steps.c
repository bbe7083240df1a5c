#include "bot/mod_steps.h"

#include "core/text.h"

static const char *text_of(const vx_step *step) {
    return step->text ? step->text : "";
}

vx_err vx_poll_send(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    if (!bot->task.request)
        VX_TRY(vx_client_send(bot->client, step->id.text, text_of(step), strlen(text_of(step)),
                              &bot->task.request));
    return vx_step_await_verdict(bot, done);
}

static void forget_message(vx_scripted_bot *bot, size_t index) {
    vx_heard_message *gap = &bot->messages.items[index];
    free(gap->text);
    memmove(gap, gap + 1, (--bot->messages.count - index) * sizeof *gap);
}

void vx_performer_hear_message(vx_scripted_bot *bot, const char *channel, const char *text) {
    if (bot->messages.count == VX_REMEMBERED_MESSAGES)
        forget_message(bot, 0);
    vx_heard_message heard = {.text = vx_copy_string(text)};
    vx_text_copy(heard.channel.text, sizeof heard.channel.text, channel);
    vx_array_push(&bot->messages, heard);
}

vx_err vx_poll_message(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    for (size_t i = 0; i < bot->messages.count; i++) {
        const vx_heard_message *heard = &bot->messages.items[i];
        if (strcmp(heard->channel.text, step->id.text) == 0 && strstr(heard->text, text_of(step))) {
            forget_message(bot, i);
            *done = true;
            return VX_OK;
        }
    }
    return vx_step_await(bot, false, "no such message came", done);
}

vx_err vx_poll_hud(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    vx_client_hud hud;
    if (!vx_client_find_hud(bot->client, step->id.text, &hud))
        return vx_context(vx_step_await(bot, false, "it did not appear", done), "%s",
                          step->id.text);
    return vx_context(
        vx_step_await(bot, strstr(hud.text, text_of(step)), "it did not change", done),
        "%s reads \"%s\"", hud.id, hud.text);
}

vx_err vx_poll_no_hud(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    vx_client_hud hud;
    bool shown = vx_client_find_hud(bot->client, step->id.text, &hud);
    return vx_context(vx_step_await(bot, !shown, "it did not go", done), "%s", step->id.text);
}

vx_err vx_poll_refusal(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    if (!*bot->refusal)
        return vx_fail(VX_ERR_INVALID, "the step before was not refused");
    if (!strstr(bot->refusal, text_of(step)))
        return vx_fail(VX_ERR_INVALID, "the step before was %s", bot->refusal);
    *done = true;
    return VX_OK;
}

vx_err vx_poll_goodbye(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    bool closed = vx_client_phase_of(bot->client) == VX_CLIENT_CLOSED;
    const char *reason = vx_client_close_reason(bot->client);
    if (closed && !strstr(reason, text_of(step)))
        return vx_fail(VX_ERR_INVALID, "the visit ended for another reason: %s", reason);
    return vx_step_await(bot, closed, "the server did not end the visit", done);
}
