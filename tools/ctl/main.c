/* voxelctl: hands one command to the running daemon and prints its reply. */
#include <libgen.h>
#include <strings.h>
#include <unistd.h>

#include "core/args.h"
#include "core/dirs.h"
#include "core/file.h"
#include "proto/control.h"
#include "server/admin/commands/table.h"
#include "server/remote/attachment.h"
#include "server/remote/remote.h"

enum { MAX_TIMEOUT_S = 86400 };

static const vx_option options[] = {
    {"user-dir", "DIR", "The daemon's user directory; by default yours, or the service's"},
    {"instance", "NAME", "Control voxeld@NAME.service"},
    {"world", "NAME", "Run the command in that world, and not in main"},
    {"json", NULL, "Print the reply as one line of JSON"},
    {"timeout", "SECONDS", "Give up when the daemon is silent this long (default 60; 0 is never)"},
};

#define HEADING(title) "\n\n" title ":"
#define DESCRIBE(function, needs, name, permission, usage, help, ...) \
    "\n  " name " " usage "\n      " help

#define PREFIX_HELP                                                    \
    "\n\nWhen a mod has the name of a command:\n  " VX_BUILT_IN_PREFIX \
    " COMMAND...\n      Run the built-in one"

static const vx_program program = {
    .name = "voxelctl",
    .usage = "[OPTIONS] COMMAND [ARGUMENTS]",
    .summary = "Controls a running voxeld.",
    .options = options,
    .option_count = VX_COUNT(options),
    .takes_positionals = true,
    .epilogue =
        "The commands, by task. \"voxelctl help\" also lists those of mods." VX_COMMAND_GROUPS(
            HEADING, DESCRIBE) PREFIX_HELP,
};

static bool is_backup(const vx_args *args) {
    const size_t name = vx_built_in_prefix_words(args->positionals.items, args->positionals.count);
    return args->positionals.count == name + 2 &&
           strcasecmp(args->positionals.items[name], "backup") == 0;
}

static bool is_stopped(const char *user_dir) {
    int fd;
    const vx_err err = vx_control_connect(user_dir, 1, &fd);
    if (!err)
        close(fd);
    return err == VX_ERR_NOT_FOUND;
}

/* Becomes the voxel-world that is beside this program. */
static vx_err back_up_stopped(const vx_args *args, const char *user_dir) {
    char *self = realpath("/proc/self/exe", NULL);
    char *tool = vx_format("%s/voxel-world", self ? dirname(self) : "/usr/bin");
    const char *words[8] = {tool, "--user-dir", user_dir, "backup"};
    size_t count = 4;
    if (vx_args_has(args, "json"))
        words[count++] = "--json";
    words[count++] = "--";
    words[count] = args->positionals.items[args->positionals.count - 1];
    execv(tool, (char **)words);
    const vx_err err = vx_file_fail("run", tool);
    free(tool);
    free(self);
    return err;
}

static vx_err run(const vx_args *args) {
    int64_t timeout_s = VX_REMOTE_TIMEOUT_S;
    char *user_dir;
    VX_TRY(vx_args_int(args, "timeout", 0, MAX_TIMEOUT_S, &timeout_s));
    if (!args->positionals.count)
        return vx_fail(VX_ERR_USAGE, "no command was given; --help lists them");
    VX_TRY(vx_dirs_find_user(vx_args_string(args, "user-dir", NULL),
                             vx_args_string(args, "instance", NULL), &user_dir));
    if (is_backup(args) && is_stopped(user_dir)) {
        const vx_err err = back_up_stopped(args, user_dir);
        free(user_dir);
        return err;
    }
    vx_attachment_remove_on_signals();
    vx_err err = vx_remote_run(&(vx_remote_command){.user_dir = user_dir,
                                                    .world = vx_args_string(args, "world", NULL),
                                                    .words = args->positionals.items,
                                                    .count = args->positionals.count,
                                                    .as_json = vx_args_has(args, "json"),
                                                    .timeout_s = (unsigned)timeout_s});
    free(user_dir);
    return err;
}

int main(int argc, char **argv) {
    return vx_exit_status(&program, vx_args_run(&program, argc, argv, run));
}
