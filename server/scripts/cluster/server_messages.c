/* cluster.send() and cluster.onMessage(): from a mod to itself on other servers. */
#include "core/log.h"
#include "core/text.h"
#include "server/cluster/messages.h"
#include "server/cluster/whereabouts.h"
#include "server/game/game.h"
#include "server/scripts/cluster/requests.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/stored_value.h"
#include "server/scripts/world/async_jobs.h"

enum { MAX_CHANNELS = 256, MAX_UNREAD = 1024, SENDS_PER_SECOND = 50, SEND_BURST = 200 };

typedef struct listener {
    char channel[VX_MAX_CLUSTER_CHANNEL + 1];
    JSValue handler;
} listener;

typedef struct unread {
    char channel[VX_MAX_CLUSTER_CHANNEL + 1], from[VX_CLUSTER_NAME_SIZE];
    char body[];
} unread;

/* What outlasts a reload or a restart of the script. */
typedef struct mailbox {
    VX_ARRAY(unread *) unread; /* oldest first */
    vx_allowance rate, warnings;
} mailbox;

typedef struct server_messages {
    VX_ARRAY(listener) listeners;
    mailbox box;
} server_messages;

static server_messages *state_of(const vx_script *script) {
    return script->parts[VX_PART_SERVER_MESSAGES];
}

/* ---- Receiving ---- */

static const listener *find_listener(const vx_script *script, const char *channel) {
    VX_EACH (entry, &state_of(script)->listeners)
        if (strcmp(entry->channel, channel) == 0)
            return entry;
    return NULL;
}

VX_JS_FUNCTION(on_message) {
    server_messages *own = state_of(call->script);
    listener added;
    VX_TRY(vx_js_cluster_name(call, vx_js_arg(call, 0), "the channel", added.channel,
                              sizeof added.channel));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 1), "the handler"));
    if (find_listener(call->script, added.channel))
        return vx_fail(VX_ERR_INVALID, "the channel %s has a handler already", added.channel);
    if (own->listeners.count == MAX_CHANNELS)
        return vx_fail(VX_ERR_LIMIT, "a mod may listen on %d channels", MAX_CHANNELS);
    added.handler = JS_DupValue(call->js, vx_js_arg(call, 1));
    vx_array_push(&own->listeners, added);
    return VX_OK;
}

static void drop(vx_script *script, const char *cause, const char *reason) {
    vx_common *common = &script->scripts->worlds->common;
    vx_refusals_add(&common->stats->refusals, "cluster_message", cause);
    if (vx_allowance_take(&state_of(script)->box.warnings, vx_common_ms(common), 60000000, 1))
        vx_log_warning("mod %s: messages from other servers are dropped: %s", script->mod, reason);
}

static void keep(vx_script *script, const vx_cluster_message *message) {
    mailbox *box = &state_of(script)->box;
    if (box->unread.count == MAX_UNREAD) {
        drop(script, "limit", "too many are waiting for it");
        return;
    }
    const size_t size = strlen(message->body) + 1;
    unread *entry = vx_alloc(1, sizeof *entry + size);
    vx_text_copy(entry->channel, sizeof entry->channel, message->subject);
    vx_text_copy(entry->from, sizeof entry->from, message->server);
    memcpy(entry->body, message->body, size);
    vx_array_push(&box->unread, entry);
}

static void on_arrival(void *user, const vx_cluster_message *message) {
    VX_EACH (mod, &((vx_scripts *)user)->mods)
        if (mod->script && strcmp(mod->name, message->author) == 0)
            keep(mod->script, message);
}

static JSValue call_handler(vx_script *script, const unread *entry) {
    JSContext *js = script->js;
    const listener *found = find_listener(script, entry->channel);
    if (!found)
        return JS_UNDEFINED;
    JSValueConst handler = found->handler;
    JSValue arguments[2] = {vx_js_decode_stored(js, entry->body, entry->channel)};
    if (JS_IsException(arguments[0])) {
        if (vx_script_overdue(script))
            return JS_EXCEPTION;
        JS_FreeValue(js, JS_GetException(js)); /* it is not this mod's failure */
        drop(script, "invalid", "they cannot be read");
        return JS_UNDEFINED;
    }
    arguments[1] = JS_NewString(js, entry->from);
    JSValue outcome = JS_IsException(arguments[1])
                          ? JS_EXCEPTION
                          : JS_Call(js, handler, JS_UNDEFINED, VX_COUNT(arguments), arguments);
    JS_FreeValue(js, arguments[0]);
    JS_FreeValue(js, arguments[1]);
    return outcome;
}

/* False if it must wait for a later step. Each has a whole budget, so that none is cut short for
 * coming late in a long line. */
static bool deliver(vx_script *script, const unread *entry) {
    vx_cause_scope cause;
    if (!vx_cause_begin_report(script, false, &cause))
        return false;
    const bool entered = vx_script_enter(script);
    if (entered)
        vx_script_leave(script, call_handler(script, entry), "a handler of cluster.onMessage");
    vx_cause_end(&cause);
    return entered;
}

