#include "server/commands/command.h"

enum { USAGE_COLUMNS = 34 };

static json_t *describe(vx_call *call, const vx_command *command) {
    /* Chat has no columns. */
    int room = call->caller ? 0 : VX_MAX(USAGE_COLUMNS - (int)strlen(command->name), 0);
    vx_call_say(call, "%s%s%-*s%s %s", command->name, room || *command->usage ? " " : "", room,
                command->usage, call->caller ? ":" : "", command->help);
    return json_pack("{ss ss ss ss}", "name", command->name, "usage", command->usage, "help",
                     command->help, "permission", command->permission);
}

vx_err vx_command_help(vx_call *call) {
    const vx_command *command;
    if (call->next_word < call->word_count) {
        size_t used;
        VX_TRY(vx_command_find(call->server, call->words + call->next_word,
                               call->word_count - call->next_word, &command, &used));
        return vx_call_answer(call, describe(call, command));
    }
    json_t *list = json_array();
    for (size_t i = 0; (command = vx_command_at(call->server, i)); i++)
        if (vx_player_may(call->server, call->caller, command->permission))
            json_array_append_new(list, describe(call, command));
    return vx_call_answer(call, list);
}
