/* voxel-bot: one scripted player, or a swarm of them. */
#include "bot/options.h"
#include "bot/solo.h"
#include "bot/steps.h"
#include "bot/swarm_run.h"
#include "core/args.h"
#include "core/buffer.h"
#include "core/dirs.h"
#include "proto/ui.h"

static vx_program program = {
    .name = "voxel-bot",
    .usage = "--server HOST:PORT [OPTIONS]",
    .summary = "Plays on a voxeld server, from a script or as a swarm.",
    .options = vx_bot_option_table,
};

static vx_err read_bot_options(const vx_args *args, vx_bot_options *bot) {
    int64_t view_distance = 0, seed = 1;
    double timeout = 10;
    VX_TRY(vx_args_int(args, "view-distance", 1, VX_MAX_VIEW_DISTANCE, &view_distance));
    VX_TRY(vx_args_int(args, "seed", 0, INT64_MAX, &seed));
    VX_TRY(vx_args_float(args, "timeout", 0.01, 86400, &timeout));
    bot->view_distance = (uint8_t)view_distance;
    bot->invite = vx_args_string(args, "invite", NULL);
    bot->language = vx_args_string(args, "language", NULL);
    if (bot->language && vx_language_parse(bot->language, &(vx_language){0}))
        return vx_fail(VX_ERR_USAGE, "--language: %s", vx_error_message());
    bot->notices = vx_args_has(args, "notices");
    bot->cache = vx_args_has(args, "cache");
    bot->content = vx_args_has(args, "content");
    bot->seed = (uint64_t)seed;
    bot->timeout_ms = (uint32_t)(timeout * 1000);
    bot->server = vx_args_string(args, "server", NULL);
    return bot->server ? VX_OK : vx_fail(VX_ERR_USAGE, "--server HOST:PORT is missing; see --help");
}

/* Leaves the count at 0 if no swarm is asked for. */
static vx_err read_swarm_options(const vx_args *args, vx_swarm_options *swarm) {
    if (!vx_args_has(args, "count") && !vx_args_has(args, "scenario") &&
        !vx_args_has(args, "seconds") && !vx_args_has(args, "join-rate") &&
        !vx_args_has(args, "rejoin"))
        return VX_OK;
    if (vx_args_has(args, "script") || vx_args_has(args, "events"))
        return vx_fail(VX_ERR_USAGE, "--script and --events are for one bot, and do not go with "
                                     "--count, --scenario, --seconds, --join-rate or --rejoin");
    int64_t count = 1, join_rate = 200;
    double seconds = 10, rejoin = 0;
    VX_TRY(vx_args_int(args, "count", 1, VX_MAX_SWARM, &count));
    VX_TRY(vx_args_int(args, "join-rate", 1, 100000, &join_rate));
    VX_TRY(vx_args_float(args, "seconds", 0, 1e8, &seconds));
    VX_TRY(vx_args_float(args, "rejoin", 0.5, 86400, &rejoin));
    swarm->rejoin_ms = (uint32_t)(rejoin * 1000);
    swarm->count = (uint32_t)count;
    swarm->join_rate = (uint32_t)join_rate;
    swarm->play_ms = (uint64_t)(seconds * 1000);
    swarm->json = vx_args_has(args, "json");
    return vx_scenario_find(vx_args_string(args, "scenario", "roam"), &swarm->scenario);
}

static vx_err play(const vx_args *args, const char *default_dir) {
    vx_bot_options bot = {.user_dir = vx_args_string(args, "user-dir", default_dir)};
    vx_swarm_options swarm = {0};
    VX_TRY(read_bot_options(args, &bot));
    VX_TRY(read_swarm_options(args, &swarm));
    char default_name[VX_BOT_NAME_SIZE];
    VX_TRY(vx_bot_load_identity(&bot, default_name));
    bot.name = vx_args_string(args, "name", default_name);
    vx_bot_catch_signals();
    if (swarm.count)
        return vx_swarm_run(&bot, &swarm);
    return vx_solo_run(&bot, vx_args_string(args, "script", "-"),
                       vx_args_has(args, "events") || vx_args_has(args, "json"));
}

static vx_err run(const vx_args *args) {
    char *default_dir = vx_dirs_default_user("voxel-bot");
    const vx_err err = play(args, default_dir);
    free(default_dir);
    return err;
}

/* The end of the help. The caller frees it. */
static char *list_steps(void) {
    vx_writer text = {0};
    for (const vx_step_rule *rule = vx_step_rules; rule->name; rule++) {
        char *entry = vx_format("  %s\n      %s\n", rule->usage, rule->help);
        vx_write_raw(&text, entry, strlen(entry));
        free(entry);
    }
    char *list =
        vx_format("Steps:\n%.*sA step that is refused or fails ends the bot with status 1,\n"
                  "unless \"try\" stands before it.",
                  (int)text.size, (const char *)text.data);
    vx_writer_free(&text);
    return list;
}

int main(int argc, char **argv) {
    char *steps = list_steps();
    program.option_count = vx_bot_option_count;
    program.epilogue = steps;
    const vx_err err = vx_args_run(&program, argc, argv, run);
    free(steps);
    program.epilogue = NULL;
    return vx_exit_status(&program, err);
}
