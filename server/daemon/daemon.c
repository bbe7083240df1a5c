#include "server/daemon/daemon.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "core/log.h"
#include "proto/control.h"
#include "proto/enet_transport.h"
#include "server/daemon/control.h"
#include "server/daemon/signals.h"
#include "server/server.h"

enum {
    NS_PER_MS = 1000000,
    /* For those logging in, and for those who must be told that the server is full. */
    SPARE_CONNECTIONS = 100,
    GOODBYE_MS = 500, /* how long a stop waits for players to acknowledge it */
    GOODBYE_POLL_MS = 5,
};

typedef struct host {
    const vx_setup *setup;
    uv_loop_t loop;
    uv_timer_t step_timer;
    uv_poll_t network;

    vx_pool *pool;
    vx_transport *transport;
    vx_server *server;
    vx_control *control;
} host;

static vx_time now(void) {
    struct timespec date;
    clock_gettime(CLOCK_REALTIME, &date);
    return (vx_time){uv_hrtime(), (int64_t)date.tv_sec * 1000 + date.tv_nsec / NS_PER_MS};
}

static uint64_t now_ms(void) {
    return uv_hrtime() / NS_PER_MS;
}

static void on_network(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events; /* after an error libuv stops the watch, and the step renews it */
    vx_server_receive(((host *)poll->data)->server, now());
}

static void on_step(uv_timer_t *timer) {
    host *self = timer->data;
    uint64_t due_ns = vx_server_advance(self->server, now());
    vx_control_step(self->control);
    if (vx_signals_stop_cause() || vx_control_stop_requested(self->control)) {
        uv_stop(&self->loop);
        return;
    }
    if (!uv_is_active((uv_handle_t *)&self->network))
        uv_poll_start(&self->network, UV_READABLE, on_network);

    /* Timers count whole milliseconds from the loop's cached time. One that is due at once would
     * run again before any input. */
    uv_update_time(&self->loop);
    int64_t wait_ms =
        (int64_t)((due_ns + NS_PER_MS - 1) / NS_PER_MS) - (int64_t)uv_now(&self->loop);
    uv_timer_start(timer, on_step, (uint64_t)VX_MAX(wait_ms, 1), 0);
}

static uint32_t setting(const host *self, const char *key) {
    return (uint32_t)*vx_config_int(self->setup->config, key);
}

static vx_err open_port(host *self) {
    vx_enet_server_def def = vx_enet_server_def_default();
    VX_TRY(vx_address_resolve(vx_config_string(self->setup->config, "server.bind"),
                              (uint16_t)setting(self, "server.port"), &def.address));
    def.max_peers =
        VX_MIN(setting(self, "server.max_players") + SPARE_CONNECTIONS, VX_ENET_MAX_PEERS);
    def.max_peers_per_address = setting(self, "network.connections_per_address");
    def.connects_per_second = setting(self, "network.connects_per_second");
    return vx_enet_server_create(&def, &self->transport);
}

static vx_err create_server(host *self) {
    vx_server_def def = {
        .config = self->setup->config,
        .dirs = &self->setup->dirs,
        .vfs = self->setup->vfs,
        .pool = self->pool,
        .transport = self->transport,
        .unix_ms = now().unix_ms,
    };
    vx_err err = vx_server_create(&def, &self->server);
    /* What is not the fault of the machine or of the saved world is the settings' or a mod's. */
    bool misconfigured = err == VX_ERR_INVALID || err == VX_ERR_NOT_FOUND || err == VX_ERR_EXISTS ||
                         err == VX_ERR_LIMIT || err == VX_ERR_REFUSED;
    return misconfigured ? VX_ERR_USAGE : err;
}

/* The world's lock is what keeps two daemons apart. This only says so before the port does. */
static vx_err check_alone(const char *user_dir) {
    int fd;
    if (vx_control_connect(user_dir, 1, &fd))
        return VX_OK;
    close(fd);
    return vx_fail(VX_ERR_BUSY, "the world in %s is in use by another voxeld", user_dir);
}

