/* voxel-view. */
#include "server/daemon/signals.h"
#include "view/headless.h"
#include "view/window.h"

static vx_err visit(const vx_view_options *options) {
    bool windowed = !options->screenshot && !options->frames && !options->script;
    if (windowed) {
        vx_err err = vx_display_open();
        if (err && !options->record_audio)
            return err;
        windowed = !err;
    }
    vx_play *game = VX_NEW(vx_play);
    vx_view_script script = {0};
    vx_err err = options->script ? vx_view_script_read(options->script, &script) : VX_OK;
    if (!err)
        err = vx_play_start(game, options, windowed);
    if (!err)
        err = windowed ? vx_window_run(game) : vx_headless_run(game, &script);
    err = vx_play_stop(game, err);
    vx_view_script_free(&script);
    free(game);
    return err;
}

static vx_err run(const vx_args *args) {
    vx_view_options options;
    vx_err err = vx_view_options_read(args, &options);
    if (!err)
        err = visit(&options);
    vx_display_close();
    vx_view_options_free(&options);
    return err;
}

int main(int argc, char **argv) {
    vx_signals_install();
    return vx_exit_status(&vx_view_program, vx_args_run(&vx_view_program, argc, argv, run));
}
