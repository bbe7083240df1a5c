/* Wraps every call between the host and the engine. A stretch of the engine's code changes nothing
 * outside the heap, so a replay needs to know only which stretch was abandoned, and not where. A
 * recording notes that as each stretch ends, and a replay looks it up as each begins. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "server/scripts/sandbox/crossing_table.h"
#include "server/scripts/sandbox/sandbox.h"

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered" /* nothing that changes is read after a jump */
#endif

static inline void begin_stretch(vx_sandbox *sandbox, sigjmp_buf *landing) {
    const vx_meter *meter = vx_thread_watchdog.meter;
    vx_halt cause = VX_HALT_NONE;
    if (vx_tape_replays(sandbox->tape))
        cause = (vx_halt)vx_tape_exchange(sandbox->tape, VX_VALUE_SCRIPT_HALTED, VX_HALT_NONE);
    if (!cause && meter && meter->expired)
        cause = VX_HALT_TIME;
    vx_thread_watchdog.landing = landing;
    if (cause)
        vx_watchdog_jump(cause);
}

static inline void end_stretch(vx_sandbox *sandbox, vx_halt cause) {
    vx_thread_watchdog.landing = NULL;
    if (vx_tape_records(sandbox->tape))
        vx_tape_exchange(sandbox->tape, VX_VALUE_SCRIPT_HALTED, cause);
}

static void land(vx_sandbox *sandbox) {
    if (sandbox->halted) /* it came from vx_sandbox_resume() */
        return;
    end_stretch(sandbox, (vx_halt)vx_thread_watchdog.cause);
    vx_sandbox_halt(sandbox, (vx_halt)vx_thread_watchdog.cause);
}

sigjmp_buf *vx_sandbox_pause(vx_sandbox *sandbox) {
    sigjmp_buf *landing = vx_thread_watchdog.landing;
    if (landing)
        end_stretch(sandbox, VX_HALT_NONE);
    return landing;
}

void vx_sandbox_resume(vx_sandbox *sandbox, sigjmp_buf *paused) {
    if (!paused)
        return;
    if (sandbox->halted)
        siglongjmp(*paused, 1);
    begin_stretch(sandbox, paused);
}

/* ---- From the host to the engine ---- */

/* Runs `statement` unless the sandbox is halted, and the rest if it is or comes to be. A
 * callback that has not paused is part of the stretch that called it. */
#define CROSS(owner, statement, ...)        \
    do {                                    \
        if (vx_thread_watchdog.landing) {   \
            statement;                      \
            break;                          \
        }                                   \
        vx_sandbox *const sandbox = owner;  \
        sigjmp_buf landing;                 \
        if (sandbox->halted)                \
            __VA_ARGS__;                    \
        if (sigsetjmp(landing, 0)) {        \
            land(sandbox);                  \
            __VA_ARGS__;                    \
        }                                   \
        begin_stretch(sandbox, &landing);   \
        statement;                          \
        end_stretch(sandbox, VX_HALT_NONE); \
    } while (0)

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier) */
#define DECLARE(name) extern __typeof__(name) quickjs_##name;

#define FUNCTION(type, failed, name, parameters, arguments)                         \
    DECLARE(name)                                                                   \
    type name parameters {                                                          \
        type result;                                                                \
        CROSS(vx_sandbox_of(js), result = quickjs_##name arguments, return failed); \
        return result;                                                              \
    }
VX_CONTEXT_FUNCTIONS(FUNCTION)

#define PROCEDURE(name, parameters, arguments)                       \
    DECLARE(name)                                                    \
    void name parameters {                                           \
        CROSS(vx_sandbox_of(js), quickjs_##name arguments, return ); \
    }
VX_CONTEXT_PROCEDURES(PROCEDURE)

#define CONVERSION(name, parameters, arguments)                                 \
    DECLARE(name)                                                               \
    int name parameters {                                                       \
        if (JS_IsNumber(value) || JS_IsBool(value))                             \
            return quickjs_##name arguments;                                    \
        int result;                                                             \
        CROSS(vx_sandbox_of(js), result = quickjs_##name arguments, return -1); \
        return result;                                                          \
    }
VX_CONVERSIONS(CONVERSION)

#define RUNTIME_FUNCTION(name, parameters, arguments)                                      \
    DECLARE(name)                                                                          \
    int name parameters {                                                                  \
        int result;                                                                        \
        CROSS(JS_GetRuntimeOpaque(runtime), result = quickjs_##name arguments, return -1); \
        return result;                                                                     \
    }
VX_RUNTIME_FUNCTIONS(RUNTIME_FUNCTION)

DECLARE(JS_RunGC)
void JS_RunGC(JSRuntime *runtime) {
    CROSS(JS_GetRuntimeOpaque(runtime), quickjs_JS_RunGC(runtime), return );
}

#define THROWER(name)                                                                     \
    DECLARE(name)                                                                         \
    JSValue name(JSContext *js, const char *format, ...) {                                \
        char message[256]; /* as much as the engine keeps */                              \
        va_list arguments;                                                                \
        va_start(arguments, format);                                                      \
        vsnprintf(message, sizeof message, format, arguments);                            \
        va_end(arguments);                                                                \
        CROSS(vx_sandbox_of(js), quickjs_##name(js, "%s", message), return JS_EXCEPTION); \
        return JS_EXCEPTION;                                                              \
    }
VX_THROWERS(THROWER)
/* NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier) */

/* ---- From the engine to the C library, by the names in quickjs_symbols.txt ---- */

_Noreturn void vx_sandbox_abort(void);
_Noreturn void vx_sandbox_fail_assertion(const char *condition, const char *file, unsigned line,
                                         const char *function);
int vx_sandbox_lock(pthread_mutex_t *mutex);
int vx_sandbox_unlock(pthread_mutex_t *mutex);

void vx_sandbox_abort(void) {
    VX_ASSERT(vx_thread_watchdog.landing && !vx_thread_watchdog.holds);
    vx_watchdog_jump(VX_HALT_FAULT);
}

void vx_sandbox_fail_assertion(const char *condition, const char *file, unsigned line,
                               const char *function) {
    (void)condition, (void)file, (void)line, (void)function;
    vx_sandbox_abort();
}

int vx_sandbox_lock(pthread_mutex_t *mutex) {
    vx_watchdog_hold();
    return pthread_mutex_lock(mutex);
}

int vx_sandbox_unlock(pthread_mutex_t *mutex) {
    const int result = pthread_mutex_unlock(mutex);
    vx_watchdog_release();
    return result;
}
