#include "server/daemon/control.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/array.h"
#include "core/file.h"
#include "core/log.h"
#include "proto/control.h"
#include "server/command/registry.h"

enum { PROGRESS_EVERY_MS = 250, RECEIVE_SIZE = 4096 };

typedef enum stage { RECEIVING, RUNNING, REPLYING, AWAITING_EXIT, CLOSED } stage;

/* What is to be sent, in order. Only a reply has more than the first. */
enum { HEAD, TEXT, MIDDLE, JSON, PIECES };

typedef struct connection {
    uv_poll_t poll;
    vx_control *control;
    int fd;
    int file; /* that came with the request, until the call has it; or -1 */
    stage stage;
    uint64_t due_ms; /* while RUNNING, of the next progress report; otherwise the deadline */
    vx_writer in, out[PIECES];
    size_t sent; /* of all pieces */
    vx_call *call;
    bool has_token;
    vx_token_hash token;
} connection;

struct vx_control {
    uv_poll_t poll;
    int fd;
    char *path;
    struct vx_commands *commands;
    VX_ARRAY(connection *) connections;
    bool stop_requested;
    bool for_web; /* nobody on it is the operator */
    vx_allowance anonymous_requests;
    vx_control *web; /* the other socket, of the operator's */
};

static void on_connection_ready(uv_poll_t *poll, int status, int events);

static void enter(connection *peer, stage next, unsigned due_in_ms) {
    peer->stage = next;
    peer->due_ms = uv_now(peer->poll.loop) + due_in_ms;
}

static void drop_call(connection *peer) {
    vx_call_destroy(peer->call);
    peer->call = NULL;
}

static void free_connection(uv_handle_t *handle) {
    connection *peer = handle->data;
    close(peer->fd);
    if (peer->file >= 0)
        close(peer->file);
    vx_writer_free(&peer->in);
    for (int piece = 0; piece < PIECES; piece++)
        vx_writer_free(&peer->out[piece]);
    free(peer);
}

/* Removes the connection from the list, so loops over the list run backwards. */
static void hang_up(connection *peer) {
    if (peer->stage == CLOSED)
        return;
    peer->stage = CLOSED;
    drop_call(peer);
    vx_array_remove_value(&peer->control->connections, peer);
    uv_close((uv_handle_t *)&peer->poll, free_connection);
}

static void send_queued(connection *peer) {
    struct iovec pieces[PIECES];
    struct msghdr message = {.msg_iov = pieces};
    size_t total = 0;
    for (const vx_writer *piece = peer->out; piece < peer->out + PIECES; piece++) {
        const size_t skipped = peer->sent - VX_MIN(peer->sent, total);
        if (skipped < piece->size)
            pieces[message.msg_iovlen++] =
                (struct iovec){piece->data + skipped, piece->size - skipped};
        total += piece->size;
    }
    ssize_t sent = sendmsg(peer->fd, &message, MSG_NOSIGNAL);
    bool gone = sent < 0 && errno != EAGAIN && errno != EINTR;
    peer->sent += (size_t)VX_MAX(sent, 0);
    const bool drained = peer->sent == total;
    if (drained)
        peer->sent = peer->out[HEAD].size = 0;
    if (gone || (peer->stage == REPLYING && drained))
        hang_up(peer);
    else
        uv_poll_start(&peer->poll, drained ? 0 : UV_WRITABLE, on_connection_ready);
}

/* Takes over the result. */
static void reply(connection *peer, vx_call_result result) {
    if (result.json)
        vx_reply_write_json(&result.json_text, result.json, false);
    json_decref(result.json);
    const vx_control_answer answer = {
        .kind = VX_CONTROL_REPLY,
        .outcome = !result.err                  ? VX_CONTROL_DONE
                   : result.err == VX_ERR_USAGE ? VX_CONTROL_MISUSED
                                                : VX_CONTROL_FAILED,
        .text = vx_writer_bytes(&result.text),
        .json = vx_writer_bytes(&result.json_text),
    };
    vx_control_frame_reply(&peer->out[HEAD], &peer->out[MIDDLE], &answer);
    peer->out[TEXT] = result.text;
    peer->out[JSON] = result.json_text;
    drop_call(peer);
    enter(peer, REPLYING, VX_CONTROL_DEADLINE_MS);
    send_queued(peer);
}

static void reply_error(connection *peer, vx_err err) {
    vx_call_result result = {0};
    vx_call_result_fail(&result, err);
    reply(peer, result);
}

static void report_progress(connection *peer, const vx_call_result *result) {
    enter(peer, RUNNING, PROGRESS_EVERY_MS);
    if (peer->out[HEAD].size)
        return; /* it is not reading, so reports would only pile up */
    vx_control_answer report = {
        .kind = VX_CONTROL_PROGRESS, .done = result->done, .total = result->total};
    vx_control_write_answer(&peer->out[HEAD], &report);
    send_queued(peer);
}

