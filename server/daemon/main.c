/* voxeld. */
#include <stdio.h>

#include "server/daemon/check.h"
#include "server/daemon/daemon.h"
#include "server/daemon/restart.h"
#include "server/daemon/restored.h"
#include "server/daemon/service.h"
#include "server/daemon/signals.h"
#include "server/settings/passwords.h"
#include "server/settings/settings.h"

static bool wants_restart;

static vx_err print_default_config(void) {
    vx_config *config = vx_server_config_create();
    vx_writer text = {0};
    vx_config_write_defaults(config, &text);
    bool printed = fwrite(text.data, 1, text.size, stdout) == text.size && fflush(stdout) == 0;
    vx_err err = printed ? VX_OK : vx_file_fail("write", "standard output");
    vx_writer_free(&text);
    vx_config_destroy(config);
    return err;
}

static vx_err run(const vx_args *args) {
    if (vx_args_has(args, "default-config"))
        return print_default_config();
    if (vx_args_has(args, "check-config"))
        return vx_check_config(args);
    vx_setup setup;
    vx_err err = vx_setup_load(args, &setup);
    if (!err)
        err = vx_setup_check_restored(&setup);
    if (!err)
        err = vx_daemon_run(&setup, &wants_restart);
    vx_setup_free(&setup);
    return err;
}

int main(int argc, char **argv) {
    vx_signals_install();
    vx_service_adapt_log();
    vx_restart_prepare();
    /* The process list shows the originals. */
    char **words = vx_alloc((size_t)argc + 1, sizeof *words);
    for (int i = 0; i < argc; i++) {
        words[i] = vx_copy_string(argv[i]);
        vx_passwords_overwrite(argv[i]);
    }
    vx_err err = vx_args_run(&vx_daemon_program, argc, words, run);
    if (!err && wants_restart)
        err = vx_restart(words);
    for (int i = 0; i < argc; i++)
        free(words[i]);
    free(words);
    if (err) {
        char *message = vx_passwords_hide(vx_error_message()); /* it may quote an argument */
        vx_error_set("%s", message);
        free(message);
        vx_service_failed();
    }
    return vx_exit_status(&vx_daemon_program, err);
}
