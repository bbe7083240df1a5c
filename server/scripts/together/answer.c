#include "server/scripts/together/answer.h"

#include "core/text.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/together/parcel.h"
#include "server/scripts/world/async_jobs.h"

enum { MAX_AWAITED = 1024, STACK_SIZE = VX_STACK_TEXT_SIZE / 2 /* the rest is the caller's */ };

/* Of a provider. */
typedef struct answers {
    VX_ARRAY(vx_answer *) owed;
    int64_t last_serial;
} answers;

static answers *answers_of(const vx_script *script) {
    return script->parts[VX_PART_ANSWERS];
}

static void stop_awaiting(vx_answer *answer) {
    if (answer->awaited)
        vx_array_remove_value(&answers_of(answer->awaited)->owed, answer);
    answer->awaited = NULL;
}

void vx_answer_free(vx_answer *answer) {
    stop_awaiting(answer);
    vx_writer_free(&answer->value);
    free(answer->message);
    free(answer->name);
    free(answer->stack);
    free(answer);
}

void vx_answer_fail(vx_answer *answer, char *message) {
    stop_awaiting(answer);
    free(answer->message);
    answer->message = message;
}

/* ---- The provider's side ---- */

/* Takes over `value`. NULL if it has no text. */
static char *text_of(JSContext *js, JSValue value, size_t capacity) {
    const char *text = JS_IsException(value) ? NULL : JS_ToCString(js, value);
    char *copy = text ? vx_alloc(1, capacity) : NULL;
    if (text)
        vx_text_copy(copy, capacity, text);
    else
        JS_FreeValue(js, JS_GetException(js));
    JS_FreeCString(js, text);
    JS_FreeValue(js, value);
    return copy;
}

/* `thrown` can be any value at all. */
static void take_thrown(vx_script *script, JSValueConst thrown, vx_answer *answer) {
    JSContext *js = script->js;
    const bool is_error = !script->sandbox.halted && JS_IsError(js, thrown);
    if (is_error) {
        answer->name = text_of(js, JS_GetPropertyStr(js, thrown, "name"), VX_ID_SIZE);
        answer->stack = text_of(js, JS_GetPropertyStr(js, thrown, "stack"), STACK_SIZE);
    }
    char *message =
        text_of(js, is_error ? JS_GetPropertyStr(js, thrown, "message") : JS_DupValue(js, thrown),
                VX_ERROR_MESSAGE_SIZE);
    vx_answer_fail(answer, message ? message : vx_copy_string("an error without readable text"));
}

void vx_answer_take_exception(vx_script *script, vx_answer *answer) {
    JSValue thrown = JS_GetException(script->js);
    take_thrown(script, thrown, answer);
    JS_FreeValue(script->js, thrown);
}

/* `self` is the answer's serial, and `magic` whether the promise was rejected. */
static vx_err take_outcome(vx_js_call *call) {
    int64_t serial = 0;
    JS_ToInt64(call->js, &serial, call->self);
    vx_answer *answer = NULL;
    VX_EACH (each, &answers_of(call->script)->owed)
        answer = (*each)->serial == serial ? *each : answer;
    if (!answer) /* the caller is gone */
        return VX_OK;
    JSValueConst outcome = vx_js_arg(call, 0);
    stop_awaiting(answer);
    if (call->magic)
        take_thrown(call->script, outcome, answer);
    else if (!vx_parcel_pack(call, &outcome, 1, &answer->value))
        return VX_OK;
    else if (JS_HasException(call->js))
        vx_answer_take_exception(call->script, answer);
    else
        vx_answer_fail(answer, vx_copy_string(vx_error_message()));
    return VX_OK;
}

/* It runs even past the budget, or the caller would wait for ever. */
static JSValue on_settled(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                          int rejected, JSValue *data) {
    (void)self;
    sigjmp_buf *paused = vx_sandbox_pause(vx_sandbox_of(js));
    JSValue result = vx_js_run(take_outcome, js, data[0], count, arguments, rejected);
    vx_sandbox_resume(vx_sandbox_of(js), paused);
    return result;
}

