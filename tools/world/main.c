/* voxel-world: works on a saved world without the daemon. */
#include <signal.h>
#include <stdio.h>

#include "core/dirs.h"
#include "core/file.h"
#include "core/log.h"
#include "core/number.h"
#include "core/text.h"
#include "tool.h"
#include "world/storage/store.h"

/* X(function, name, argument, its own options, help). An argument in [BRACKETS] is optional. */
#define COMMANDS(X)                                                                           \
    X(info, "info", "[FILE]", "", "Describe the world, or a backup")                          \
    X(check, "check", "[FILE]", "",                                                           \
      "Read every record of the world, or of a backup; exit 1 on damage")                     \
    X(backup, "backup", "FILE", "config data-dir mods-dir",                                   \
      "Write the world, the key, the settings, the mods and the levels to one verified file") \
    X(restore, "restore", "FILE", "force discard-moderation config",                          \
      "Make the server from a backup; with --force, in place of another")                     \
    X(repair, "repair", "", "data-dir mods-dir",                                              \
      "Salvage a damaged world, and keep the old database")                                   \
    X(new_map, "new-map", "", "terrain seed config data-dir mods-dir",                        \
      "Start a new map, and keep names, roles, bans and the audit log")                       \
    X(restore_key, "restore-key", "FILE", "", "Take only the server's key from a backup")     \
    X(new_key, "new-key", "", "force",                                                        \
      "Give the server a new key, which its clients must confirm")                            \
    X(compact, "compact", "", "", "Give the database's free space back to the disk")          \
    X(map, "map", "FILE.png", "centre axis size depth scale explored data-dir mods-dir",      \
      "Draw the world as seen along an axis")                                                 \
    X(replay, "replay", "FILE", "log until keep threads vector-path modules-dir",             \
      "Run a recording from voxeld --record again, and check its hashes")

typedef struct command {
    const char *name, *argument;
    const char *options; /* each between spaces */
    vx_err (*run)(vx_tool *tool);
} command;

#define ROW(function, name, argument, own, help) \
    {name, argument, " user-dir instance json " own " ", vx_tool_##function},
static const command commands[] = {COMMANDS(ROW)};

static const vx_option options[] = {
    {"user-dir", "DIR", "The daemon's user directory; the default is voxelctl's"},
    {"instance", "NAME", "The world of the service voxeld@NAME"},
    {"json", NULL, "Print the result as one line of JSON"},
    {"force", NULL, "restore, new-key: replace the world or the key, and set it aside"},
    {"discard-moderation", NULL,
     "restore: go back to the backup's bans, roles, names and audit log too"},
    {"config", "FILE", "backup, new-map: the server's settings; restore: where to write them"},
    {"terrain", "ID", "new-map: its terrain (world.terrain)"},
    {"seed", "N", "new-map: its seed (world.seed)"},
    {"centre", "X,Y,Z", "map: the block in the middle (the spawn)"},
    {"axis", "AXIS", "map: the side to look from: x, y, z, -x, -y or -z (y)"},
    {"size", "BLOCKS", "map: the width and height, up to 4096 (512)"},
    {"depth", "BLOCKS", "map: the thickness, up to 1024; 1 is a cross-section (128)"},
    {"scale", "PIXELS", "map: the side of a block, up to 32 (enough for 1024 pixels)"},
    {"explored", NULL, "map: leave out the regions that were never loaded"},
    {"data-dir", "DIR", "backup, map, new-map, repair: where the base game's data is"},
    {"mods-dir", "DIR", "backup, map, new-map, repair: where mods are"},
    {"log", NULL, "replay: print the server's log, with the recorded times and steps"},
    {"until", "STEP", "replay: stop once this step has been run"},
    {"keep", "DIR", "replay: leave the world that comes of it in a new user directory"},
    {"threads", "N", "replay: threads that generate and load terrain (2)"},
    {"vector-path", "NAME", "replay: as the setting world.vector_path (auto)"},
    {"modules-dir", "DIR", "replay: where the native modules are, if it needs any"},
};

#define DESCRIBE(function, name, argument, own, help) "\n  " name " " argument "\n      " help

static const vx_program program = {
    .name = "voxel-world",
    .usage = "[OPTIONS] COMMAND [FILE]",
    .summary = "Looks after a saved world. info, check, backup and map work while the server runs.",
    .options = options,
    .option_count = VX_COUNT(options),
    .takes_positionals = true,
    .epilogue = "Commands:" COMMANDS(DESCRIBE),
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
