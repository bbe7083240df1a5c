#include "server/scripts/runtime/bind.h"

#include <float.h>

#include "core/number.h"
#include "core/text.h"

static const char *const AXES[] = {"x", "y", "z"};

JSValue vx_js_run(vx_js_body *body, JSContext *js, JSValueConst self, int count,
                  JSValueConst *arguments, int magic) {
    vx_script *script = vx_script_of(js);
    vx_js_call call = {script,    js,    script->scripts, vx_script_game(script), self,
                       arguments, count, magic,           .result = JS_UNDEFINED};
    if (call.scripts)
        call.world = vx_current_world(call.scripts);
    const vx_script_world *bound = script->bound_world;
    script->bound_world = NULL;
    if (bound && bound->game)
        vx_js_work_in(&call, bound->game);
    else if (bound)
        call.world = *bound;
    vx_err err = body(&call);
    VX_EACH (value, &call.kept)
        JS_FreeValue(js, *value);
    vx_array_free(&call.kept);
    if (!err)
        return call.result;
    JS_FreeValue(js, call.result);
    if (JS_HasException(js))
        return JS_EXCEPTION;
    /* Thrown first for the stack that this gives it, because that cuts long messages. */
    JS_ThrowTypeError(js, "%s", "");
    JSValue error = JS_GetException(js);
    if (JS_IsObject(error))
        vx_js_put(js, error, "message",
                  JS_NewString(js, vx_script_error_message(vx_script_of(js))));
    return JS_Throw(js, error);
}

static JSValue new_function(JSContext *js, JSCFunctionMagic *function, const vx_js_member *member) {
    return function ? JS_NewCFunctionMagic(js, function, member->name, 0, JS_CFUNC_generic_magic,
                                           member->magic)
                    : JS_UNDEFINED;
}

void vx_js_define(JSContext *js, JSValueConst object, const vx_js_member *members, size_t count) {
    for (const vx_js_member *member = members; member < members + count; member++) {
        JSAtom name = JS_NewAtom(js, member->name);
        if (member->function)
            JS_DefinePropertyValue(js, object, name, new_function(js, member->function, member),
                                   JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE);
        else
            JS_DefinePropertyGetSet(js, object, name, new_function(js, member->get, member),
                                    new_function(js, member->set, member), JS_PROP_CONFIGURABLE);
        JS_FreeAtom(js, name);
    }
}

void vx_js_define_exported(vx_script *script, const char *name, const vx_js_member *members,
                           size_t count) {
    JSValue object = JS_GetPropertyStr(script->js, script->exports, name);
    if (JS_IsUndefined(object))
        object = JS_NewObject(script->js);
    vx_js_define(script->js, object, members, count);
    vx_js_put(script->js, script->exports, name, object);
}

void vx_js_define_globals(vx_script *script, const vx_js_member *members, size_t count) {
    JSValue global = JS_GetGlobalObject(script->js);
    vx_js_define(script->js, global, members, count);
    JS_FreeValue(script->js, global);
}

vx_err vx_js_thrown(void) {
    return vx_fail(VX_ERR_INVALID, "the script threw an exception");
}

vx_err vx_js_return(vx_js_call *call, JSValue value) {
    JS_FreeValue(call->js, call->result);
    call->result = value;
    return JS_IsException(value) ? vx_js_thrown() : VX_OK;
}

vx_err vx_js_running(const vx_js_call *call) {
    if (call->script->state == VX_SCRIPT_LOADING)
        return vx_fail(VX_ERR_REFUSED,
                       "the world is not there while a mod loads; do this in on(\"start\", ...)");
    return call->script->state == VX_SCRIPT_RUNNING
               ? VX_OK
               : vx_fail(VX_ERR_REFUSED, "the mod is switched off");
}

vx_err vx_js_loading(const vx_js_call *call) {
    return call->script->state == VX_SCRIPT_LOADING
               ? VX_OK
               : vx_fail(VX_ERR_REFUSED,
                         "this can be done only while the mod loads, at the top level of a file");
}

vx_err vx_js_bool(vx_js_call *call, JSValueConst value, const char *what, bool *flag) {
    if (!JS_IsBool(value))
        return vx_fail(VX_ERR_INVALID, "%s must be true or false", what);
    *flag = JS_ToBool(call->js, value);
    return VX_OK;
}

