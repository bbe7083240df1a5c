#include "server/daemon/daemon.h"

#include <malloc.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "core/large_pages.h"
#include "core/log.h"
#include "proto/control.h"
#include "proto/enet_transport.h"
#include "server/admin/query.h"
#include "server/backup/last_backup.h"
#include "server/daemon/console.h"
#include "server/daemon/control.h"
#include "server/daemon/http.h"
#include "server/daemon/service.h"
#include "server/daemon/signals.h"
#include "server/parts.h"
#include "server/server.h"
#include "server/sessions/moderation.h"
#include "server/settings/settings.h"
#include "server/stats/stats.h"
#include "server/transfers/drain.h"
#include "world/level/pacer.h"

enum {
    NS_PER_MS = 1000000,
    GOODBYE_MS = 500, /* how long a stop waits for players to acknowledge it */
    GOODBYE_POLL_MS = 5,
    /* ENet walks all its peers at each read, so datagrams are left to gather for this long. */
    NETWORK_PAUSE_MS = 8,
    /* Waking costs far more than an empty step, so an idle server takes this many at a time. */
    IDLE_BATCH_STEPS = 8,
    DEFAULT_MAX_CORES = 16,
    /* Connections that the sessions end to make room are closed only after the step. */
    CLOSED_PER_STEP = 256,
};

typedef struct host {
    const vx_setup *setup;
    uv_loop_t loop;
    uv_timer_t step_timer, network_pause;
    uv_poll_t network; /* only on one core */
    uv_async_t newcomer, query;
    uv_prepare_t alarm; /* active while the server is idle */

    unsigned cores;
    vx_pool *pool;
    vx_transport *transport;
    vx_server *server;
    vx_control *control;
    vx_http *http; /* NULL while metrics are off */
    vx_query_responder queries;
    vx_service service;
    vx_last_backup_watch last_backup;
    vx_call *signalled_reload;
    vx_call *signalled_drain;
    bool restarting;
} host;

static vx_time now(void) {
    struct timespec date;
    clock_gettime(CLOCK_REALTIME, &date);
    return (vx_time){uv_hrtime(), (int64_t)date.tv_sec * 1000 + date.tv_nsec / NS_PER_MS};
}

static uint64_t now_ms(void) {
    return uv_hrtime() / NS_PER_MS;
}

static void on_network(uv_poll_t *poll, int status, int events);

static void watch_network(uv_timer_t *timer) {
    uv_poll_start(&((host *)timer->data)->network, UV_READABLE, on_network);
}

static void on_network(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events; /* after an error libuv stops the watch, which is renewed here */
    host *self = poll->data;
    vx_server_receive(self->server, now());
    uv_poll_stop(poll);
    uv_timer_start(&self->network_pause, watch_network, NETWORK_PAUSE_MS, 0);
}

static void follow_sighup(host *self) {
    if (!self->signalled_reload && vx_signals_take_reload()) {
        self->signalled_reload = vx_call_create(self->server->commands, (char *[]){"reload"}, 1);
        vx_call_name_operator(self->signalled_reload, "SIGHUP");
    }
    if (self->signalled_reload && vx_call_advance(self->signalled_reload)) {
        vx_call_destroy(self->signalled_reload);
        self->signalled_reload = NULL;
    }
}

/* On SIGTERM, a member that has somewhere to send its players does that first. */
static bool is_draining_first(host *self) {
    vx_cluster *cluster = self->server->cluster;
    if (!cluster || strcmp(vx_signals_stop_cause(), "SIGTERM") != 0)
        return false;
    if (!self->signalled_drain && cluster->self.draining)
        return true; /* by a command, which soon stops the server or gives up */
    const char *to = vx_drain_default_target(cluster);
    if (!self->signalled_drain && (!*to || !cluster->common->avatars.present))
        return false;
    if (!self->signalled_drain) { /* as a command, so that a recording has it */
        self->signalled_drain =
            vx_call_create(self->server->commands, (char *[]){"cluster", "drain"}, 2);
        vx_call_name_operator(self->signalled_drain, "SIGTERM");
    }
    if (!vx_call_advance(self->signalled_drain))
        return true;
    const vx_call_result *result = vx_call_result_of(self->signalled_drain);
    if (result->err)
        vx_log_warning("cannot drain: %.*s", (int)result->text.size,
                       (const char *)result->text.data);
    return false;
}

