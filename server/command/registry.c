#include "server/command/registry.h"

#include "core/text.h"
#include "proto/control.h"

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
    /* The first words of release 0.1.0's commands. Never add one: a mod may have taken it. */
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

bool vx_command_takes_file(const vx_command *command) {
    return command->built_in && strstr(command->usage, "FILE");
}

bool vx_command_begins_with(const vx_command *command, const char *word) {
    size_t length = strlen(word);
    return strcspn(command->name, " ") == length && strncasecmp(command->name, word, length) == 0;
}

bool vx_command_is_shadowed(const vx_commands *commands, const vx_command *command) {
    for (size_t i = 0; command->built_in && i < commands->all.count; i++)
        if (!commands->all.items[i]->built_in &&
            vx_command_begins_with(command, commands->all.items[i]->name))
            return true;
    return false;
}

/* A mod's command, whose name is one word, comes before any built-in one. Returns the number of
 * words that the name takes, or 0. */
static size_t best_match(const vx_commands *commands, bool built_in_only, char *const *words,
                         size_t count, const vx_command **command) {
    size_t used = 0;
    VX_EACH (entry, &commands->all) {
        const vx_command *each = *entry;
        const size_t matched = match(each->name, words, count);
        if (matched && !each->built_in && !built_in_only) {
            *command = each;
            return matched;
        }
        if (matched > used && each->built_in) {
            *command = each;
            used = matched;
        }
    }
    return used;
}

static vx_err fail_unknown(const vx_commands *commands, const vx_identity *caller,
                           bool built_in_only, const char *word) {
    const char *prefix = built_in_only ? VX_BUILT_IN_PREFIX " " : "";
    vx_nearest nearest = {.word = word};
    VX_EACH (entry, &commands->all) {
        const vx_command *each = *entry;
        if ((built_in_only && !each->built_in) ||
            !vx_may(commands->worlds->common.accounts, caller, each->permission))
            continue;
        if (vx_command_begins_with(each, word))
            return vx_fail(
                VX_ERR_USAGE,
                "unknown command; \"help %s%s\" lists those that begin so, such as \"%s%s\"",
                prefix, word, prefix, each->name);
        vx_nearest_offer(&nearest, each->name);
    }
    return vx_fail(VX_ERR_USAGE,
                   "unknown command \"%s%.64s\"; the nearest is \"%s%s\", and \"help\" lists all",
                   prefix, word, prefix, nearest.best);
}

vx_err vx_command_find(const vx_commands *commands, const vx_identity *caller, char *const *words,
                       size_t count, const vx_command **command, size_t *used) {
    const size_t prefix = vx_built_in_prefix_words((const char *const *)words, count);
    if (count == prefix)
        return vx_fail(VX_ERR_USAGE, "no command was given; \"help\" lists them");
    const size_t matched = best_match(commands, prefix, words + prefix, count - prefix, command);
    *used = prefix + matched;
    return matched ? VX_OK : fail_unknown(commands, caller, prefix, words[prefix]);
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