static void advance(connection *peer) {
    const vx_call_result *result = vx_call_result_of(peer->call);
    if (!vx_call_advance(peer->call)) {
        if (uv_now(peer->poll.loop) >= peer->due_ms)
            report_progress(peer, result);
    } else if (result->stops_server) {
        peer->control->stop_requested = true;
        peer->stage = AWAITING_EXIT;
        drop_call(peer);
    } else {
        reply(peer, vx_call_take_result(peer->call));
    }
}

/* By number, since looking up a user's name may wait for the disk or the network. */
static void name_caller(const connection *peer) {
    struct ucred caller;
    socklen_t size = sizeof caller;
    char name[32];
    if (getsockopt(peer->fd, SOL_SOCKET, SO_PEERCRED, &caller, &size) != 0)
        return;
    snprintf(name, sizeof name, "uid %u", (unsigned)caller.uid);
    vx_call_name_operator(peer->call, caller.pid == getpid() ? "console" : name);
}

static size_t count_calls_like(const connection *peer) {
    size_t count = 0;
    VX_EACH (other, &peer->control->connections)
        count += (*other)->call && (*other)->has_token == peer->has_token &&
                 memcmp(&(*other)->token, &peer->token, sizeof peer->token) == 0;
    return count;
}

/* Before there is a call, so that what is refused here leaves no trace in a recording. `*error`
 * gets the name of a failure. */
static vx_err admit_web_caller(connection *peer, const char **error) {
    vx_control *control = peer->control;
    vx_allowance *requests = &control->anonymous_requests;
    if (peer->has_token) {
        vx_token *token = vx_token_find(control->commands->worlds->common.accounts, &peer->token);
        *error = VX_UNAUTHENTICATED;
        if (!token)
            return vx_fail(VX_ERR_REFUSED, VX_BAD_TOKEN);
        requests = &token->requests;
    }
    *error = "rate_limited";
    if (count_calls_like(peer) >= VX_TOKEN_MAX_CALLS)
        return vx_fail(VX_ERR_BUSY, "%d of your commands are running already", VX_TOKEN_MAX_CALLS);
    if (!vx_allowance_take(requests, uv_now(peer->poll.loop), 1000000 / VX_TOKEN_REQUESTS_PER_S,
                           VX_TOKEN_BURST))
        return vx_fail(VX_ERR_BUSY, "that is more than %d requests a second",
                       VX_TOKEN_REQUESTS_PER_S);
    return VX_OK;
}

static vx_err create_call(connection *peer, const vx_control_request *request, const char **error) {
    peer->has_token = request->count && strcmp(request->words[0], VX_TOKEN_OPTION) == 0;
    const size_t skipped = peer->has_token ? 2 : 0;
    if (request->count < skipped)
        return vx_fail(VX_ERR_USAGE, "usage: " VX_TOKEN_OPTION " SECRET COMMAND");
    if (peer->has_token)
        peer->token = vx_token_hash_of(request->words[1]);
    const bool by_web = peer->has_token || peer->control->for_web;
    if (by_web)
        VX_TRY(admit_web_caller(peer, error));
    peer->call =
        vx_call_create(peer->control->commands, request->words + skipped, request->count - skipped);
    if (by_web) {
        vx_call_set_token(peer->call, peer->has_token ? &peer->token : NULL);
    } else {
        name_caller(peer);
        vx_call_attach_file(peer->call, peer->file);
        peer->file = -1;
    }
    return VX_OK;
}

static vx_err start_call(connection *peer, vx_bytes frame, const char **error) {
    vx_control_request request;
    vx_err err = vx_control_read_request(frame, &request);
    if (!err)
        err = create_call(peer, &request, error);
    vx_control_request_free(&request);
    return err;
}

static void receive(connection *peer) {
    uint8_t bytes[RECEIVE_SIZE];
    ssize_t got = vx_control_receive(peer->fd, bytes, sizeof bytes, &peer->file);
    if (got <= 0) {
        if (got == 0 || (errno != EAGAIN && errno != EINTR))
            hang_up(peer);
        return;
    }
    vx_write_raw(&peer->in, bytes, (size_t)got);
    vx_bytes frame;
    size_t used;
    vx_err err =
        vx_control_next_frame(vx_writer_bytes(&peer->in), VX_CONTROL_MAX_REQUEST, &frame, &used);
    if (err == VX_ERR_TRUNCATED)
        return;
    const char *error = NULL;
    if (err || (err = start_call(peer, frame, &error))) {
        vx_call_result result = {0};
        vx_call_result_fail(&result, err);
        if (error)
            json_object_set_new(result.json, "error", json_string(error));
        reply(peer, result);
        return;
    }
    uv_poll_stop(&peer->poll);
    enter(peer, RUNNING, PROGRESS_EVERY_MS);
    advance(peer);
}

static void on_connection_ready(uv_poll_t *poll, int status, int events) {
    connection *peer = poll->data;
    if (status < 0)
        hang_up(peer);
    else if (events & UV_WRITABLE)
        send_queued(peer);
    else if (peer->stage == RECEIVING)
        receive(peer);
}