static vx_err await(vx_js_call *call, JSValueConst promise, vx_answer *answer) {
    answers *all = answers_of(call->script);
    answer->serial = ++all->last_serial;
    JSValue serial = JS_NewInt64(call->js, answer->serial), handlers[2];
    JSValueConst then;
    for (int rejected = 0; rejected < 2; rejected++) {
        handlers[rejected] = JS_NewCFunctionData(call->js, on_settled, 1, rejected, 1, &serial);
        VX_TRY(vx_js_keep(call, handlers[rejected]));
    }
    VX_TRY(vx_js_option(call, promise, "then", &then));
    VX_TRY(vx_js_keep(call, JS_Call(call->js, then, promise, 2, handlers)));
    answer->is_promise = true;
    answer->awaited = call->script;
    vx_array_push(&all->owed, answer);
    return VX_OK;
}

vx_err vx_answer_take_value(vx_js_call *call, JSValueConst value, vx_answer *answer) {
    if ((int)JS_PromiseState(call->js, value) >= 0)
        return await(call, value, answer);
    return vx_context(vx_parcel_pack(call, &value, 1, &answer->value), "the result");
}

/* ---- The caller's side ---- */

JSValue vx_js_new_error(vx_script *script) {
    return JS_CallConstructor(script->js, script->sandbox.error_class, 0, NULL);
}

static void put_text(JSContext *js, JSValueConst error, const char *name, const char *text) {
    JSValue value = JS_NewString(js, text);
    if (!JS_IsException(value))
        JS_DefinePropertyValueStr(js, error, name, value, JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE);
}

/* The value, or an exception. */
static JSValue outcome_of(vx_script *script, const vx_answer *answer, JSValueConst given_error) {
    JSContext *js = script->js;
    vx_reader parcel = vx_reader_of(vx_writer_bytes(&answer->value));
    if (!answer->message)
        return vx_parcel_unpack(script, &parcel);
    JSValue error =
        JS_IsObject(given_error) ? JS_DupValue(js, given_error) : vx_js_new_error(script);
    if (JS_IsException(error))
        return error;
    put_text(js, error, "message", answer->message);
    if (answer->name)
        put_text(js, error, "name", answer->name);
    if (answer->stack) {
        char *own = text_of(js, JS_GetPropertyStr(js, error, "stack"), VX_STACK_TEXT_SIZE);
        const char *end = strrchr(answer->stack, '\n'); /* of the last whole line */
        char *both = vx_format("%.*s%s", end ? (int)(end + 1 - answer->stack) : 0, answer->stack,
                               own ? own : "");
        put_text(js, error, "stack", both);
        free(both);
        free(own);
    }
    return JS_Throw(js, error);
}

JSValue vx_js_settle(JSContext *js, JSValue settlers[2], JSValue outcome) {
    const bool failed = JS_IsException(outcome);
    JSValue value = failed ? JS_GetException(js) : outcome;
    JSValue result = JS_Call(js, settlers[failed], JS_UNDEFINED, 1, &value);
    JS_FreeValue(js, value);
    JS_FreeValue(js, settlers[0]);
    JS_FreeValue(js, settlers[1]);
    return result;
}

static JSValue settled_promise(vx_script *script, void *answer) {
    JSValue settlers[2], promise = JS_NewPromiseCapability(script->js, settlers);
    if (JS_IsException(promise))
        return promise;
    if (!JS_IsException(
            vx_js_settle(script->js, settlers, outcome_of(script, answer, JS_UNDEFINED))))
        return promise;
    JS_FreeValue(script->js, promise);
    return JS_EXCEPTION;
}

static vx_err poll_answer(vx_script *script, void *answer, bool *done) {
    (void)script;
    *done = !((const vx_answer *)answer)->awaited;
    return VX_OK;
}

static void free_work(vx_scripts *scripts, void *answer) {
    (void)scripts;
    vx_answer_free(answer);
}

static const vx_async_job_kind AWAITING = {"another mod's async function", MAX_AWAITED,
                                           .advance = poll_answer, .result = settled_promise,
                                           .free = free_work};

vx_err vx_js_return_answer(vx_js_call *call, vx_answer *answer, JSValueConst error) {
    if (answer->awaited)
        return vx_async_job_start(call, &AWAITING, answer);
    JSValue outcome = answer->is_promise ? settled_promise(call->script, answer)
                                         : outcome_of(call->script, answer, error);
    vx_answer_free(answer);
    return vx_js_return(call, outcome);
}

static void release(vx_script *script) {
    answers *all = answers_of(script);
    VX_EACH (each, &all->owed) {
        (*each)->awaited = NULL;
        vx_answer_fail(*each, vx_format("the mod %s stopped before it answered", script->mod));
    }
    vx_array_free(&all->owed);
}

const vx_script_part vx_answers_part = {.state_size = sizeof(answers), .release = release};
