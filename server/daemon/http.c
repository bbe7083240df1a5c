#include "server/daemon/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <unistd.h>
#include <uv.h>

#include "server/admin/metrics.h"
#include "server/cluster/accounts/sharing.h"
#include "server/cluster/lifecycle.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/storage/problems.h"

enum {
    MAX_CONNECTIONS = 64,
    MAX_CONNECTIONS_PER_ADDRESS = 16,
    SILENCE_S = 10,
    REQUEST_BYTES = 16 * 1024,
    STUCK_MS = 2000,
};

/* The library brings TLS with it, which would be a quarter of an idle server's memory. So it is
 * loaded only when metrics are on. */
#define LIBRARY "libmicrohttpd.so.12"
/* clang-format off */
#define FUNCTIONS(X) \
    X(start_daemon) X(stop_daemon) X(create_response_from_buffer) X(add_response_header) \
    X(queue_response) X(destroy_response)
/* clang-format on */

#define POINTER(name) __typeof__(MHD_##name) *name;
static struct {
    uv_lib_t library;
    bool loaded;
    FUNCTIONS(POINTER)
} mhd;

static vx_err load_library(void) {
#define LOOK_UP(name) || uv_dlsym(&mhd.library, "MHD_" #name, (void **)&mhd.name)
    if (mhd.loaded || !(uv_dlopen(LIBRARY, &mhd.library) FUNCTIONS(LOOK_UP))) {
        mhd.loaded = true;
        return VX_OK;
    }
    vx_err err = vx_fail(VX_ERR_IO, "metrics.enabled: %s; install libmicrohttpd12",
                         uv_dlerror(&mhd.library));
    uv_dlclose(&mhd.library);
    return err;
}

typedef enum page { PAGE_NONE, PAGE_METRICS, PAGE_HEALTH } page;

typedef struct caller {
    bool connected;
    uint64_t network;
} caller;

struct vx_http {
    struct MHD_Daemon *daemon;
    vx_address address;
    caller callers[MAX_CONNECTIONS]; /* these two are the HTTP thread's */
    caller *accepted;

    uv_mutex_t mutex; /* guards the rest; `wanted` may also be read without it */
    uv_cond_t written;
    _Atomic page wanted;
    bool closing;
    unsigned status;
    vx_writer body;
};

static void write_text(vx_writer *out, const char *text) {
    vx_write_raw(out, text, strlen(text));
}

static unsigned write_health(const vx_server *server, vx_writer *out) {
    const vx_store_status *disk = &server->worlds->main->common->saving.status;
    vx_problems *problems = vx_store_problems(vx_game_store(server->worlds->main));
    const size_t before = out->size;
    if (disk->failing || disk->full)
        write_text(out, disk->failing ? "the world cannot be saved\n"
                                      : "the disk is behind, and edits are refused\n");
    if (vx_problems_summary(problems, VX_PROBLEM_DAMAGE).count)
        write_text(out, "the world is damaged\n");
    if (vx_problems_summary(problems, VX_PROBLEM_GUARD).count)
        write_text(out, "a guard has failed, and what it guards is refused\n");
    if (server->cluster && vx_cluster_check_health(server->cluster)) {
        write_text(out, vx_error_message());
        write_text(out, "\n");
    } else if (server->cluster && !vx_sharing_is_on(server->cluster) &&
               !vx_sharing_is_settling(server->cluster)) {
        write_text(out, "this server's accounts are not shared; see `cluster join`\n");
    }
    if (out->size > before)
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    write_text(out, "ok\n");
    return MHD_HTTP_OK;
}

void vx_http_step(vx_http *http, const vx_server *server) {
    if (!http || http->wanted == PAGE_NONE)
        return;
    uv_mutex_lock(&http->mutex);
    if (http->wanted == PAGE_METRICS) {
        http->status = MHD_HTTP_OK;
        vx_metrics_write(server->worlds, server->sessions, server->scripts, &http->body);
    } else if (http->wanted == PAGE_HEALTH) {
        http->status = write_health(server, &http->body);
    }
    http->wanted = PAGE_NONE;
    uv_cond_signal(&http->written);
    uv_mutex_unlock(&http->mutex);
}

