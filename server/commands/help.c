#include "server/commands/command.h"

enum { USAGE_COLUMNS = 34 };

static json_t *describe(vx_call *call, const vx_command *command) {
    int room = VX_MAX(USAGE_COLUMNS - (int)strlen(command->name), 0);
    vx_call_say(call, "%s %-*s %s", command->name, room, command->usage, command->help);
    return json_pack("{ss ss ss}", "name", command->name, "usage", command->usage, "help",
                     command->help);
}

vx_err vx_command_help(vx_call *call) {
    if (call->next_word < call->word_count) {
        const vx_command *command;
        size_t used;
        VX_TRY(vx_command_find(call->words + call->next_word, call->word_count - call->next_word,
                               &command, &used));
        return vx_call_answer(call, describe(call, command));
    }
    json_t *list = json_array();
    for (size_t i = 0; i < vx_command_count; i++)
        json_array_append_new(list, describe(call, &vx_commands[i]));
    return vx_call_answer(call, list);
}
