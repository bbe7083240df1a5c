#include "bot/command_step.h"

#include "core/log.h"
#include "core/text.h"

vx_err vx_poll_command(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    if (!bot->task.command)
        VX_TRY(vx_client_command(bot->client, step->text, &bot->task.command));
    if (bot->task.command_failed)
        return vx_fail(VX_ERR_REFUSED, "refused: %s", bot->task.answer);
    return vx_step_await(bot, bot->task.answered, "no answer came", done);
}

void vx_performer_hear_answer(vx_scripted_bot *bot, const vx_client_event *event) {
    if (event->request != bot->task.command)
        return;
    bot->task.answered = true;
    bot->task.command_failed = *event->name;
    vx_text_copy(bot->task.answer, sizeof bot->task.answer, event->text);
    /* So that expect-chat can check what it says. */
    if (!*event->name)
        vx_performer_hear(bot, "", event->text);
}

void vx_bot_log_answer(const vx_client_event *event) {
    if (*event->name)
        return; /* the step reports it */
    for (const char *line = event->text; *line;) {
        size_t length = strcspn(line, "\n");
        vx_log_info("%.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
}
