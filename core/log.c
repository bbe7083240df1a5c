#include "core/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "core/text.h"

enum { MAX_LINE = 2048 };

const char *const vx_log_level_names[] = {"error", "warning", "info", "debug", NULL};

static atomic_int shown_level = VX_LOG_INFO;
static pthread_mutex_t sink_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*current_sink)(void *user, vx_log_level level, const char *line);
static void *sink_user;
static void (*current_tap)(void *user, vx_log_level level, const char *line);
static void *tap_user;

void vx_log_set_level(vx_log_level most_detailed) {
    shown_level = (int)most_detailed;
}

void vx_log_set_sink(void (*sink)(void *user, vx_log_level level, const char *line), void *user) {
    pthread_mutex_lock(&sink_lock);
    current_sink = sink;
    sink_user = user;
    pthread_mutex_unlock(&sink_lock);
}

void vx_log_set_tap(void (*tap)(void *user, vx_log_level level, const char *line), void *user) {
    pthread_mutex_lock(&sink_lock);
    current_tap = tap;
    tap_user = user;
    pthread_mutex_unlock(&sink_lock);
}

static void write_to_stderr(vx_log_level level, const char *line) {
    struct timespec now;
    struct tm utc;
    char stamp[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    fprintf(stderr, "%s.%03ldZ %s: %s\n", stamp, now.tv_nsec / 1000000, vx_log_level_names[level],
            line);
}

void vx_log(vx_log_level level, const char *format, ...) {
    if ((int)level > shown_level)
        return;
    char text[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char line[MAX_LINE];
    vx_text_escape(line, sizeof line, text);

    pthread_mutex_lock(&sink_lock);
    if (current_sink)
        current_sink(sink_user, level, line);
    else
        write_to_stderr(level, line);
    if (current_tap)
        current_tap(tap_user, level, line);
    pthread_mutex_unlock(&sink_lock);
}