static bool may_doze(const host *self) {
    const uint64_t feeding_ms = self->service.watchdog_every_ms;
    return vx_server_is_idle(self->server) && vx_control_is_idle(self->control) &&
           !self->signalled_reload && (!feeding_ms || feeding_ms > IDLE_BATCH_STEPS * VX_STEP_MS);
}

static void on_step(uv_timer_t *timer);

static void wake_if_needed(uv_prepare_t *alarm) {
    host *self = alarm->data;
    if (may_doze(self))
        return;
    uv_prepare_stop(alarm);
    uv_timer_start(&self->step_timer, on_step, 0, 0);
}

static void on_step(uv_timer_t *timer) {
    host *self = timer->data;
    const vx_time woken = now();
    const bool dozed = uv_is_active((uv_handle_t *)&self->alarm);
    uv_prepare_stop(&self->alarm);
    uint64_t due_ns = vx_server_advance(self->server, woken);
    while (dozed && due_ns <= woken.ns)
        due_ns = vx_server_advance(self->server, woken);
    vx_use_large_pages();
    vx_control_step(self->control);
    follow_sighup(self);
    vx_last_backup_watch_step(&self->last_backup, woken.ns);
    vx_http_step(self->http, self->server);
    vx_service_step(&self->service, self->server);
    if (vx_control_stop_requested(self->control) ||
        vx_countdown_outcome(vx_sessions_countdown(self->server->sessions)) ||
        (vx_signals_stop_cause() && !is_draining_first(self))) {
        uv_stop(&self->loop);
        return;
    }
    if (self->cores == 1 && !uv_is_active((uv_handle_t *)&self->network_pause))
        watch_network(&self->network_pause);

    if (may_doze(self)) {
        due_ns += (IDLE_BATCH_STEPS - 1) * VX_STEP_NS;
        uv_prepare_start(&self->alarm, wake_if_needed);
    }
    /* Timers count whole milliseconds from the loop's cached time. One that is due at once would
     * run again before any input. */
    uv_update_time(&self->loop);
    int64_t wait_ms =
        (int64_t)((due_ns + NS_PER_MS - 1) / NS_PER_MS) - (int64_t)uv_now(&self->loop);
    uv_timer_start(timer, on_step, (uint64_t)VX_MAX(wait_ms, 1), 0);
}

static uint32_t setting(const vx_config *config, const char *key) {
    return (uint32_t)*vx_config_int(config, key);
}

static vx_enet_limits limits_of(const vx_config *config) {
    return (vx_enet_limits){.max_peers = vx_server_max_connections(config) + CLOSED_PER_STEP,
                            .max_peers_per_address =
                                setting(config, "network.connections_per_address"),
                            .connects_per_second = setting(config, "network.connects_per_second")};
}

static bool take_query(void *user, vx_address from, vx_bytes datagram) {
    host *self = user;
    return vx_query_take(&self->queries, self->server->worlds->main, self->server->sessions, from,
                         datagram);
}

static void on_query(uv_async_t *signal) {
    host *self = signal->data;
    vx_server_receive(self->server, now()); /* an idle server's time is out of date */
    vx_enet_take_foreign(self->transport, take_query, self);
}

static void on_newcomer(uv_async_t *signal) {
    vx_server_receive(((host *)signal->data)->server, now());
}

/* These two run on a network thread. */
static void note_query(void *user) {
    uv_async_send(&((host *)user)->query);
}

static void note_newcomer(void *user) {
    uv_async_send(&((host *)user)->newcomer);
}

static vx_err open_port(host *self) {
    const vx_config *config = self->setup->config;
    vx_enet_server_def def = vx_enet_server_def_default();
    def.limits = limits_of(config);
    def.shares = vx_server_shares(self->cores);
    def.is_foreign = vx_query_is_request;
    def.note_foreign = note_query;
    def.user = self;
    const char *bind = vx_config_string(config, "server.bind");
    /* What reads the default's address may know only IPv4. */
    def.known_by_ipv4 = strcmp(bind, VX_EVERY_ADDRESS) == 0;
    VX_TRY(vx_address_parse_bind(bind, (uint16_t)setting(config, "server.port"), &def.address));
    VX_TRY(vx_service_passed_socket(&def.socket));
    VX_TRY(vx_enet_server_create(&def, &self->transport));
    vx_query_responder_init(&self->queries, vx_enet_send_foreign);
    return VX_OK;
}

