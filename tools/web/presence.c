#include "web/presence.h"

#include <microhttpd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/log.h"
#include "proto/control.h"
#include "web/ask.h"

enum { ANNOUNCE_EVERY_MS = 5000 };

static struct timespec socket_time(const vx_web_site *site) {
    char *path = vx_format("%s/" VX_CONTROL_SOCKET, site->socket_dir);
    struct stat status;
    const bool found = stat(path, &status) == 0;
    free(path);
    return found ? status.st_mtim : (struct timespec){0};
}

static void log_failure(const vx_web_site *site, const vx_web_answer *answer) {
    int fd;
    if (answer->status != MHD_HTTP_SERVICE_UNAVAILABLE) {
        vx_log_warning("the daemon did not take this address: %s", answer->text);
    } else if (vx_control_connect(site->socket_dir, 1, &fd)) {
        vx_log_warning("the daemon is away: %s", vx_error_message());
    } else {
        vx_log_warning("the daemon is away: it does not answer");
        close(fd);
    }
}

void vx_web_presence_check(vx_web_presence *presence, const vx_web_site *site) {
    const struct timespec made = socket_time(site);
    const bool same =
        made.tv_sec == presence->made.tv_sec && made.tv_nsec == presence->made.tv_nsec;
    if (same && presence->status != MHD_HTTP_SERVICE_UNAVAILABLE && presence->checks_left--)
        return;
    const char *words[] = {"server", "web", "announce", site->url};
    vx_web_answer answer = vx_web_ask(site->socket_dir, NULL, NULL, words, VX_COUNT(words));
    if (answer.status != presence->status && answer.status == MHD_HTTP_OK)
        vx_log_info("the daemon is there; \"voxelctl login\" prints a link to %s", site->url);
    else if (answer.status != presence->status)
        log_failure(site, &answer);
    *presence =
        (vx_web_presence){answer.status, made, ANNOUNCE_EVERY_MS / VX_WEB_PRESENCE_CHECK_MS};
    vx_web_answer_free(&answer);
}
