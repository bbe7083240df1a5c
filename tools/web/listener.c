#include "web/listener.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdio.h>
#include <unistd.h>

#include "web/bounds.h"
#include "web/guards.h"
#include "web/route.h"

/* Connections that were closed to make room count in the library until their threads end. */
enum { CLOSING_CONNECTIONS = 128 };

struct vx_web_listener {
    const vx_web_site *site;
    vx_web_connections *connections;
    struct MHD_Daemon *daemon;
};

static enum MHD_Result on_accept(void *user, const struct sockaddr *from, socklen_t size) {
    (void)size;
    const vx_web_listener *listener = user;
    return vx_web_connections_admit(listener->connections, vx_address_from_socket(from)) ? MHD_YES
                                                                                         : MHD_NO;
}

static void on_connection(void *user, struct MHD_Connection *http, void **context,
                          enum MHD_ConnectionNotificationCode code) {
    const vx_web_listener *listener = user;
    if (code != MHD_CONNECTION_NOTIFY_STARTED) {
        vx_web_connection_close(*context);
        return;
    }
    const int fd = MHD_get_connection_info(http, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const struct sockaddr *from =
        MHD_get_connection_info(http, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    *context = vx_web_connection_open(listener->connections, fd, vx_address_from_socket(from));
}

static enum MHD_Result send_reply(vx_web_request *request) {
    vx_web_add_common_headers(request);
    vx_web_connection_set_turn(request->connection, VX_WEB_CLIENT_READS);
    return MHD_queue_response(request->http, request->status, request->response);
}

/* Called when the headers are in, for each piece of the body, and at its end. */
static enum MHD_Result on_request(void *user, struct MHD_Connection *http, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state) {
    (void)version;
    const vx_web_listener *listener = user;
    vx_web_request *request = *state;
    if (!request) {
        request = *state = VX_NEW(vx_web_request);
        *request = (vx_web_request){
            .site = listener->site,
            .connection =
                MHD_get_connection_info(http, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
            .http = http,
            .method = method,
            .path = path};
        vx_web_admit(request);
        /* An early reply closes the connection, and the client may lose it while it still sends.
         * So the body is read first, unless the client waits to be asked for it. */
        return request->response && vx_web_header(request, "Expect") ? send_reply(request)
                                                                     : MHD_YES;
    }
    if (*upload_size) {
        if (!request->response && request->body.size + *upload_size > VX_WEB_MAX_BODY_BYTES)
            vx_web_refuse_large_body(request);
        if (!request->response)
            vx_write_raw(&request->body, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    vx_web_connection_set_turn(request->connection, VX_WEB_WORKING);
    if (!request->response)
        request->route->handle(request);
    return send_reply(request);
}

static void on_done(void *user, struct MHD_Connection *http, void **state,
                    enum MHD_RequestTerminationCode why) {
    (void)user, (void)http, (void)why;
    vx_web_request *request = *state;
    if (!request)
        return;
    vx_web_connection_set_turn(request->connection, VX_WEB_CLIENT_SENDS);
    if (request->response)
        MHD_destroy_response(request->response);
    vx_writer_free(&request->body);
    free(request);
    *state = NULL;
}

/* libmicrohttpd could do this, but would not say why it failed. */
static vx_err open_socket(vx_web_site *site, int *fd) {
    char text[VX_ADDRESS_TEXT_SIZE];
    *fd = vx_socket_open_bound(SOCK_STREAM, &site->address);
    if (*fd < 0 || listen(*fd, SOMAXCONN) != 0) {
        const int cause = errno;
        if (*fd >= 0)
            close(*fd);
        return vx_fail(VX_ERR_IO, "cannot listen on %s: %s; choose another with --bind or --port",
                       vx_address_text(site->address, text), strerror(cause));
    }
    if (!*site->url)
        snprintf(site->url, sizeof site->url, "http://%s", vx_address_text(site->address, text));
    return VX_OK;
}

static vx_err start(vx_web_listener *listener, int fd) {
    const vx_web_site *site = listener->site;
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)site->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)site->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    /* clang-format off */
    listener->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC |
            (site->certificate ? MHD_USE_TLS : 0),
        0, on_accept, listener, on_request, listener,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)(VX_WEB_MAX_HTTP_CONNECTIONS + CLOSING_CONNECTIONS),
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)VX_WEB_MAX_HEADER_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, listener,
        MHD_OPTION_NOTIFY_COMPLETED, on_done, listener,
        MHD_OPTION_ARRAY, site->certificate ? tls : tls + VX_COUNT(tls) - 1,
        MHD_OPTION_END);
    /* clang-format on */
    if (listener->daemon)
        return VX_OK;
    return site->certificate
               ? vx_fail(VX_ERR_USAGE, "--cert and --key are not a certificate and its key in PEM")
               : vx_fail(VX_ERR_IO, "cannot start the thread that serves HTTP");
}

vx_err vx_web_listen(vx_web_site *site, vx_web_listener **created) {
    vx_web_listener *listener = VX_NEW(vx_web_listener);
    listener->site = site;
    int fd;
    vx_err err = vx_web_connections_create(site, &listener->connections);
    if (err || (err = open_socket(site, &fd)) || (err = start(listener, fd))) {
        vx_web_listener_destroy(listener);
        return err;
    }
    *created = listener;
    return VX_OK;
}

void vx_web_listener_destroy(vx_web_listener *listener) {
    vx_web_stop_asking();
    if (listener->daemon)
        MHD_stop_daemon(listener->daemon);
    if (listener->connections)
        vx_web_connections_destroy(listener->connections);
    free(listener);
}