/* Only the one HTTP thread asks, so the body is its own once the loop has written it. */
static unsigned fetch(vx_http *http, page wanted) {
    uv_mutex_lock(&http->mutex);
    http->wanted = wanted;
    while (http->wanted != PAGE_NONE && !http->closing &&
           uv_cond_timedwait(&http->written, &http->mutex, STUCK_MS * UINT64_C(1000000)) == 0)
        continue;
    if (http->wanted != PAGE_NONE) {
        http->wanted = PAGE_NONE;
        http->status = MHD_HTTP_SERVICE_UNAVAILABLE;
        write_text(&http->body, "the server is not stepping\n");
    }
    uv_mutex_unlock(&http->mutex);
    return http->status;
}

static enum MHD_Result answer(void *user, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    vx_http *http = user;
    const page wanted = strcmp(path, "/metrics") == 0   ? PAGE_METRICS
                        : strcmp(path, "/healthz") == 0 ? PAGE_HEALTH
                                                        : PAGE_NONE;
    const bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    unsigned status = reads ? MHD_HTTP_NOT_FOUND : MHD_HTTP_METHOD_NOT_ALLOWED;
    http->body.size = 0;
    if (reads && wanted != PAGE_NONE)
        status = fetch(http, wanted);
    else
        write_text(&http->body, "GET /metrics or /healthz\n");
    struct MHD_Response *response =
        mhd.create_response_from_buffer(http->body.size, http->body.data, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    mhd.add_response_header(response, "Content-Type",
                            wanted == PAGE_METRICS ? "text/plain; version=0.0.4; charset=utf-8"
                                                   : "text/plain; charset=utf-8");
    mhd.add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result queued = mhd.queue_response(connection, status, response);
    mhd.destroy_response(response);
    return queued;
}

/* The library's own limit would count each address of a /64 apart. */
static enum MHD_Result accept_caller(void *user, const struct sockaddr *from, socklen_t size) {
    (void)size;
    vx_http *http = user;
    const uint64_t network = vx_address_network(vx_address_from_socket(from));
    size_t neighbours = 0;
    http->accepted = NULL;
    for (caller *other = http->callers; other < http->callers + MAX_CONNECTIONS; other++) {
        neighbours += other->connected && other->network == network;
        if (!other->connected)
            http->accepted = other;
    }
    if (!http->accepted || neighbours >= MAX_CONNECTIONS_PER_ADDRESS)
        return MHD_NO;
    http->accepted->network = network;
    return MHD_YES;
}

/* A connection starts straight after it is accepted. */
static void track_caller(void *user, struct MHD_Connection *connection, void **context,
                         enum MHD_ConnectionNotificationCode code) {
    (void)connection;
    const vx_http *http = user;
    const bool started = code == MHD_CONNECTION_NOTIFY_STARTED;
    if (started)
        *context = http->accepted;
    caller *own = *context;
    own->connected = started;
}

/* libmicrohttpd could do this, but would not say why it failed. */
static vx_err listen_on(vx_address *address, int *fd) {
    *fd = vx_socket_open_bound(SOCK_STREAM, address);
    if (*fd >= 0 && listen(*fd, MAX_CONNECTIONS) == 0)
        return VX_OK;
    const int cause = errno;
    if (*fd >= 0)
        close(*fd);
    char text[VX_ADDRESS_TEXT_SIZE];
    return vx_fail(VX_ERR_IO, "metrics.port: cannot listen on %s: %s",
                   vx_address_text(*address, text), strerror(cause));
}

vx_err vx_http_create(vx_address address, vx_http **created) {
    int fd;
    VX_TRY(load_library());
    VX_TRY(listen_on(&address, &fd));
    vx_http *http = VX_NEW(vx_http);
    http->address = address;
    VX_ASSERT(uv_mutex_init(&http->mutex) == 0 && uv_cond_init(&http->written) == 0);
    /* clang-format off */
    http->daemon = mhd.start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, accept_caller, http, answer, http,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_NOTIFY_CONNECTION, track_caller, http,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENCE_S,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
        MHD_OPTION_END);
    /* clang-format on */
    if (!http->daemon) {
        vx_http_destroy(http);
        return vx_fail(VX_ERR_IO, "cannot start the thread that serves metrics");
    }
    *created = http;
    return VX_OK;
}

vx_address vx_http_address(const vx_http *http) {
    return http->address;
}

void vx_http_destroy(vx_http *http) {
    if (!http)
        return;
    uv_mutex_lock(&http->mutex);
    http->closing = true;
    uv_cond_signal(&http->written);
    uv_mutex_unlock(&http->mutex);
    if (http->daemon)
        mhd.stop_daemon(http->daemon);
    uv_cond_destroy(&http->written);
    uv_mutex_destroy(&http->mutex);
    vx_writer_free(&http->body);
    free(http);
}
