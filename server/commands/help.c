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

/* Those that the caller may use, and that begin with `word` unless it is NULL. */
static json_t *describe_all(vx_call *call, const char *word) {
    json_t *list = json_array();
    const vx_command *command;
    for (size_t i = 0; (command = vx_command_at(call->server, i)); i++)
        if (vx_player_may(call->server, call->caller, command->permission) &&
            (!word || vx_command_begins_with(command, word)))
            json_array_append_new(list, describe(call, command));
    return list;
}

vx_err vx_command_help(vx_call *call) {
    size_t count = call->word_count - call->next_word, used;
    const vx_command *command;
    if (!count)
        return vx_call_answer(call, describe_all(call, NULL));
    vx_err err = vx_command_find(call->server, call->caller, call->words + call->next_word, count,
                                 &command, &used);
    if (!err) {
        VX_TRY(vx_call_check_permission(call, command->permission));
        return vx_call_answer(call, describe(call, command));
    }
    json_t *family = describe_all(call, vx_arg_peek(call));
    if (json_array_size(family))
        return vx_call_answer(call, family);
    json_decref(family);
    return err;
}
