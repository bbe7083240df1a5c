#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char message[VX_ERROR_MESSAGE_SIZE];

void vx_error_set(const char *format, ...) {
    char text[VX_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

void vx_error_prefix(const char *format, ...) {
    /* Short enough that no one context can push the cause out of the message. */
    char context[VX_ERROR_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    vx_error_set("%s: %s", context, message);
}

const char *vx_error_message(void) {
    return message;
}

const char *vx_error_name(vx_err err) {
#define ERROR_NAME(code, name) name,
    static const char *const names[] = {"ok", VX_ERRORS(ERROR_NAME)};
    return names[err];
}

void vx_panic(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("internal error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}