static vx_err open_metrics(host *self, const vx_config *config) {
    if (!*vx_config_bool(config, "metrics.enabled"))
        return VX_OK;
    vx_address address;
    char text[VX_ADDRESS_TEXT_SIZE];
    VX_TRY(vx_address_parse_bind(vx_config_string(config, "metrics.bind"),
                                 (uint16_t)setting(config, "metrics.port"), &address));
    VX_TRY(vx_http_create(address, &self->http));
    vx_log_info("metrics at http://%s/metrics", vx_address_text(vx_http_address(self->http), text));
    return VX_OK;
}

/* The old port is closed first, since the new one may be the same. */
static vx_err move_metrics(host *self, const vx_config *wanted) {
    const vx_address before = self->http ? vx_http_address(self->http) : (vx_address){0};
    vx_http_destroy(self->http);
    self->http = NULL;
    vx_err err = open_metrics(self, wanted);
    if (err && before.port && vx_http_create(before, &self->http))
        vx_log_error("metrics are off: %s", vx_error_message());
    return err;
}

static vx_err adopt_settings(void *user, const vx_config *wanted) {
    host *self = user;
    const vx_config *config = self->setup->config;
    if (*vx_config_bool(wanted, "metrics.enabled") != (self->http != NULL) ||
        !vx_config_agree(config, wanted, "metrics.bind") ||
        !vx_config_agree(config, wanted, "metrics.port"))
        VX_TRY(move_metrics(self, wanted));
    VX_ASSERT(vx_enet_set_limits(self->transport, limits_of(wanted)) == VX_OK);
    vx_log_set_level((vx_log_level)*vx_config_choice(wanted, "server.log_level"));
    return VX_OK;
}

static void note_reloading(void *user, bool under_way) {
    (void)user;
    vx_service_note_reloading(under_way);
}

static unsigned cores_of(const vx_config *config) {
    const unsigned wanted = setting(config, "server.cores");
    return wanted ? wanted : VX_MIN(uv_available_parallelism(), (unsigned)DEFAULT_MAX_CORES);
}

static vx_err create_server(host *self) {
    vx_server_def def = {
        .config = self->setup->config,
        .source = {.path = self->setup->config_path,
                   .overrides = self->setup->overrides,
                   .host = self,
                   .note_reloading = note_reloading,
                   .adopt = adopt_settings},
        .dirs = &self->setup->dirs,
        .vfs = self->setup->vfs,
        .pool = self->pool,
        .transport = self->transport,
        .cores = self->cores,
        .wake = note_newcomer,
        .unix_ms = now().unix_ms,
        .record_path = self->setup->record_path,
    };
    vx_err err = vx_server_create(&def, &self->server);
    /* Failures that the machine or the saved world did not cause are errors in the settings or a
     * mod. */
    bool misconfigured = err == VX_ERR_INVALID || err == VX_ERR_NOT_FOUND || err == VX_ERR_EXISTS ||
                         err == VX_ERR_LIMIT || err == VX_ERR_REFUSED;
    return misconfigured ? VX_ERR_USAGE : err;
}

/* The world's lock is what keeps two daemons apart. This check only gives a clearer error than the
 * busy port would. */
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
    self->cores = cores_of(self->setup->config);
    VX_TRY(vx_pool_create(setting(self->setup->config, "server.threads"), &self->pool));
    VX_TRY(open_port(self));
    VX_TRY(open_metrics(self, self->setup->config));
    VX_TRY(create_server(self));
    vx_setup_note_start(self->setup);
    self->last_backup = (vx_last_backup_watch){
        .user_dir = user_dir, .pool = self->pool, .unix_ms = &self->server->stats->backup_unix_ms};
    *self->last_backup.unix_ms = vx_last_backup_read(user_dir);
    return vx_control_create(&self->loop, user_dir, self->server->commands, &self->control);
}

