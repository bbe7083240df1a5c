/* The one error convention: return a code, zero for success, and hand results back through
 * pointers. The text of the latest failure is kept per thread and gathers context on its way up. */
#pragma once

#define VX_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Recordings hold the numbers, so add only at the end. */
#define VX_ERRORS(X)            \
    X(INVALID, "invalid")       \
    X(USAGE, "usage")           \
    X(NOT_FOUND, "not_found")   \
    X(EXISTS, "exists")         \
    X(LIMIT, "limit")           \
    X(TRUNCATED, "truncated")   \
    X(CORRUPT, "corrupt")       \
    X(VERSION, "version")       \
    X(IO, "io")                 \
    X(BUSY, "busy")             \
    X(REFUSED, "refused")       \
    X(NOT_LOADED, "not_loaded") \
    X(TIMEOUT, "timeout")       \
    X(CANCELLED, "cancelled")

typedef enum vx_err {
    VX_OK,
#define VX_ERROR_CODE(code, name) VX_ERR_##code,
    VX_ERRORS(VX_ERROR_CODE)
#undef VX_ERROR_CODE
} vx_err;

#define VX_ERROR_ONE(code, name) +1 /* NOLINT(bugprone-macro-parentheses) */
enum { VX_LAST_ERROR = VX_ERRORS(VX_ERROR_ONE), VX_ERROR_MESSAGE_SIZE = 1024 };
#undef VX_ERROR_ONE

/* Both may be given vx_error_message() as an argument. */
void vx_error_set(const char *format, ...) VX_PRINTF(1);
void vx_error_prefix(const char *format, ...) VX_PRINTF(1);

/* Starts a new message and yields `code`: return vx_fail(VX_ERR_LIMIT, "%d is too many", n); */
#define vx_fail(code, ...) (vx_error_set(__VA_ARGS__), (code))

/* Yields `call`'s code. On failure it puts "context: " before the message. */
#define vx_context(call, ...)             \
    __extension__({                       \
        vx_err vx_cause = (call);         \
        if (vx_cause)                     \
            vx_error_prefix(__VA_ARGS__); \
        vx_cause;                         \
    })

#define VX_TRY(call)              \
    do {                          \
        vx_err vx_tried = (call); \
        if (vx_tried)             \
            return vx_tried;      \
    } while (0)

const char *vx_error_message(void);
const char *vx_error_name(vx_err err);

/* For the program's own mistakes, never for input. Active in every build. */
#define VX_ASSERT(condition) \
    ((condition) ? (void)0 : vx_panic("%s:%d: %s does not hold", __FILE__, __LINE__, #condition))
_Noreturn void vx_panic(const char *format, ...) VX_PRINTF(1);
