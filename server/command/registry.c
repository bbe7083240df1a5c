#include "server/command/registry.h"

#include "core/text.h"

#include <stdio.h>
#include <strings.h>

void vx_commands_free(vx_commands *commands) {
    vx_array_free(&commands->all);
}

void vx_command_add(vx_commands *commands, const vx_command *command) {
    vx_array_push(&commands->all, command);
}

void vx_command_remove(vx_commands *commands, const vx_command *command) {
    vx_array_remove_value(&commands->all, command);
}

bool vx_command_is_reserved(const char *word) {
    /* The first words of the commands that mods could never have. */
    static const char *const reserved[] = {
        "actors",   "allow",       "allowed",  "animate",       "animation", "area",
        "attach",   "audit",       "backup",   "ban",           "bans",      "biome",
        "class",    "copy",        "count",    "deselect",      "destroy",   "detach",
        "disable",  "disallow",    "editor",   "enable",        "field",     "fill",
        "fly",      "game",        "getblock", "hash",          "help",      "history",
        "inspect",  "invite",      "invites",  "kick",          "level",     "light",
        "mods",     "module",      "move",     "mute",          "mutes",     "paste",
        "pause",    "permissions", "pick",     "players",       "pose",      "profile",
        "redo",     "rekey",       "reload",   "reload-mod",    "replace",   "resume",
        "role",     "rollback",    "save",     "say",           "select",    "server",
        "set",      "setblock",    "sound",    "spawn",         "status",    "stop",
        "teleport", "unban",       "undo",     "undo-rollback", "uninvite",  "unload-mod",
        "unmute",   "whoami"};
    for (size_t i = 0; i < VX_COUNT(reserved); i++)
        if (strcasecmp(word, reserved[i]) == 0)
            return true;
    return false;
}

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

bool vx_command_begins_with(const vx_command *command, const char *word) {
    size_t length = strlen(word);
    return strcspn(command->name, " ") == length && strncasecmp(command->name, word, length) == 0;
}

vx_err vx_command_find(const vx_commands *commands, const vx_identity *caller, char *const *words,
                       size_t count, const vx_command **command, size_t *used) {
    if (!count)
        return vx_fail(VX_ERR_USAGE, "no command was given; \"help\" lists them");
    vx_nearest nearest = {.word = words[0]};
    *used = 0;
    VX_EACH (entry, &commands->all) {
        const vx_command *each = *entry;
        size_t matched = match(each->name, words, count);
        if (matched > *used) {
            *used = matched;
            *command = each;
        }
    }
    if (*used)
        return VX_OK;
    VX_EACH (entry, &commands->all) {
        const vx_command *each = *entry;
        if (!vx_may(commands->game->accounts, caller, each->permission))
            continue;
        if (vx_command_begins_with(each, words[0]))
            return vx_fail(VX_ERR_USAGE,
                           "unknown command; \"help %s\" lists those that begin so, such as \"%s\"",
                           words[0], each->name);
        vx_nearest_offer(&nearest, each->name);
    }
    return vx_fail(VX_ERR_USAGE,
                   "unknown command \"%.64s\"; the nearest is \"%s\", and \"help\" lists all",
                   words[0], nearest.best);
}

vx_err vx_command_check_arity(const vx_command *command, size_t arguments) {
    if (command->free_form)
        return VX_OK;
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
