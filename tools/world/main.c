/* voxel-world: works on a saved world without the daemon. */
#include <signal.h>
#include <stdio.h>

#include "core/dirs.h"
#include "core/file.h"
#include "core/log.h"
#include "core/number.h"
#include "core/text.h"
#include "tables.h"
#include "tool.h"
#include "world/storage/store.h"

typedef struct command {
    const char *name, *argument;
    const char *options; /* each between spaces */
    vx_err (*run)(vx_tool *tool);
} command;

#define ROW(function, name, argument, own, help, json) \
    {name, argument, " user-dir instance json " own " ", vx_tool_##function},
static const command commands[] = {VX_WORLD_COMMANDS(ROW)};

#define OPTION(name, value, help) {name, value, help},
static const vx_option options[] = {VX_WORLD_OPTIONS(OPTION)};

#define DESCRIBE(function, name, argument, own, help, json) "\n  " name " " argument "\n      " help

static const vx_program program = {
    .name = "voxel-world",
    .usage = "[OPTIONS] COMMAND [FILE...]",
    .summary = "Looks after a saved world. info, check, backup, export and map work while the "
               "server runs.",
    .options = options,
    .option_count = VX_COUNT(options),
    .takes_positionals = true,
    .epilogue = "Commands:" VX_WORLD_COMMANDS(DESCRIBE),
};

static vx_err check_options(const vx_args *args, const command *row) {
    VX_EACH (given, &args->given) {
        char word[32];
        snprintf(word, sizeof word, " %s ", given->option->name);
        if (!strstr(row->options, word))
            return vx_fail(VX_ERR_USAGE, "%s takes no --%s; --help says which command does",
                           row->name, given->option->name);
    }
    return VX_OK;
}

static vx_err find_command(const vx_args *args, const command **found) {
    if (args->positionals.count == 0)
        return vx_fail(VX_ERR_USAGE, "no command was given; --help lists them");
    vx_nearest nearest = {.word = args->positionals.items[0]};
    for (const command *row = commands; row < commands + VX_COUNT(commands); row++) {
        vx_nearest_offer(&nearest, row->name);
        if (strcmp(row->name, nearest.word) != 0)
            continue;
        size_t given = args->positionals.count - 1, most = row->argument[0] != '\0';
        for (const char *at = row->argument; *at; at++)
            most += *at == ' ';
        *found = row;
        if (given > most || (given < most && row->argument[0] != '['))
            return vx_fail(VX_ERR_USAGE, "usage: %s %s%s%s", program.name, row->name,
                           most ? " " : "", row->argument);
        return check_options(args, row);
    }
    return vx_fail(VX_ERR_USAGE, "there is no command \"%s\"; the nearest is %s", nearest.word,
                   nearest.best);
}

static vx_err print_answer(vx_tool *tool, vx_err err) {
    if (err) {
        vx_tool_answer(tool, "error", json_string(vx_error_name(err)));
        vx_tool_answer(tool, "message", vx_tool_text(vx_error_message()));
    }
    if (vx_args_has(tool->args, "json")) {
        char *text = vx_json_format(tool->answer, VX_JSON_COMPACT);
        puts(text);
        free(text);
    }
    bool printed = fflush(stdout) == 0 && !ferror(stdout);
    return err || printed ? err : vx_file_fail("write", "standard output");
}

/* The server's code logs the damaged records that it meets, which the commands name in their own
 * words. Only what it says of the whole file is passed on. */
static void filter_log(void *user, vx_log_level level, const char *line) {
    (void)user, (void)level;
    if (strstr(line, VX_REPAIR_ADVICE))
        fprintf(stderr, "%s: %s\n", program.name, line);
}

static vx_err run_command(vx_tool *tool) {
    const vx_args *args = tool->args;
    const command *found = NULL;
    VX_TRY(find_command(args, &found));
    VX_TRY(vx_dirs_find_user(vx_args_string(args, "user-dir", NULL),
                             vx_args_string(args, "instance", NULL), &tool->user_dir));
    if (!tool->user_dir[0])
        return vx_fail(VX_ERR_USAGE, "--user-dir is empty");
    tool->world_dir = vx_format("%s/world", tool->user_dir);
    tool->file = args->positionals.count > 1 ? args->positionals.items[1] : NULL;
    return found->run(tool);
}

static vx_err run(const vx_args *args) {
    vx_tool tool = {.args = args, .answer = json_object()};
    vx_err err = print_answer(&tool, run_command(&tool));
    json_decref(tool.answer);
    free(tool.world_dir);
    free(tool.user_dir);
    return err;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN);
    vx_log_set_sink(filter_log, NULL);
    return vx_exit_status(&program, vx_args_run(&program, argc, argv, run));
}
