#include "proto/control.h"
#include "server/admin/commands/table.h"
#include "server/command/rows.h"

#define MODS_GROUP "Added by mods"

enum { USAGE_COLUMNS = 34, EFFORT_OF_A_ROW = 6000 };

static json_t *describe(vx_call *call, const vx_command *command) {
    const bool shadowed = vx_command_is_shadowed(call->commands, command);
    char *name = vx_format("%s%s", shadowed ? VX_BUILT_IN_PREFIX " " : "", command->name);
    /* Chat has no columns. */
    int room = vx_call_in_chat(call) ? 0 : VX_MAX(USAGE_COLUMNS - (int)strlen(name), 0);
    vx_call_say(call, "%s%s%-*s%s %s", name, room || *command->usage ? " " : "", room,
                command->usage, vx_call_in_chat(call) ? ":" : "", command->help);
    json_t *json = json_pack("{ss ss ss ss}", "name", name, "usage", command->usage, "help",
                             command->help, "permission", command->permission);
    free(name);
    return json;
}

/* NULL past the last. */
static const vx_command *command_at(const vx_call *call, size_t index) {
    return index < call->commands->all.count ? call->commands->all.items[index] : NULL;
}

/* Whether the caller may use it, and it begins with the first argument if there is one. The prefix
 * before that asks for the built-in ones. */
static bool is_listed(const vx_call *call, const vx_command *command) {
    const char *const *words = (const char *const *)call->words + call->next_word;
    const size_t count = vx_args_left(call), prefix = vx_built_in_prefix_words(words, count);
    return command && (!prefix || command->built_in) &&
           (count == prefix || vx_command_begins_with(command, words[prefix])) &&
           vx_call_may(call, command->permission) &&
           !(vx_call_by_web(call) && vx_command_takes_file(command));
}

typedef struct row {
    size_t index;
    const char *heading; /* for the first of its group; otherwise NULL */
    bool first;
} row;

static vx_err gather(vx_call *call) {
    /* Chat has few lines to spare. */
    const bool has_headings = !vx_call_in_chat(call) && !vx_arg_peek(call);
    const char *previous = NULL;
    for (size_t i = 0; i < call->commands->all.count; i++) {
        const vx_command *command = command_at(call, i);
        if (!is_listed(call, command))
            continue;
        const char *group = command->built_in ? command->group : MODS_GROUP;
        vx_call_add_row(call,
                        &(row){i, has_headings && group != previous ? group : NULL, !previous});
        previous = group;
    }
    return VX_OK;
}

static json_t *describe_row(vx_call *call, const void *data) {
    const row *listed = data;
    if (listed->heading && !listed->first)
        vx_call_say(call, "%s", "");
    if (listed->heading)
        vx_call_say(call, "%s:", listed->heading);
    const vx_command *command = command_at(call, listed->index);
    return is_listed(call, command) ? describe(call, command) : NULL; /* a mod may have left */
}

static bool lists_any(const vx_call *call) {
    for (size_t i = 0; i < call->commands->all.count; i++)
        if (is_listed(call, command_at(call, i)))
            return true;
    return false;
}

vx_err vx_command_help(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather,
                                     .row_size = sizeof(row),
                                     .describe = describe_row,
                                     .effort = EFFORT_OF_A_ROW};
    size_t count = call->word_count - call->next_word, used;
    const vx_command *command;
    if (!count || call->rows)
        return vx_call_answer_rows(call, &rows);
    vx_err err = vx_command_find(call->commands, &call->caller, call->words + call->next_word,
                                 count, &command, &used);
    if (err)
        return lists_any(call) ? vx_call_answer_rows(call, &rows) : err;
    VX_TRY(vx_call_check_permission(call, command->permission));
    return vx_call_answer(call, describe(call, command));
}

static json_t *describe_fully(vx_call *call, const void *data) {
    const vx_command *command = command_at(call, ((const row *)data)->index);
    if (!is_listed(call, command))
        return NULL;
    json_t *json = describe(call, command);
    const bool own = command->built_in;
    json_object_update_new(json,
                           json_pack("{ss sb ss ss}", "group", own ? command->group : MODS_GROUP,
                                     "built_in", own, "details", own ? command->details : "",
                                     "keys", own ? command->keys : "`text`"));
    return json;
}

vx_err vx_command_commands(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather,
                                     .row_size = sizeof(row),
                                     .describe = describe_fully,
                                     .effort = 2 * EFFORT_OF_A_ROW};
    return vx_call_answer_rows(call, &rows);
}
