#include "tool.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "core/text.h"

enum { MAX_LINE = 4096 };

static volatile sig_atomic_t interrupted;

void vx_tool_say(const vx_tool *tool, const char *format, ...) {
    if (vx_args_has(tool->args, "json"))
        return;
    char line[MAX_LINE], escaped[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    puts(vx_text_escape(escaped, sizeof escaped, line));
}

void vx_tool_answer(vx_tool *tool, const char *name, json_t *value) {
    VX_ASSERT(json_object_set_new(tool->answer, name, value) == 0);
}

json_t *vx_tool_text(const char *text) {
    char escaped[MAX_LINE];
    return json_string(vx_text_escape(escaped, sizeof escaped, text));
}

int64_t vx_tool_now_ms(void) {
    struct timespec date;
    clock_gettime(CLOCK_REALTIME, &date);
    return (int64_t)date.tv_sec * 1000 + date.tv_nsec / 1000000;
}

static void on_stop_signal(int number) {
    (void)number;
    interrupted = true;
}

void vx_tool_defer_signals(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    /* A second one ends the process at once. */
    const struct sigaction action = {.sa_handler = on_stop_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < VX_COUNT(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

vx_err vx_tool_interrupted(void) {
    return interrupted ? vx_fail(VX_ERR_CANCELLED, "interrupted") : VX_OK;
}