vx_err vx_js_number(vx_js_call *call, JSValueConst value, const char *what, double min, double max,
                    double *number) {
    double read = 0;
    if (!JS_IsNumber(value) || JS_ToFloat64(call->js, &read, value) || !isfinite(read))
        return vx_fail(VX_ERR_INVALID, "%s must be a finite number", what);
    if (read < min || read > max)
        return vx_fail(VX_ERR_INVALID, "%s is %s; use %s to %s", what, VX_NUMBER(read),
                       VX_NUMBER(min), VX_NUMBER(max));
    *number = read;
    return VX_OK;
}

vx_err vx_js_integer(vx_js_call *call, JSValueConst value, const char *what, int64_t min,
                     int64_t max, int64_t *integer) {
    const double largest_exact = 0x1p53;
    double number;
    VX_TRY(vx_js_number(call, value, what, VX_MAX((double)min, -largest_exact),
                        VX_MIN((double)max, largest_exact), &number));
    if (number != floor(number))
        return vx_fail(VX_ERR_INVALID, "%s must be a whole number", what);
    *integer = (int64_t)number;
    return VX_OK;
}

vx_err vx_js_string(vx_js_call *call, JSValueConst value, const char *what, char *text,
                    size_t capacity) {
    if (!JS_IsString(value))
        return vx_fail(VX_ERR_INVALID, "%s must be a string", what);
    size_t size;
    const char *bytes = JS_ToCStringLen(call->js, &size, value);
    if (!bytes)
        return vx_js_thrown();
    vx_err err = VX_OK;
    if (size >= capacity)
        err = vx_fail(VX_ERR_LIMIT, "%s is over %zu bytes", what, capacity - 1);
    else if (strlen(bytes) != size || !vx_text_is_utf8(bytes, size))
        err = vx_fail(VX_ERR_INVALID, "%s holds a NUL or half a character", what);
    else
        memcpy(text, bytes, size + 1);
    JS_FreeCString(call->js, bytes);
    return err;
}

vx_err vx_js_id(vx_js_call *call, JSValueConst value, const char *what, vx_id *id) {
    char text[VX_ID_SIZE];
    VX_TRY(vx_js_string(call, value, what, text, sizeof text));
    return vx_context(vx_id_parse(text, call->script->mod, id), "%s", what);
}

vx_err vx_js_function(vx_js_call *call, JSValueConst value, const char *what) {
    return JS_IsFunction(call->js, value) ? VX_OK
                                          : vx_fail(VX_ERR_INVALID, "%s must be a function", what);
}

vx_err vx_js_triple(vx_js_call *call, JSValueConst value, const char *what, double limit,
                    double triple[3]) {
    if (!JS_IsObject(value))
        return vx_fail(VX_ERR_INVALID, "%s must be {x, y, z} or [x, y, z]", what);
    int is_array = JS_IsArray(call->js, value);
    for (uint32_t axis = 0; axis < 3; axis++) {
        JSValue part = is_array > 0 ? JS_GetPropertyUint32(call->js, value, axis)
                                    : JS_GetProperty(call->js, value, call->script->axes[axis]);
        vx_err err = vx_js_number(call, part, AXES[axis], -limit, limit, &triple[axis]);
        JS_FreeValue(call->js, part);
        VX_TRY(vx_context(err, "%s", what));
    }
    return VX_OK;
}

vx_err vx_js_vec3(vx_js_call *call, JSValueConst value, const char *what, vx_vec3 *vector) {
    const double limit = 1e12; /* its square still fits a float */
    double triple[3];
    VX_TRY(vx_js_triple(call, value, what, limit, triple));
    *vector = vx_v3((float)triple[0], (float)triple[1], (float)triple[2]);
    return VX_OK;
}

vx_err vx_js_pos(vx_js_call *call, JSValueConst value, const char *what, vx_pos *pos) {
    double metres[3];
    VX_TRY(vx_js_triple(call, value, what, DBL_MAX, metres));
    return vx_pos_of_metres(metres, pos) ? VX_OK
                                         : vx_fail(VX_ERR_INVALID, "%s is outside the world", what);
}

vx_err vx_js_block_pos(vx_js_call *call, JSValueConst value, const char *what, vx_ivec3 *at) {
    vx_pos pos;
    VX_TRY(vx_js_pos(call, value, what, &pos));
    *at = vx_pos_block(pos);
    return VX_OK;
}

