/* The commands that exist, the server's own and the mods', and how words find one. */
#pragma once

#include "server/settings/web_address.h"
#include "server/stats/log_budget.h"
#include "server/worlds/worlds.h"

typedef struct vx_call vx_call;

typedef vx_err vx_command_function(vx_call *call);

typedef struct vx_command {
    vx_command_function *run;
    const char *name, *permission, *usage, *help;
    bool free_form; /* it takes any arguments, whatever its usage says */
    bool built_in;
    const char *group;          /* of a built-in one: its heading in the help */
    const char *details, *keys; /* of a built-in one, in Markdown */
} vx_command;

/* The effort that calls have spent in one step. */
typedef struct vx_call_budget {
    uint64_t tick;
    size_t spent;
} vx_call_budget;

/* All zeroes but for the first two at the start. */
typedef struct vx_commands {
    vx_worlds *worlds;
    struct vx_cluster *cluster;       /* NULL on a lone server */
    VX_ARRAY(const vx_command *) all; /* in the order of the help */
    vx_call_budget operator_budget, players_budget;
    uint64_t calls_recorded;
    bool fills_backup_folder; /* a call is at it */
    vx_log_share web_log_share;
    char web_address[VX_MAX_WEB_ADDRESS + 1]; /* as voxel-web last announced it */
} vx_commands;

void vx_commands_free(vx_commands *commands);

/* It is borrowed until it is removed. One that is ever removed must answer without waiting. */
void vx_command_add(vx_commands *commands, const vx_command *command);
void vx_command_remove(vx_commands *commands, const vx_command *command);

/* Whether no mod may have a command of this name. */
bool vx_command_is_reserved(const char *word);
bool vx_command_takes_file(const vx_command *command);
bool vx_command_begins_with(const vx_command *command, const char *word);
/* Whether it is built in and a mod has its first word, so that only `server NAME` finds it. */
bool vx_command_is_shadowed(const vx_commands *commands, const vx_command *command);

/* The command that `words` begin with, in any letter case, and how many of them its name takes.
 * A failure suggests only what `caller` may use. */
vx_err vx_command_find(const vx_commands *commands, const vx_identity *caller, char *const *words,
                       size_t count, const vx_command **command, size_t *used);
vx_err vx_command_check_arity(const vx_command *command, size_t arguments);

enum { VX_ARGUMENT_NAME_SIZE = 32 };
/* What the usage calls an argument. Returns `name`. */
const char *vx_command_argument_name(const vx_command *command, size_t index,
                                     char name[VX_ARGUMENT_NAME_SIZE]);