static void announce(const host *self) {
    vx_address address = self->transport->address;
    char text[VX_ADDRESS_TEXT_SIZE], program[4096];
    size_t size = sizeof program;
    const char *slash = uv_exepath(program, &size) ? NULL : strrchr(program, '/');
    int folder = slash ? (int)(slash + 1 - program) : 0;
    vx_log_info("to control it: %.*svoxelctl --user-dir '%s' help", folder, program,
                self->setup->dirs.user);
    const bool ipv4 = vx_address_is_ipv4(address), both = self->transport->both_families;
    vx_address local = address;
    if (vx_address_is_wildcard(address) && (ipv4 || both))
        local = vx_address_ipv4(INADDR_LOOPBACK, address.port);
    else if (vx_address_is_wildcard(address))
        memcpy(local.host, &in6addr_loopback, VX_HOST_SIZE);
    vx_log_info("to join it: %.*svoxel-bot --server %s --name NAME --script -", folder, program,
                vx_address_text(local, text));
    if (ipv4 && both)
        vx_log_info("IPv6 is served too, on [::]:%u", (unsigned)address.port);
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
    uv_timer_init(&self->loop, &self->network_pause);
    self->network_pause.data = self;
    uv_prepare_init(&self->loop, &self->alarm);
    self->network.data = self->step_timer.data = self->alarm.data = self;
    uv_timer_start(&self->step_timer, on_step, 0, 0);
    malloc_trim(0); /* what loading needed */
    announce(self);
    vx_service_ready(&self->service, self->server);
    vx_console_start(self->setup->dirs.user, self->setup->json_console);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    const char *signal_name = vx_signals_stop_cause();
    self->restarting =
        vx_countdown_outcome(vx_sessions_countdown(self->server->sessions)) == VX_ENDING_RESTART &&
        !signal_name && !vx_control_stop_requested(self->control);
    if (self->restarting)
        vx_service_restarting();
    else
        vx_service_stopping();
    vx_log_info("stopping on %s", signal_name ? signal_name : "a command");
    uv_close((uv_handle_t *)&self->step_timer, NULL);
    uv_close((uv_handle_t *)&self->network_pause, NULL);
    uv_close((uv_handle_t *)&self->alarm, NULL);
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
    vx_call_destroy(self->signalled_reload);
    vx_call_destroy(self->signalled_drain);
    vx_http_destroy(self->http);
    if (self->server) {
        char goodbye[VX_COUNTDOWN_TEXT_SIZE];
        vx_err saving = vx_server_stop(
            self->server, vx_countdown_goodbye(vx_sessions_countdown(self->server->sessions),
                                               self->restarting, goodbye));
        self->server = NULL;
        if (saving && !err) {
            err = saving;
            free(message);
            message = vx_format("the last changes are not saved: %s", vx_error_message());
        }
        deliver_goodbyes(self->transport);
    }
    vx_transport_destroy(self->transport);
    uv_close((uv_handle_t *)&self->newcomer, NULL);
    uv_close((uv_handle_t *)&self->query, NULL);
    vx_query_responder_free(&self->queries);
    if (self->pool)
        vx_pool_destroy(self->pool);
    vx_error_set("%s", message);
    free(message);
    vx_control_destroy(self->control, err);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    vx_console_finish();
    return err;
}

vx_err vx_daemon_run(const vx_setup *setup, bool *restart) {
    host self = {.setup = setup};
    self.newcomer.data = self.query.data = &self;
    int failure = uv_loop_init(&self.loop);
    failure = failure ? failure : uv_async_init(&self.loop, &self.newcomer, on_newcomer);
    failure = failure ? failure : uv_async_init(&self.loop, &self.query, on_query);
    if (failure)
        return vx_fail(VX_ERR_IO, "cannot create the event loop: %s", uv_strerror(failure));
    vx_log_info("voxeld " VX_VERSION " starts in %s", setup->dirs.user);
    vx_err err = start(&self);
    if (!err)
        err = serve(&self);
    VX_TRY(shut_down(&self, err));
    vx_log_info("saved and stopped");
    *restart = self.restarting && !vx_signals_stop_cause();
    return VX_OK;
}
