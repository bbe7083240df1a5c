#include "web/stream.h"

#include <microhttpd.h>
#include <pthread.h>

#include "core/array.h"
#include "core/number.h"
#include "core/text.h"
#include "web/parse.h"

enum { MAX_KINDS = 16, FIRST_KIND = 3, RETRY_MS = 500, BLOCK_SIZE = 16 * 1024, NAME_SIZE = 96 };

typedef struct stream {
    const char *socket_dir;
    vx_web_connection *connection;
    char token[VX_WEB_SECRET_SIZE], caller[NAME_SIZE], cursor[VX_WEB_CURSOR_SIZE], kinds[256];
    const char *words[FIRST_KIND + MAX_KINDS];
    size_t word_count;
    bool away, ended;
    vx_writer out;
    size_t sent;
} stream;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static VX_ARRAY(stream *) streams;

static bool take_place(stream *self) {
    size_t own = 0;
    pthread_mutex_lock(&mutex);
    VX_EACH (other, &streams)
        own += strcmp((*other)->caller, self->caller) == 0;
    const bool fits = streams.count < VX_WEB_MAX_STREAMS && own < VX_WEB_MAX_STREAMS_PER_CALLER;
    if (fits)
        vx_array_push(&streams, self);
    pthread_mutex_unlock(&mutex);
    return fits;
}

static void free_stream(void *argument) {
    stream *self = argument;
    pthread_mutex_lock(&mutex);
    vx_array_remove_value(&streams, self);
    pthread_mutex_unlock(&mutex);
    vx_writer_free(&self->out);
    free(self);
}

/* `value` is one line. */
static void write_field(stream *self, const char *name, const char *value) {
    char *line = vx_format("%s: %s\n", name, value);
    vx_write_raw(&self->out, line, strlen(line));
    free(line);
}

static void write_notice(stream *self, const char *name) {
    write_field(self, "event", name);
    write_field(self, "data", "{}");
    vx_write_u8(&self->out, '\n');
}

static void write_batch(stream *self, const char *text) {
    json_t *batch = json_loads(text, JSON_ALLOW_NUL, NULL), *event;
    size_t i;
    if (json_is_true(json_object_get(batch, "missed")))
        write_notice(self, "missed");
    json_array_foreach (json_object_get(batch, "events"), i, event) {
        const char *id = json_string_value(json_object_get(event, "id"));
        char *data = vx_json_format(event, 0);
        if (vx_web_is_cursor(id))
            write_field(self, "id", id);
        write_field(self, "data", data);
        vx_write_u8(&self->out, '\n');
        free(data);
    }
    const char *last = json_string_value(json_object_get(batch, "last"));
    if (vx_web_is_cursor(last))
        vx_text_copy(self->cursor, sizeof self->cursor, last);
    /* It moves the client past the events that it may not see, and keeps a proxy from timing out.
     */
    write_field(self, "id", self->cursor);
    vx_write_u8(&self->out, '\n');
    json_decref(batch);
}

static vx_web_answer ask_events(stream *self, const char *after) {
    self->words[FIRST_KIND - 1] = after;
    return vx_web_ask_while_open(vx_web_connection_fd(self->connection), self->socket_dir,
                                 self->token, self->words, self->word_count);
}

/* Asks once, and always writes something. */
static void advance(stream *self) {
    vx_web_answer answer = ask_events(self, self->away ? "now" : self->cursor);
    const bool away = answer.status == MHD_HTTP_SERVICE_UNAVAILABLE;
    if (answer.status == MHD_HTTP_OK && self->away) {
        self->away = false;
        write_notice(self, "ready");
    } else if (answer.status == MHD_HTTP_OK) {
        write_batch(self, answer.json);
    } else if (answer.status == MHD_HTTP_UNAUTHORIZED || answer.status == MHD_HTTP_FORBIDDEN) {
        self->ended = true;
        write_notice(self, "ended");
    } else if (answer.status == MHD_HTTP_BAD_REQUEST && strcmp(self->cursor, "now") != 0) {
        vx_text_copy(self->cursor, sizeof self->cursor, "now");
        write_notice(self, "missed");
    } else if (away && !self->away) {
        self->away = true;
        write_notice(self, "away");
    } else {
        self->ended = vx_web_has_closed(vx_web_connection_fd(self->connection), RETRY_MS);
        vx_write_raw(&self->out, ":\n\n", 3);
    }
    vx_web_answer_free(&answer);
}

