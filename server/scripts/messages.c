#include "server/scripts/messages.h"

#include "server/scripts/actors/actors.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/roster.h"

enum { MAX_CHANNELS = 256 /* that one mod listens on */ };

typedef struct listener {
    vx_id channel;
    JSValue handler;
} listener;

typedef struct messages {
    VX_ARRAY(listener) listeners;
} messages;

static messages *messages_of(const vx_script *script) {
    return script->parts[VX_PART_MESSAGES];
}

static const listener *find_listener(const vx_script *script, const vx_id *channel) {
    VX_EACH (entry, &messages_of(script)->listeners)
        if (strcmp(entry->channel.text, channel->text) == 0)
            return entry;
    return NULL;
}

/* ---- From clients ---- */

VX_JS_FUNCTION(on_message) {
    messages *all = messages_of(call->script);
    listener added;
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the channel", &added.channel));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 1), "the handler"));
    if (find_listener(call->script, &added.channel))
        return vx_fail(VX_ERR_INVALID, "the channel %s has a handler already", added.channel.text);
    if (all->listeners.count == MAX_CHANNELS)
        return vx_fail(VX_ERR_LIMIT, "a mod may listen on %d channels", MAX_CHANNELS);
    added.handler = JS_DupValue(call->js, vx_js_arg(call, 1));
    vx_array_push(&all->listeners, added);
    return VX_OK;
}

static JSValue new_bytes(JSContext *js, vx_bytes bytes) {
    JSValue arguments[] = {
        JS_NewArrayBufferCopy(js, bytes.size ? bytes.data : (const uint8_t *)"", bytes.size),
        JS_UNDEFINED, JS_UNDEFINED};
    if (JS_IsException(arguments[0]))
        return JS_EXCEPTION;
    JSValue array = JS_NewTypedArray(js, VX_COUNT(arguments), arguments, JS_TYPED_ARRAY_UINT8);
    JS_FreeValue(js, arguments[0]);
    return array;
}

static JSValue call_handler(vx_script *script, JSValueConst handler, vx_actor *player,
                            vx_bytes data) {
    JSContext *js = script->js;
    const char *text = data.size ? (const char *)data.data : "";
    JSValue arguments[] = {vx_js_actor(script, player), new_bytes(js, data),
                           vx_message_is_text(data) ? JS_NewStringLen(js, text, data.size)
                                                    : JS_UNDEFINED};
    bool made = true;
    for (size_t i = 0; i < VX_COUNT(arguments); i++)
        made &= !JS_IsException(arguments[i]);
    JSValue outcome =
        made ? JS_Call(js, handler, JS_UNDEFINED, VX_COUNT(arguments), arguments) : JS_EXCEPTION;
    for (size_t i = 0; i < VX_COUNT(arguments); i++)
        JS_FreeValue(js, arguments[i]);
    return outcome;
}

static bool handle(vx_script *script, JSValueConst handler, const vx_avatar *avatar,
                   vx_bytes data) {
    const vx_cause_scope cause = vx_cause_begin(script, avatar->identity.number, VX_CAUSE_DIRECT);
    const vx_world_scope world = vx_world_scope_begin(script->scripts, avatar->game);
    const bool handled =
        vx_script_enter(script) &&
        vx_script_leave(script, call_handler(script, handler, avatar->actor.actor, data),
                        "a message's handler");
    vx_world_scope_end(&world);
    vx_cause_end(&cause);
    return handled;
}

vx_err vx_scripts_on_message(vx_subscriber *self, const vx_avatar *avatar, const vx_id *channel,
                             vx_bytes data) {
    vx_scripts *scripts = VX_CONTAINER_OF(self, vx_scripts, subscriber);
    VX_TRY(vx_cause_check(scripts, avatar->identity.number, VX_CAUSE_DIRECT));
    bool heard = false;
    const char *failed = NULL;
    VX_EACH (mod, &scripts->mods) {
        const listener *entry = mod->script ? find_listener(mod->script, channel) : NULL;
        if (!entry || !vx_actor_deref(avatar->actor))
            continue;
        heard = true;
        if (!handle(mod->script, entry->handler, avatar, data))
            failed = mod->name;
    }
    if (failed)
        return vx_fail(VX_ERR_REFUSED, "the mod %s could not handle the message", failed);
    return heard ? VX_OK : VX_ERR_NOT_FOUND;
}

/* ---- To clients ---- */

static vx_err send_bytes(vx_js_call *call, const vx_id *channel, vx_bytes data) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    if (data.size > VX_MAX_CUSTOM_TO_CLIENT)
        return vx_fail(VX_ERR_LIMIT, "the message has %zu bytes; the limit is %d", data.size,
                       VX_MAX_CUSTOM_TO_CLIENT);
    /* Not an error, or a client could have the mod switched off by reading slowly. */
    const bool sent = vx_sessions_send_message(call->scripts->sessions, avatar, channel, data);
    return vx_js_return(call, JS_NewBool(call->js, sent));
}

static vx_err send_string(vx_js_call *call, const vx_id *channel, JSValueConst string) {
    size_t size;
    const char *text = JS_ToCStringLen(call->js, &size, string);
    vx_err err =
        text ? send_bytes(call, channel, (vx_bytes){(const uint8_t *)text, size}) : vx_js_thrown();
    JS_FreeCString(call->js, text);
    return err;
}

VX_JS_FUNCTION(send_message) {
    vx_id channel;
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the channel", &channel));
    JSValueConst data = vx_js_arg(call, 1);
    if (JS_IsString(data))
        return send_string(call, &channel, data);
    size_t offset, size, element_size = 0, whole_size;
    JSValue buffer = JS_GetTypedArrayBuffer(call->js, data, &offset, &size, &element_size);
    if (vx_js_keep(call, buffer) || element_size != 1) {
        JS_FreeValue(call->js, JS_GetException(call->js));
        return vx_fail(VX_ERR_INVALID, "the data must be a string or a Uint8Array");
    }
    const uint8_t *bytes = JS_GetArrayBuffer(call->js, &whole_size, buffer);
    return bytes ? send_bytes(call, &channel, (vx_bytes){bytes + offset, size}) : vx_js_thrown();
}

static void install(vx_script *script) {
    static const vx_js_member exported[] = {{"onMessage", .function = on_message}};
    static const vx_js_member player[] = {{"send", .function = send_message}};
    vx_js_define(script->js, script->exports, exported, VX_COUNT(exported));
    vx_js_define_player(script, player, VX_COUNT(player));
}

static void release(vx_script *script) {
    VX_EACH (entry, &messages_of(script)->listeners)
        JS_FreeValue(script->js, entry->handler);
    vx_array_free(&messages_of(script)->listeners);
}

const vx_script_part vx_messages_part = {
    .state_size = sizeof(messages), .install = install, .release = release};
