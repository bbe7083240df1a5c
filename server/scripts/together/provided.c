#include "server/scripts/together/provided.h"

#include <stdio.h>

#include "core/text.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/together/parcel.h"

enum { MAX_FUNCTIONS = 256 };

typedef struct function {
    char name[VX_FUNCTION_NAME_SIZE];
    JSValue value, owner; /* the second is its `this` */
} function;

typedef VX_ARRAY(function) functions;

typedef struct service {
    const vx_mod_call *request;
    vx_answer *answer;
} service;

typedef struct provided {
    functions all;
    const service *current;
} provided;

static provided *provided_of(const vx_script *script) {
    return script->parts[VX_PART_PROVIDED];
}

static function *find(const functions *all, const char *name) {
    VX_EACH (each, all)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

/* ---- provide() ---- */

bool vx_is_reserved_function(const char *name) {
    static const char *const names[] = {"then", "toJSON", "toString", "valueOf"};
    for (size_t i = 0; i < VX_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static vx_err gather(vx_js_call *call, const char *key, JSValueConst value, void *user) {
    functions *given = user;
    function entry = {.value = value};
    VX_TRY(vx_js_function(call, value, key));
    if (strlen(key) >= sizeof entry.name)
        return vx_fail(VX_ERR_LIMIT, "a function's name is over %zu bytes", sizeof entry.name - 1);
    if (vx_is_reserved_function(key))
        return vx_fail(VX_ERR_INVALID, "JavaScript itself calls \"%s\"; choose another name", key);
    if (given->count == MAX_FUNCTIONS)
        return vx_fail(VX_ERR_LIMIT, "a mod may provide %d functions", MAX_FUNCTIONS);
    vx_text_copy(entry.name, sizeof entry.name, key);
    vx_array_push(given, entry);
    return VX_OK;
}

static vx_err add_all(vx_js_call *call, const functions *given) {
    functions *all = &provided_of(call->script)->all;
    size_t count = all->count;
    VX_EACH (each, given)
        count += !find(all, each->name);
    if (count > MAX_FUNCTIONS)
        return vx_fail(VX_ERR_LIMIT, "a mod may provide %d functions", MAX_FUNCTIONS);
    VX_EACH (each, given) {
        function added = *each, *old = find(all, each->name);
        added.value = JS_DupValue(call->js, each->value);
        added.owner = JS_DupValue(call->js, vx_js_arg(call, 0));
        if (old) {
            JS_FreeValue(call->js, old->value);
            JS_FreeValue(call->js, old->owner);
            *old = added;
        } else {
            vx_array_push(all, added);
        }
    }
    return VX_OK;
}

VX_JS_FUNCTION(provide) {
    if (!JS_IsObject(vx_js_arg(call, 0)) || JS_IsFunction(call->js, vx_js_arg(call, 0)))
        return vx_fail(VX_ERR_INVALID, "the functions must be members of an object");
    functions given = {0};
    vx_err err = vx_js_each_member(call, vx_js_arg(call, 0), "the functions", gather, &given);
    if (!err)
        err = add_all(call, &given);
    vx_array_free(&given);
    return err;
}

/* ---- Calls ---- */

static vx_err fail_unknown(const vx_script *script, const char *name) {
    vx_nearest nearest = {.word = name};
    VX_EACH (each, &provided_of(script)->all)
        vx_nearest_offer(&nearest, each->name);
    return nearest.best
               ? vx_fail(VX_ERR_NOT_FOUND,
                         "the mod %s provides no function \"%s\"; the nearest is \"%s\"",
                         script->mod, name, nearest.best)
               : vx_fail(VX_ERR_NOT_FOUND, "the mod %s provides no functions", script->mod);
}

static vx_err serve(vx_js_call *call) {
    JSContext *js = call->js;
    const service *current = provided_of(call->script)->current;
    const function *found = find(&provided_of(call->script)->all, current->request->function);
    if (!found)
        return fail_unknown(call->script, current->request->function);
    const function called = *found; /* it may be replaced meanwhile */
    VX_TRY(vx_js_keep(call, JS_DupValue(js, called.value)));
    VX_TRY(vx_js_keep(call, JS_DupValue(js, called.owner)));
    VX_ARRAY(JSValue) arguments = {0};
    vx_err err = VX_OK;
    for (vx_reader parcel = vx_reader_of(current->request->arguments);
         !err && vx_reader_left(&parcel);) {
        vx_array_push(&arguments, vx_parcel_unpack(call->script, &parcel));
        err = vx_js_keep(call, arguments.items[arguments.count - 1]);
    }
    JSValue result =
        err ? JS_EXCEPTION
            : JS_Call(js, called.value, called.owner, (int)arguments.count, arguments.items);
    vx_array_free(&arguments);
    VX_TRY(vx_js_keep(call, result));
    return vx_answer_take_value(call, result, current->answer);
}

static void take_failure(vx_script *provider, const char *name, vx_answer *answer) {
    vx_answer_take_exception(provider, answer);
    const vx_halt why = provider->sandbox.halted ? provider->sandbox.halted : provider->stop;
    if (!why)
        return;
    vx_answer_fail(answer, vx_format("%s.%s() %s", provider->mod, name,
                                     why == VX_HALT_TIME     ? "is over the time budget"
                                     : why == VX_HALT_MEMORY ? "is out of memory"
                                                             : "made the JavaScript engine fail"));
}

vx_answer *vx_provided_call(vx_script *provider, const vx_mod_call *request) {
    vx_answer *answer = VX_NEW(vx_answer);
    if (!vx_script_enter(provider)) {
        vx_answer_fail(answer,
                       vx_format("the mod %s is %s", provider->mod,
                                 provider->wants_restart               ? "restarting; try again"
                                 : provider->state == VX_SCRIPT_FAILED ? "switched off"
                                                                       : "over the time budget"));
        return answer;
    }
    provided *own = provided_of(provider);
    const service current = {request, answer}, *outer = own->current;
    own->current = &current;
    provider->scripts->call_depth++;
    if (JS_IsException(vx_js_run(serve, provider->js, JS_UNDEFINED, 0, NULL, 0)))
        take_failure(provider, request->function, answer);
    own->current = outer;
    char what[VX_FUNCTION_NAME_SIZE + VX_NAMESPACE_SIZE + 16];
    snprintf(what, sizeof what, "%s(), called by %s", request->function, request->caller);
    vx_script_leave(provider, JS_UNDEFINED, what);
    provider->scripts->call_depth--;
    provider->scripts->dropping_calls += provider->sandbox.halted != VX_HALT_NONE;
    return answer;
}

const char *vx_provided_caller(const vx_script *provider) {
    const service *current = provided_of(provider)->current;
    return current ? current->request->caller : NULL;
}

vx_err vx_check_call_depth(const vx_scripts *scripts) {
    return scripts->call_depth < VX_MAX_CALL_DEPTH
               ? VX_OK
               : vx_fail(VX_ERR_LIMIT, "calls and events between mods are nested over %d deep",
                         VX_MAX_CALL_DEPTH);
}

static void install(vx_script *script) {
    vx_js_define(script->js, script->exports, &(vx_js_member){"provide", .function = provide}, 1);
}

static void release(vx_script *script) {
    vx_array_free(&provided_of(script)->all);
}

const vx_script_part vx_provided_part = {
    .state_size = sizeof(provided), .install = install, .release = release};