static ssize_t read_stream(void *argument, uint64_t position, char *block, size_t capacity) {
    (void)position;
    stream *self = argument;
    if (self->sent == self->out.size) {
        if (self->ended)
            return MHD_CONTENT_READER_END_OF_STREAM;
        self->sent = self->out.size = 0;
        vx_web_connection_set_turn(self->connection, VX_WEB_WORKING);
        advance(self);
        vx_web_connection_set_turn(self->connection, VX_WEB_CLIENT_READS);
    }
    const size_t size = VX_MIN(capacity, self->out.size - self->sent);
    memcpy(block, self->out.data + self->sent, size);
    self->sent += size;
    return (ssize_t)size;
}

static bool take_kinds(stream *self, const char *kinds) {
    if (strlen(kinds) >= sizeof self->kinds)
        return false;
    memcpy(self->kinds, kinds, strlen(kinds) + 1);
    char *rest;
    for (char *kind = strtok_r(self->kinds, ",", &rest); kind; kind = strtok_r(NULL, ",", &rest)) {
        if (self->word_count == VX_COUNT(self->words))
            return false;
        self->words[self->word_count++] = kind;
    }
    return true;
}

/* Copies one string out of an answer, and frees that. Replies if it is a failure. */
static bool take_text(vx_web_request *request, vx_web_answer answer, const char *key, char *text,
                      size_t capacity) {
    json_t *json = json_loads(answer.json, 0, NULL);
    const char *value = json_string_value(json_object_get(json, key));
    vx_text_copy(text, capacity, value ? value : "");
    if (answer.status != MHD_HTTP_OK)
        vx_web_reply_answer(request, &answer);
    json_decref(json);
    vx_web_answer_free(&answer);
    return !request->response;
}

/* Replies if it fails. */
static bool begin(stream *self, vx_web_request *request) {
    const char *kinds = vx_web_query(request, "kinds");
    const char *after = vx_web_header(request, "Last-Event-ID");
    after = after && *after ? after : vx_web_query(request, "after");
    if (!take_text(request, VX_WEB_RUN(request, "server", "whoami"), "player", self->caller,
                   sizeof self->caller))
        return false;
    if (kinds && !take_kinds(self, kinds))
        vx_web_reply_error(request, MHD_HTTP_BAD_REQUEST, "kinds: give at most %d, with commas",
                           MAX_KINDS);
    else if (!take_place(self))
        vx_web_reply_error(request, MHD_HTTP_TOO_MANY_REQUESTS,
                           "too many event streams are open: at most %d, and %d for one caller",
                           VX_WEB_MAX_STREAMS, VX_WEB_MAX_STREAMS_PER_CALLER);
    if (request->response ||
        !take_text(request, ask_events(self, "now"), "last", self->cursor, sizeof self->cursor))
        return false;
    const bool resumes = vx_web_is_cursor(after);
    if (resumes)
        vx_text_copy(self->cursor, sizeof self->cursor, after);
    write_field(self, "retry", "2000");
    write_field(self, "id", self->cursor);
    write_notice(self, "ready");
    if (after && *after && !resumes)
        write_notice(self, "missed");
    return true;
}

void vx_web_stream_events(vx_web_request *request) {
    stream *self = VX_NEW(stream);
    *self = (stream){.socket_dir = request->site->socket_dir,
                     .connection = request->connection,
                     .words = {"server", "events"},
                     .word_count = FIRST_KIND};
    vx_text_copy(self->token, sizeof self->token, request->token);
    if (!begin(self, request)) {
        free_stream(self);
        return;
    }
    request->status = MHD_HTTP_OK;
    request->response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream,
                                                          self, free_stream);
    VX_ASSERT(request->response);
    vx_web_add_header(request, "Content-Type", "text/event-stream");
    vx_web_add_header(request, "X-Accel-Buffering", "no"); /* for nginx */
}