static vx_err start(host *self) {
    const char *user_dir = self->setup->dirs.user;
    VX_TRY(check_alone(user_dir));
    VX_TRY(vx_pool_create(setting(self, "server.threads"), &self->pool));
    VX_TRY(open_port(self));
    VX_TRY(create_server(self));
    return vx_control_create(&self->loop, user_dir, self->server, &self->control);
}

static void announce(const host *self) {
    vx_address address = self->transport->address;
    char text[VX_ADDRESS_TEXT_SIZE], program[4096];
    size_t size = sizeof program;
    const char *slash = uv_exepath(program, &size) ? NULL : strrchr(program, '/');
    int folder = slash ? (int)(slash + 1 - program) : 0;
    vx_log_info("to control it: %.*svoxelctl --user-dir '%s' help", folder, program,
                self->setup->dirs.user);
    vx_address local = {address.host ? address.host : INADDR_LOOPBACK, address.port};
    vx_log_info("to join it: %.*svoxel-bot --server %s --name NAME --script -", folder, program,
                vx_address_text(local, text));
    /* Scripts wait for this line, so no setting may hide it. */
    vx_log_set_level(VX_LOG_INFO);
    vx_log_info("listening on %s", vx_address_text(address, text));
    vx_log_set_level((vx_log_level)*vx_config_choice(self->setup->config, "server.log_level"));
}

static vx_err serve(host *self) {
    int failure = uv_poll_init(&self->loop, &self->network, self->transport->fd);
    if (failure)
        return vx_fail(VX_ERR_IO, "cannot watch the port: %s", uv_strerror(failure));
    uv_timer_init(&self->loop, &self->step_timer);
    self->network.data = self->step_timer.data = self;
    uv_timer_start(&self->step_timer, on_step, 0, 0);
    announce(self);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    const char *signal_name = vx_signals_stop_cause();
    vx_log_info("stopping on %s", signal_name ? signal_name : "a command");
    uv_close((uv_handle_t *)&self->step_timer, NULL);
    uv_close((uv_handle_t *)&self->network, NULL);
    return VX_OK;
}

static void deliver_goodbyes(vx_transport *transport) {
    for (uint64_t end_ms = now_ms() + GOODBYE_MS; transport->closing && now_ms() < end_ms;) {
        vx_transport_flush(transport, now_ms());
        poll(&(struct pollfd){.fd = transport->fd, .events = POLLIN}, 1, GOODBYE_POLL_MS);
        vx_transport_event event;
        while (vx_transport_poll(transport, now_ms(), &event))
            if (event.kind == VX_TRANSPORT_CONNECT)
                vx_transport_drop(transport, event.peer, VX_CLOSE_STOPPING);
    }
}

/* Returns the first failure, `err` included, with its own message. */
static vx_err shut_down(host *self, vx_err err) {
    char *message = vx_copy_string(vx_error_message());
    vx_control_close(self->control);
    if (self->server) {
        vx_err saving = vx_server_stop(self->server, "the server is stopping");
        if (saving && !err) {
            err = saving;
            free(message);
            message = vx_format("the last changes are not saved: %s", vx_error_message());
        }
        deliver_goodbyes(self->transport);
    }
    vx_transport_destroy(self->transport);
    if (self->pool)
        vx_pool_destroy(self->pool);
    vx_error_set("%s", message);
    free(message);
    vx_control_destroy(self->control, err);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    return err;
}

vx_err vx_daemon_run(const vx_setup *setup) {
    host self = {.setup = setup};
    int failure = uv_loop_init(&self.loop);
    if (failure)
        return vx_fail(VX_ERR_IO, "cannot create the event loop: %s", uv_strerror(failure));
    vx_log_info("voxeld " VX_VERSION " starts in %s", setup->dirs.user);
    vx_err err = start(&self);
    if (!err)
        err = serve(&self);
    VX_TRY(shut_down(&self, err));
    vx_log_info("saved and stopped");
    return VX_OK;
}
