/* Between C and JavaScript values. A native function is written in the project's own convention:
 *
 *     VX_JS_FUNCTION(get_light) {
 *         vx_ivec3 at;
 *         VX_TRY(vx_js_running(call));
 *         VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "at", &at));
 *         return vx_js_return(call, JS_NewInt32(call->js, ...));
 *     }
 *
 * Its failure is thrown as an Error with the message. Reading an object's members can run the
 * mod's getters, so read every argument before taking pointers into the world. */
#pragma once

#include "server/scripts/runtime/current.h"
#include "server/scripts/runtime/runtime.h"
#include "world/blocks/position.h"

typedef struct vx_js_call {
    vx_script *script;
    JSContext *js;
    vx_scripts *scripts; /* NULL, like the next, while the mod is loading without a server */
    vx_game *game;       /* that of `world`, or the main one if that is not loaded */
    JSValueConst self;
    JSValueConst *arguments;
    int count, magic;
    JSValue result; /* undefined unless it is set */
    VX_ARRAY(JSValue) kept;
    vx_script_world world; /* the current one, or that of the actor or World in `self` */
} vx_js_call;

/* The current world, or the main one if that is not loaded. NULL without a server. */
static inline vx_game *vx_script_game(const vx_script *script) {
    const vx_scripts *scripts = script->scripts;
    return !scripts ? NULL : scripts->current.game ? scripts->current.game : scripts->worlds->main;
}

/* Has the rest of the call work in that world. The current one stays as it is. */
static inline void vx_js_work_in(vx_js_call *call, vx_game *game) {
    if (game == call->world.game)
        return;
    call->game = game;
    call->world = vx_script_world_of(call->scripts, game);
    vx_scripts_lock_world(call->scripts, game);
}

typedef vx_err vx_js_body(vx_js_call *call);
JSValue vx_js_run(vx_js_body *body, JSContext *js, JSValueConst self, int count,
                  JSValueConst *arguments, int magic);

/* vx_js_run() for a call that comes from the engine. */
static inline JSValue vx_js_serve(vx_js_body *body, JSContext *js, JSValueConst self, int count,
                                  JSValueConst *arguments, int magic) {
    vx_script *script = vx_script_of(js);
    sigjmp_buf *paused = vx_sandbox_pause(&script->sandbox);
    /* Checks the budget in a native call. The engine itself checks only once in 10,000 calls, which
     * can be long after the budget's end. */
    JSValue result = paused && vx_script_overdue(script)
                         ? JS_EXCEPTION
                         : vx_js_run(body, js, self, count, arguments, magic);
    vx_sandbox_resume(&script->sandbox, paused);
    return result;
}

/* Defines `name` for vx_js_member tables. It also serves as a getter, or as a setter whose value is
 * argument 0. */