static void on_caller(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    vx_control *control = poll->data;
    int fd = accept4(control->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        /* Out of descriptors, most likely. Try again after the next step instead of spinning. */
        uv_poll_stop(poll);
        return;
    }
    connection *peer = VX_NEW(connection);
    *peer = (connection){.control = control, .fd = fd, .file = -1, .poll.data = peer};
    if (uv_poll_init(poll->loop, &peer->poll, fd)) {
        free_connection((uv_handle_t *)&peer->poll);
        return;
    }
    vx_array_push(&control->connections, peer);
    enter(peer, RECEIVING, VX_CONTROL_DEADLINE_MS);
    uv_poll_start(&peer->poll, UV_READABLE, on_connection_ready);
    const int most = control->for_web ? VX_WEB_MAX_CONNECTIONS : VX_CONTROL_MAX_CONNECTIONS;
    if (control->connections.count > (size_t)most) {
        reply_error(peer, vx_fail(VX_ERR_BUSY, "the daemon is busy with %d other commands", most));
        hang_up(peer);
    }
}

static vx_err listen_in(uv_loop_t *loop, const char *user_dir, struct vx_commands *commands,
                        vx_control **control) {
    int fd;
    VX_TRY(vx_control_listen(user_dir, &fd));
    vx_control *made = VX_NEW(vx_control);
    int failure = uv_poll_init(loop, &made->poll, fd);
    if (failure) {
        close(fd);
        free(made);
        return vx_fail(VX_ERR_IO, "cannot watch the control socket: %s", uv_strerror(failure));
    }
    made->poll.data = made;
    made->fd = fd;
    made->commands = commands;
    made->path = vx_format("%s/" VX_CONTROL_SOCKET, user_dir);
    uv_poll_start(&made->poll, UV_READABLE, on_caller);
    *control = made;
    return VX_OK;
}

static vx_err listen_for_web(uv_loop_t *loop, const char *user_dir, struct vx_commands *commands,
                             vx_control **control) {
    char *folder = vx_format("%s/" VX_WEB_FOLDER, user_dir);
    /* One that exists keeps its owner and mode. A new one's mode is set whatever the umask. */
    const bool exists = mkdir(folder, 0750) == 0 ? chmod(folder, 0750) == 0 : errno == EEXIST;
    const vx_err err =
        exists ? listen_in(loop, folder, commands, control) : vx_file_fail("create", folder);
    if (!err)
        (*control)->for_web = true;
    free(folder);
    return err;
}

vx_err vx_control_create(uv_loop_t *loop, const char *user_dir, struct vx_commands *commands,
                         vx_control **control) {
    VX_TRY(listen_in(loop, user_dir, commands, control));
    if (listen_for_web(loop, user_dir, commands, &(*control)->web))
        vx_log_warning("voxel-web cannot reach this server: %s", vx_error_message());
    return VX_OK;
}

void vx_control_step(vx_control *control) {
    if (control->web)
        vx_control_step(control->web);
    if (!uv_is_active((uv_handle_t *)&control->poll))
        uv_poll_start(&control->poll, UV_READABLE, on_caller);
    for (size_t i = control->connections.count; i--;) {
        connection *peer = control->connections.items[i];
        bool overdue = uv_now(peer->poll.loop) >= peer->due_ms;
        if (peer->stage == RUNNING)
            advance(peer);
        else if (overdue && peer->stage == RECEIVING)
            reply_error(peer, vx_fail(VX_ERR_TIMEOUT, "no whole request came within %d s",
                                      VX_CONTROL_DEADLINE_MS / 1000));
        else if (overdue && peer->stage == REPLYING)
            hang_up(peer);
    }
}

bool vx_control_stop_requested(const vx_control *control) {
    return control->stop_requested;
}

bool vx_control_is_idle(const vx_control *control) {
    VX_EACH (peer, &control->connections)
        if (!(*peer)->call || !vx_call_only_listens((*peer)->call))
            return false;
    return !control->web || vx_control_is_idle(control->web);
}

void vx_control_close(vx_control *control) {
    if (!control)
        return;
    vx_control_close(control->web);
    uv_poll_stop(&control->poll);
    unlink(control->path);
    for (size_t i = control->connections.count; i--;) {
        connection *peer = control->connections.items[i];
        if (peer->stage == RECEIVING || peer->stage == RUNNING)
            reply_error(peer, vx_fail(VX_ERR_CANCELLED,
                                      "the server stopped before the command had finished"));
    }
}

static void free_control(uv_handle_t *handle) {
    vx_control *control = handle->data;
    close(control->fd);
    free(control->path);
    vx_array_free(&control->connections);
    free(control);
}

static void reply_stopped(connection *peer) {
    vx_call_result result = {.json = json_pack("{sb}", "stopped", true)};
    vx_write_raw(&result.text, "stopped\n", strlen("stopped\n"));
    reply(peer, result);
}

void vx_control_destroy(vx_control *control, vx_err shutdown) {
    if (!control)
        return;
    for (size_t i = control->connections.count; i--;) {
        connection *peer = control->connections.items[i];
        if (peer->stage == AWAITING_EXIT && shutdown)
            reply_error(peer, shutdown);
        else if (peer->stage == AWAITING_EXIT)
            reply_stopped(peer);
        hang_up(peer);
    }
    vx_control_destroy(control->web, shutdown);
    uv_close((uv_handle_t *)&control->poll, free_control);
}
