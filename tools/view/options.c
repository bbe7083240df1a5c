#include "view/options.h"

#include "core/dirs.h"
#include "core/file.h"
#include "core/text.h"

enum { DEFAULT_TIMEOUT_S = 15, MAX_SECONDS = 86400, MAX_FRAMES = 100000 };

#define OPTION(name, value, help) {name, value, help},
static const vx_option table[] = {VX_VIEW_OPTIONS(OPTION)};

const vx_program vx_view_program = {
    .name = "voxel-view",
    .usage = "--server HOST:PORT | --standalone [OPTIONS]",
    .summary = "Plays voxeld, on a server or alone. In the window, Esc shows the keys.",
    .options = table,
    .option_count = VX_COUNT(table),
};

static vx_err check_mode(const vx_args *args) {
    static const char *const standalone_only[] = {"seed", "set", "mods-dir", "data-dir"};
    if (vx_args_has(args, "server") == vx_args_has(args, "standalone"))
        return vx_fail(VX_ERR_USAGE, "give either --server HOST:PORT or --standalone");
    for (size_t i = 0; i < VX_COUNT(standalone_only); i++)
        if (vx_args_has(args, "server") && vx_args_has(args, standalone_only[i]))
            return vx_fail(VX_ERR_USAGE, "--%s is only for --standalone", standalone_only[i]);
    return VX_OK;
}

static vx_err parse_look(const char *text, vx_vec3 *look) {
    char *copy = vx_copy_string(text), *rest = copy;
    double value;
    int axis = 0;
    while (axis < 3 && rest && !vx_parse_float(vx_text_trim(strsep(&rest, ",")), -1e9, 1e9, &value))
        look->v[axis++] = (float)value;
    bool whole = axis == 3 && !rest;
    free(copy);
    if (whole && vx_v3_length(vx_v3_unit(*look)) > 0)
        return VX_OK;
    return vx_fail(VX_ERR_USAGE, "--look: \"%s\" is not a direction such as 1,-0.5,0", text);
}

static vx_err override(vx_config *config, const vx_given_option *given) {
    static const char *const shorthands[][2] = {{"name", "player.name"},
                                                {"language", "player.language"},
                                                {"size", "video.size"},
                                                {"fov", "video.fov"},
                                                {"view-distance", "video.view_distance"}};
    for (size_t i = 0; i < VX_COUNT(shorthands); i++)
        if (strcmp(given->option->name, shorthands[i][0]) == 0)
            return vx_config_set(config, shorthands[i][1], given->value);
    return strcmp(given->option->name, "pref") ? VX_OK : vx_config_assign(config, given->value);
}

static vx_err read_prefs(vx_config *config, vx_view_options *options) {
    VX_TRY(vx_prefs_load(config, options->user_dir));
    VX_EACH (given, &options->args->given)
        VX_TRY(vx_context(override(config, given), "--%s", given->option->name));
    return vx_prefs_resolve(config, &options->prefs);
}

vx_err vx_view_options_read(const vx_args *args, vx_view_options *options) {
    const char *user_dir = vx_args_string(args, "user-dir", NULL);
    *options = (vx_view_options){
        .args = args,
        .user_dir = user_dir ? vx_copy_string(user_dir) : vx_dirs_default_user("voxel-view"),
        .server = vx_args_string(args, "server", NULL),
        .screenshot = vx_args_string(args, "screenshot", NULL),
        .script = vx_args_string(args, "script", NULL),
        .record_audio = vx_args_string(args, "record-audio", NULL),
        .timeout = DEFAULT_TIMEOUT_S,
        .hud = !vx_args_has(args, "no-hud"),
    };
    VX_TRY(check_mode(args));
    if (!*options->user_dir)
        return vx_fail(VX_ERR_USAGE, "--user-dir is empty");
    VX_TRY(vx_args_float(args, "seconds", 0.01, MAX_SECONDS, &options->seconds));
    VX_TRY(vx_args_float(args, "timeout", 0.1, MAX_SECONDS, &options->timeout));
    VX_TRY(vx_args_int(args, "frames", 1, MAX_FRAMES, &options->frames));
    if (vx_args_has(args, "look"))
        VX_TRY(parse_look(vx_args_string(args, "look", NULL), &options->look));
    if (options->screenshot)
        VX_TRY(vx_file_check_replaceable(options->screenshot, VX_PNG_FILE));
    if (options->record_audio)
        VX_TRY(vx_file_check_replaceable(options->record_audio,
                                         (vx_output_kind){"a WAV", "RIFF", ".wav"}));
    vx_config *config = vx_prefs_config_create();
    vx_err err = read_prefs(config, options);
    vx_config_destroy(config);
    return err;
}

void vx_view_options_free(vx_view_options *options) {
    free(options->user_dir);
}
