#include "server/daemon/restart.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>
#include <uv.h>

#include "core/log.h"

static char program[PATH_MAX];
static int passed_socket = -1;

void vx_restart_prepare(void) {
    size_t size = sizeof program;
    if (uv_exepath(program, &size))
        program[0] = '\0';
    if (sd_listen_fds(0) == 1)
        passed_socket = fcntl(SD_LISTEN_FDS_START, F_DUPFD_CLOEXEC, SD_LISTEN_FDS_START + 1);
}

vx_err vx_restart(char *const *arguments) {
    vx_log_info("restarting");
    fflush(NULL);
    if (passed_socket < 0 || dup2(passed_socket, SD_LISTEN_FDS_START) >= 0)
        execvp(program[0] ? program : arguments[0], arguments);
    return vx_fail(VX_ERR_IO, "cannot start %s again: %s", program, strerror(errno));
}
