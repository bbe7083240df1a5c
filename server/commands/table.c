#include "server/commands/table.h"

#include <stdio.h>
#include <strings.h>

#include "core/text.h"

#define ROW(function, name, usage, help, ...) {vx_command_##function, name, usage, help},
const vx_command vx_commands[] = {VX_COMMANDS(ROW)};
const size_t vx_command_count = VX_COUNT(vx_commands);

/* Returns the length of the word at `*text`, and moves on to the next one. */
static size_t skip_word(const char **text) {
    size_t length = strcspn(*text, " ");
    *text += length + ((*text)[length] == ' ');
    return length;
}

/* How many of `words` spell `name`; 0 if they do not. */
static size_t match(const char *name, char *const *words, size_t count) {
    size_t used = 0;
    for (; *name; used++) {
        const char *word = name;
        size_t length = skip_word(&name);
        if (used == count || strlen(words[used]) != length ||
            strncasecmp(word, words[used], length) != 0)
            return 0;
    }
    return used;
}

vx_err vx_command_find(char *const *words, size_t count, const vx_command **command, size_t *used) {
    if (!count)
        return vx_fail(VX_ERR_USAGE, "no command was given; \"help\" lists them");
    vx_nearest nearest = {.word = words[0]};
    *used = 0;
    for (size_t i = 0; i < vx_command_count; i++) {
        size_t matched = match(vx_commands[i].name, words, count);
        if (matched > *used) {
            *used = matched;
            *command = &vx_commands[i];
        }
    }
    if (*used)
        return VX_OK;
    for (size_t i = 0; i < vx_command_count; i++)
        vx_nearest_offer(&nearest, vx_commands[i].name);
    return vx_fail(VX_ERR_USAGE,
                   "unknown command \"%.64s\"; the nearest is \"%s\", and \"help\" lists all",
                   words[0], nearest.best);
}

vx_err vx_command_check_arity(const vx_command *command, size_t arguments) {
    size_t least = 0, most = 0;
    bool optional = false;
    for (const char *usage = command->usage; *usage; skip_word(&usage)) {
        optional |= *usage == '[';
        least += !optional;
        most++;
    }
    if (arguments >= least && (arguments <= most || strstr(command->usage, "...")))
        return VX_OK;
    return vx_fail(VX_ERR_USAGE, "too %s arguments; usage: %s%s%s",
                   arguments < least ? "few" : "many", command->name, *command->usage ? " " : "",
                   command->usage);
}

const char *vx_command_argument_name(const vx_command *command, size_t index,
                                     char name[VX_ARGUMENT_NAME_SIZE]) {
    const char *usage = command->usage, *word = usage;
    for (size_t i = 0; i <= index && *usage; i++) {
        word = usage + (*usage == '[');
        skip_word(&usage);
    }
    snprintf(name, VX_ARGUMENT_NAME_SIZE, "%.*s", (int)strcspn(word, " ]."), word);
    return name;
}