static void step(vx_script *script) {
    mailbox *box = &state_of(script)->box;
    const size_t due = script->share.rest ? 0 : box->unread.count;
    size_t done = 0;
    while (done < due && deliver(script, box->unread.items[done]))
        free(box->unread.items[done++]);
    box->unread.count -= done;
    if (done)
        memmove(box->unread.items, box->unread.items + done, box->unread.count * sizeof(unread *));
}

/* ---- Sending ---- */

typedef struct sending {
    uint64_t request; /* 0 unless it is under way */
    char *failure;
} sending;

static void on_sent(void *user, vx_err err, vx_sql_rows *rows) {
    (void)rows;
    sending *work = user;
    work->request = 0;
    if (err)
        work->failure = vx_format("%s%s", vx_error_message(),
                                  err == VX_ERR_IO ? "; it may have been sent" : "");
}

static vx_err advance(vx_script *script, void *memory, bool *done) {
    (void)script;
    const sending *work = memory;
    *done = !work->request;
    return work->failure ? vx_fail(VX_ERR_REFUSED, "%s", work->failure) : VX_OK;
}

static void free_sending(vx_scripts *scripts, void *memory) {
    sending *work = memory;
    if (work->request)
        vx_cluster_cancel(scripts->cluster, work->request);
    free(work->failure);
    free(work);
}

static const vx_async_job_kind SEND = {"cluster.send", VX_MAX_WAITING_REQUESTS, .advance = advance,
                                       .free = free_sending};

static vx_err post(vx_script *script, const vx_cluster_message *message, sending *work) {
    vx_cluster *cluster = script->scripts->cluster;
    if (!vx_allowance_take(&state_of(script)->box.rate,
                           vx_common_ms(&script->scripts->worlds->common),
                           1000000 / SENDS_PER_SECOND, SEND_BURST))
        return vx_fail(VX_ERR_LIMIT, "a mod may send %d messages a second", SENDS_PER_SECOND);
    if (strcmp(message->server, vx_own_server_name(cluster)) == 0) {
        keep(script, message);
        return VX_OK;
    }
    if (cluster)
        VX_TRY(vx_cluster_check_up(cluster));
    if (*message->server) {
        const vx_cluster_member *member =
            cluster ? vx_cluster_find(cluster, message->server) : NULL;
        if (!member)
            return vx_fail(VX_ERR_NOT_FOUND, "there is no server %s", message->server);
        if (!member->up)
            return vx_fail(VX_ERR_BUSY, "the server %s is down", message->server);
    }
    if (!cluster)
        return VX_OK;
    vx_writer params = vx_message_params(cluster, message);
    return vx_cluster_ask(cluster, VX_POST_MESSAGE, &params, on_sent, work, &work->request);
}

static vx_err read_target(vx_js_call *call, const char *what, char name[VX_CLUSTER_NAME_SIZE]) {
    JSValueConst value;
    VX_TRY(vx_js_option(call, vx_js_arg(call, 2), what, &value));
    return vx_js_absent(value) ? VX_OK
                               : vx_js_cluster_name(call, value, what, name, VX_CLUSTER_NAME_SIZE);
}

VX_JS_FUNCTION(send_message) {
    char channel[VX_MAX_CLUSTER_CHANNEL + 1], *body;
    char server[VX_CLUSTER_NAME_SIZE] = "", group[VX_CLUSTER_NAME_SIZE] = "";
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_cluster_name(call, vx_js_arg(call, 0), "the channel", channel, sizeof channel));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 2), "server", "group"));
    VX_TRY(read_target(call, "server", server));
    VX_TRY(read_target(call, "group", group));
    if (*server && *group)
        return vx_fail(VX_ERR_INVALID, "give a server or a group, not both");
    VX_TRY(vx_js_cluster_value(call, vx_js_arg(call, 1), channel, VX_MAX_CLUSTER_MESSAGE, &body));
    const vx_cluster_message message = {VX_MESSAGE_MOD,    server,  group,
                                        call->script->mod, channel, body};
    sending *work = VX_NEW(sending);
    const vx_err err = vx_async_job_start(call, &SEND, work);
    if (!err && post(call->script, &message, work))
        work->failure = vx_copy_string(vx_error_message());
    free(body);
    return err;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"send", .function = send_message},
                                           {"onMessage", .function = on_message}};
    vx_js_define_exported(script, "cluster", members, VX_COUNT(members));
}

static void start(vx_script *script, vx_script *previous) {
    vx_messages_listen_to_mods(script->scripts->cluster, on_arrival, script->scripts);
    if (!previous)
        return;
    state_of(script)->box = state_of(previous)->box;
    state_of(previous)->box = (mailbox){0};
}

static void release(vx_script *script) {
    server_messages *own = state_of(script);
    VX_EACH (entry, &own->box.unread)
        free(*entry);
    vx_array_free(&own->box.unread);
    vx_array_free(&own->listeners);
}

const vx_script_part vx_server_messages_part = {.state_size = sizeof(server_messages),
                                                .install = install,
                                                .start = start,
                                                .step = step,
                                                .release = release};