vx_err vx_js_keep(vx_js_call *call, JSValue value) {
    if (JS_VALUE_HAS_REF_COUNT(value))
        vx_array_push(&call->kept, value);
    return JS_IsException(value) ? vx_js_thrown() : VX_OK;
}

static vx_err visit_member(vx_js_call *call, JSValueConst object, JSAtom name, vx_js_visitor *visit,
                           void *user) {
    char key[VX_ID_SIZE];
    JSValue text = JS_AtomToString(call->js, name);
    VX_TRY(vx_js_keep(call, text));
    VX_TRY(vx_js_string(call, text, "a name", key, sizeof key));
    JSValue value = JS_GetProperty(call->js, object, name);
    VX_TRY(vx_js_keep(call, value));
    return visit(call, key, value, user);
}

vx_err vx_js_each_member(vx_js_call *call, JSValueConst object, const char *what,
                         vx_js_visitor *visit, void *user) {
    JSPropertyEnum *names;
    uint32_t count;
    if (vx_js_absent(object))
        return VX_OK;
    if (!JS_IsObject(object) || JS_IsArray(call->js, object))
        return vx_fail(VX_ERR_INVALID, "%s must be an object", what);
    if (JS_GetOwnPropertyNames(call->js, &names, &count, object,
                               JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return vx_js_thrown();
    vx_err err = VX_OK;
    for (uint32_t i = 0; i < count; i++) {
        if (!err)
            err = visit_member(call, object, names[i].atom, visit, user);
        JS_FreeAtom(call->js, names[i].atom);
    }
    js_free(call->js, names);
    return err;
}

static vx_err check_option(vx_js_call *call, const char *key, JSValueConst value, void *user) {
    (void)call, (void)value;
    const char *const *names = *(const char *const **)user;
    for (size_t i = 0; names[i]; i++)
        if (strcmp(key, names[i]) == 0)
            return VX_OK;
    char list[VX_ERROR_MESSAGE_SIZE / 2];
    return vx_fail(VX_ERR_INVALID, "\"%s\" is not an option; use %s", key,
                   vx_text_list(list, sizeof list, names));
}

vx_err vx_js_check_option_names(vx_js_call *call, JSValueConst options, const char *const *names) {
    return vx_js_each_member(call, options, "the options", check_option, &names);
}

vx_err vx_js_option(vx_js_call *call, JSValueConst options, const char *name, JSValueConst *value) {
    *value = JS_UNDEFINED;
    if (vx_js_absent(options))
        return VX_OK;
    if (!JS_IsObject(options))
        return vx_fail(VX_ERR_INVALID, "the options must be an object");
    *value = JS_GetPropertyStr(call->js, options, name);
    return vx_js_keep(call, *value);
}

void vx_js_put(JSContext *js, JSValueConst object, const char *name, JSValue value) {
    if (JS_IsObject(object) && !JS_IsException(value))
        JS_DefinePropertyValueStr(js, object, name, value, JS_PROP_C_W_E);
    else
        JS_FreeValue(js, value);
}

JSValue vx_js_new_vector(JSContext *js, double x, double y, double z) {
    JSValue vector = JS_NewObject(js);
    const double parts[] = {x, y, z};
    for (int axis = 0; axis < 3 && !JS_IsException(vector); axis++)
        JS_DefinePropertyValue(js, vector, vx_script_of(js)->axes[axis],
                               JS_NewFloat64(js, parts[axis]), JS_PROP_C_W_E);
    return vector;
}

JSValue vx_js_new_vec3(JSContext *js, vx_vec3 vector) {
    return vx_js_new_vector(js, vector.x, vector.y, vector.z);
}

JSValue vx_js_new_pos(JSContext *js, vx_pos pos) {
    return vx_js_new_vector(js, vx_pos_metres(pos, 0), vx_pos_metres(pos, 1),
                            vx_pos_metres(pos, 2));
}

JSValue vx_js_new_block_pos(JSContext *js, vx_ivec3 at) {
    return vx_js_new_vector(js, at.x, at.y, at.z);
}

vx_err vx_js_append(JSContext *js, JSValueConst array, uint32_t index, JSValue value) {
    if (JS_IsException(value) ||
        JS_DefinePropertyValueUint32(js, array, index, value, JS_PROP_C_W_E) < 0)
        return vx_js_thrown();
    return VX_OK;
}
