/* What came of a provided function, on its way to the mod that called it. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* All zeroes at the start. */
typedef struct vx_answer {
    vx_writer value;              /* a parcel */
    char *message, *name, *stack; /* the first is NULL unless it failed */
    bool is_promise;
    vx_script *awaited; /* the provider, until its promise settles */
    int64_t serial;
} vx_answer;

/* Frees the answer itself too. */
void vx_answer_free(vx_answer *answer);

/* Takes over `message`. */
void vx_answer_fail(vx_answer *answer, char *message);
/* These two are for the provider's side. The second takes the pending exception. */
vx_err vx_answer_take_value(vx_js_call *call, JSValueConst value, vx_answer *answer);
void vx_answer_take_exception(vx_script *script, vx_answer *answer);

/* An Error that knows where the script is now. */
JSValue vx_js_new_error(vx_script *script);
/* For the caller's side: returns the value or a promise, or throws. It takes over `answer`.
 * `error` is the Error to throw, or undefined for a new one. */
vx_err vx_js_return_answer(vx_js_call *call, vx_answer *answer, JSValueConst error);
/* Calls one of the two functions of a promise with `outcome`, or with the pending exception, and
 * frees all three. */
JSValue vx_js_settle(JSContext *js, JSValue settlers[2], JSValue outcome);