#define VX_JS_FUNCTION(name)                                                                  \
    static vx_err name##_body(vx_js_call *call);                                              \
    static JSValue name(JSContext *js, JSValueConst self, int count, JSValueConst *arguments, \
                        int magic) {                                                          \
        return vx_js_serve(name##_body, js, self, count, arguments, magic);                   \
    }                                                                                         \
    static vx_err name##_body(vx_js_call *call)

/* What a member of a world does while that is not loaded. */
typedef enum vx_js_unloaded {
    VX_JS_THROWS,
    VX_JS_UNDEFINED,
    VX_JS_EMPTY, /* it gives an empty list */
    VX_JS_ZERO,
    VX_JS_WORKS, /* it is called all the same */
} vx_js_unloaded;

/* A method if `function` is set, and otherwise an accessor. */
typedef struct vx_js_member {
    const char *name;
    JSCFunctionMagic *function, *get, *set;
    int magic;
    vx_js_unloaded unloaded;
} vx_js_member;

void vx_js_define(JSContext *js, JSValueConst object, const vx_js_member *members, size_t count);
/* The same on script->exports[name], a plain object that is made when it is first named. */
void vx_js_define_exported(vx_script *script, const char *name, const vx_js_member *members,
                           size_t count);
void vx_js_define_globals(vx_script *script, const vx_js_member *members, size_t count);

static inline JSValueConst vx_js_arg(const vx_js_call *call, int index) {
    return index < call->count ? call->arguments[index] : JS_UNDEFINED;
}

static inline bool vx_js_absent(JSValueConst value) {
    return JS_IsUndefined(value) || JS_IsNull(value);
}

/* Takes over `value`. Fails, passing it on, if it is an exception. */
vx_err vx_js_return(vx_js_call *call, JSValue value);
/* The error to return when an exception is already pending. */
vx_err vx_js_thrown(void);

/* The first fails while the mod is loading, and the second once it has loaded. */
vx_err vx_js_running(const vx_js_call *call);
vx_err vx_js_loading(const vx_js_call *call);

/* Each checks the type and converts nothing; NaN and the infinities fail. `what` is for messages.
 */
vx_err vx_js_bool(vx_js_call *call, JSValueConst value, const char *what, bool *flag);
vx_err vx_js_number(vx_js_call *call, JSValueConst value, const char *what, double min, double max,
                    double *number);
vx_err vx_js_integer(vx_js_call *call, JSValueConst value, const char *what, int64_t min,
                     int64_t max, int64_t *integer);
/* UTF-8 without a NUL, that fits. */
vx_err vx_js_string(vx_js_call *call, JSValueConst value, const char *what, char *text,
                    size_t capacity);
/* A bare one belongs to the mod. */
vx_err vx_js_id(vx_js_call *call, JSValueConst value, const char *what, vx_id *id);
vx_err vx_js_function(vx_js_call *call, JSValueConst value, const char *what);
/* These four take {x, y, z} or [x, y, z]. */
vx_err vx_js_triple(vx_js_call *call, JSValueConst value, const char *what, double limit,
                    double triple[3]);
vx_err vx_js_vec3(vx_js_call *call, JSValueConst value, const char *what, vx_vec3 *vector);
vx_err vx_js_pos(vx_js_call *call, JSValueConst value, const char *what, vx_pos *pos);
vx_err vx_js_block_pos(vx_js_call *call, JSValueConst value, const char *what, vx_ivec3 *at);

typedef vx_err vx_js_visitor(vx_js_call *call, const char *key, JSValueConst value, void *user);
/* Visits the enumerable members of an object, which may be absent. */
vx_err vx_js_each_member(vx_js_call *call, JSValueConst object, const char *what,
                         vx_js_visitor *visit, void *user);

/* Fails for a member that is not one of the names, so that a typo is not taken for the default. */
#define vx_js_check_options(call, options, ...) \
    vx_js_check_option_names(call, options, (const char *const[]){__VA_ARGS__, NULL})
vx_err vx_js_check_option_names(vx_js_call *call, JSValueConst options, const char *const *names);
/* A member of an options object, which may itself be absent. It is undefined if it is not there,
 * and lasts until the call ends. */
vx_err vx_js_option(vx_js_call *call, JSValueConst options, const char *name, JSValueConst *value);
/* Has `value` freed when the call ends. Fails if it is an exception. */
vx_err vx_js_keep(vx_js_call *call, JSValue value);

JSValue vx_js_new_vector(JSContext *js, double x, double y, double z);
JSValue vx_js_new_vec3(JSContext *js, vx_vec3 vector);
JSValue vx_js_new_pos(JSContext *js, vx_pos pos);
JSValue vx_js_new_block_pos(JSContext *js, vx_ivec3 at);
/* Defines a plain member without running any setter. Takes over `value`. */
void vx_js_put(JSContext *js, JSValueConst object, const char *name, JSValue value);
/* The same for entry `index` of an array. Fails if `value` is an exception or does not fit. */
vx_err vx_js_append(JSContext *js, JSValueConst array, uint32_t index, JSValue value);
