#include "server/daemon/service.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>
#include <uv.h>

#include "core/log.h"
#include "core/text.h"
#include "server/parts.h"
#include "server/sessions/sessions.h"

enum { STATUS_EVERY_MS = 1000, RESTART_PATIENCE_US = 420000000 };

static void write_to_journal(void *user, vx_log_level level, const char *line) {
    (void)user;
    static const char *const priorities[] = {[VX_LOG_ERROR] = SD_ERR,
                                             [VX_LOG_WARNING] = SD_WARNING,
                                             [VX_LOG_INFO] = SD_INFO,
                                             [VX_LOG_DEBUG] = SD_DEBUG};
    fprintf(stderr, "%s%s\n", priorities[level], line);
}

static bool logs_to_journal(void) {
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat stream;
    if (!journal || fstat(STDERR_FILENO, &stream) != 0)
        return false;
    char own[48];
    snprintf(own, sizeof own, "%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino);
    return strcmp(journal, own) == 0;
}

void vx_service_adapt_log(void) {
    if (logs_to_journal())
        vx_log_set_sink(write_to_journal, NULL);
}

vx_err vx_service_passed_socket(int *fd) {
    int count = sd_listen_fds(0);
    *fd = count == 1 ? SD_LISTEN_FDS_START : -1;
    if (count > 1)
        return vx_fail(VX_ERR_USAGE, "%d sockets were passed in; give one ListenDatagram=", count);
    return VX_OK;
}

/* Returns whether it has changed. */
static bool update_status(vx_service *service, const vx_server *server) {
    const vx_store_status *disk = &server->worlds->main->common->saving.status;
    char status[sizeof service->status], address[VX_ADDRESS_TEXT_SIZE];
    snprintf(status, sizeof status, "%zu of %" PRId64 " players on %s, %s%s",
             server->worlds->main->common->avatars.present,
             *server->worlds->main->settings->max_players,
             vx_address_text(vx_sessions_transport(server->sessions)->address, address),
             vx_game_state_name(server->worlds->main->engine->state),
             disk->failing ? "; CANNOT SAVE"
             : disk->full  ? "; the disk is behind"
                           : "");
    bool changed = strcmp(status, service->status) != 0;
    memcpy(service->status, status, sizeof status);
    return changed;
}

void vx_service_ready(vx_service *service, const vx_server *server) {
    uint64_t watchdog_us;
    if (sd_watchdog_enabled(0, &watchdog_us) > 0) {
        service->watchdog_every_ms = VX_MAX(watchdog_us / 4000, 1);
        sd_notifyf(0, "WATCHDOG_USEC=%" PRIu64, watchdog_us); /* a restart has lengthened it */
    }
    update_status(service, server);
    sd_notifyf(0, "READY=1\nSTATUS=%s", service->status);
}

void vx_service_step(vx_service *service, const vx_server *server) {
    const uint64_t now_ms = vx_game_ms(server->worlds->main);
    if (service->watchdog_every_ms && now_ms >= service->watchdog_due_ms) {
        service->watchdog_due_ms = now_ms + service->watchdog_every_ms;
        sd_notify(0, "WATCHDOG=1");
    }
    if (now_ms >= service->status_due_ms) {
        service->status_due_ms = now_ms + STATUS_EVERY_MS;
        if (update_status(service, server))
            sd_notifyf(0, "STATUS=%s", service->status);
    }
}

void vx_service_note_reloading(bool under_way) {
    if (under_way)
        sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, uv_hrtime() / 1000);
    else
        sd_notify(0, "READY=1");
}

void vx_service_stopping(void) {
    sd_notify(0, "STOPPING=1\nSTATUS=saving the world");
}

void vx_service_restarting(void) {
    if (sd_watchdog_enabled(0, NULL) > 0) /* nothing feeds it while the world is saved and loaded */
        sd_notifyf(0, "WATCHDOG_USEC=%d", RESTART_PATIENCE_US);
    vx_service_note_reloading(true);
    sd_notify(0, "STATUS=restarting");
}

void vx_service_failed(void) {
    char cause[VX_ERROR_MESSAGE_SIZE];
    sd_notifyf(0, "STATUS=%s", vx_text_escape(cause, sizeof cause, vx_error_message()));
    if (logs_to_journal()) /* the last line is printed without the log */
        fputs(SD_ERR, stderr);
}
