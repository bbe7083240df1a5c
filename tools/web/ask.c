#include "web/ask.h"

#include <errno.h>
#include <jansson.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#include "core/text.h"
#include "proto/control.h"
#include "web/bounds.h"

enum { CHECK_EVERY_MS = 250, RECEIVE_SIZE = 64 * 1024, CONNECT_S = 2, UNPROCESSABLE = 422 };

static atomic_bool stopping;

void vx_web_stop_asking(void) {
    stopping = true;
}

bool vx_web_has_closed(int client, int wait_ms) {
    return poll(&(struct pollfd){.fd = client, .events = POLLRDHUP}, 1, wait_ms) > 0;
}

void vx_web_answer_free(vx_web_answer *answer) {
    free(answer->text);
    free(answer->json);
    *answer = (vx_web_answer){0};
}

/* The first row of a name or of a status is the one that is used. */
static const struct {
    const char *name;
    unsigned status;
} failures[] = {
    {"usage", MHD_HTTP_BAD_REQUEST},           {"unauthenticated", MHD_HTTP_UNAUTHORIZED},
    {"refused", MHD_HTTP_FORBIDDEN},           {"no_route", MHD_HTTP_NOT_FOUND},
    {"too_large", MHD_HTTP_CONTENT_TOO_LARGE}, {"rate_limited", MHD_HTTP_TOO_MANY_REQUESTS},
    {"busy", MHD_HTTP_TOO_MANY_REQUESTS},      {"away", MHD_HTTP_SERVICE_UNAVAILABLE},
};

vx_web_answer vx_web_failure(unsigned status, const char *message) {
    const char *name = "usage";
    for (size_t i = VX_COUNT(failures); i--;)
        if (failures[i].status == status)
            name = failures[i].name;
    char text[VX_ERROR_MESSAGE_SIZE];
    vx_text_escape(text, sizeof text, message);
    json_t *json = json_pack("{ss ss}", "error", name, "message", text);
    const vx_web_answer answer = {status, vx_copy_string(text), json_dumps(json, 0)};
    json_decref(json);
    return answer;
}

static unsigned status_of_failure(const char *text) {
    json_t *json = json_loads(text, 0, NULL);
    const char *name = json_string_value(json_object_get(json, "error"));
    unsigned status = UNPROCESSABLE;
    for (size_t i = 0; name && i < VX_COUNT(failures); i++)
        if (strcmp(failures[i].name, name) == 0)
            status = failures[i].status;
    json_decref(json);
    return status;
}

static char *copy_text(vx_bytes bytes, const char *if_empty) {
    return bytes.size ? vx_format("%.*s", (int)bytes.size, (const char *)bytes.data)
                      : vx_copy_string(if_empty);
}

/* Passes over progress reports. The reply points into `in`. */
static vx_err await_reply(int daemon, int client, vx_writer *in, vx_control_answer *reply) {
    for (int silent_ms = 0; !stopping && silent_ms < VX_WEB_DAEMON_SILENCE_S * 1000;) {
        vx_bytes frame;
        size_t used;
        const vx_err err =
            vx_control_next_frame(vx_writer_bytes(in), VX_CONTROL_MAX_REPLY, &frame, &used);
        if (!err) {
            VX_TRY(vx_control_read_answer(frame, reply));
            if (reply->kind == VX_CONTROL_REPLY)
                return VX_OK;
            in->size -= used;
            memmove(in->data, in->data + used, in->size);
            continue;
        }
        if (err != VX_ERR_TRUNCATED)
            return err;
        struct pollfd ends[] = {{daemon, POLLIN, 0}, {client, POLLRDHUP, 0}};
        if (poll(ends, VX_COUNT(ends), CHECK_EVERY_MS) <= 0) {
            silent_ms += CHECK_EVERY_MS;
            continue;
        }
        if (ends[1].revents)
            return VX_ERR_CANCELLED;
        const ssize_t got = recv(daemon, vx_write_space(in, RECEIVE_SIZE), RECEIVE_SIZE, 0);
        if (got <= 0)
            return VX_ERR_IO;
        in->size -= RECEIVE_SIZE - (size_t)got;
        silent_ms = 0;
    }
    return VX_ERR_TIMEOUT;
}

static vx_web_answer exchange(int daemon, int client, vx_bytes request) {
    /* A daemon that refuses the connection says why and closes, so read even if this fails. */
    while (request.size) {
        const ssize_t sent = vx_control_send(daemon, request, -1);
        if (sent <= 0)
            break;
        request = (vx_bytes){request.data + sent, request.size - (size_t)sent};
    }
    vx_writer in = {0};
    vx_control_answer reply;
    vx_web_answer answer;
    if (await_reply(daemon, client, &in, &reply)) {
        answer = vx_web_failure(MHD_HTTP_SERVICE_UNAVAILABLE,
                                "the game server did not answer; the command may have run");
    } else {
        answer =
            (vx_web_answer){MHD_HTTP_OK, copy_text(reply.text, ""), copy_text(reply.json, "{}")};
        if (reply.outcome != VX_CONTROL_DONE)
            answer.status = status_of_failure(answer.json);
    }
    vx_writer_free(&in);
    return answer;
}

static vx_web_answer ask(int client, const char *socket_dir, const char *token, const char *world,
                         const char *const *words, size_t count) {
    const char *all[VX_CONTROL_MAX_WORDS];
    size_t total = 0;
    VX_ASSERT(count <= VX_WEB_MAX_WORDS);
    if (token)
        all[total++] = VX_TOKEN_OPTION, all[total++] = token;
    if (world)
        all[total++] = VX_WORLD_OPTION, all[total++] = world;
    memcpy(all + total, words, count * sizeof *words);
    int daemon;
    /* The cause holds a path, which is not for web callers. */
    if (vx_control_connect(socket_dir, CONNECT_S, &daemon))
        return vx_web_failure(MHD_HTTP_SERVICE_UNAVAILABLE, "the game server is away");
    vx_writer request = {0};
    vx_control_write_request(&request, all, total + count);
    const vx_web_answer answer = exchange(daemon, client, vx_writer_bytes(&request));
    vx_writer_free(&request);
    close(daemon);
    return answer;
}

vx_web_answer vx_web_ask(const char *socket_dir, const char *token, const char *world,
                         const char *const *words, size_t count) {
    return ask(-1, socket_dir, token, world, words, count);
}

vx_web_answer vx_web_ask_while_open(int client, const char *socket_dir, const char *token,
                                    const char *const *words, size_t count) {
    return ask(client, socket_dir, token, NULL, words, count);
}
