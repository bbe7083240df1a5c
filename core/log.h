/* The one log: a line per call on standard error, from any thread. Control characters and invalid
 * UTF-8 are escaped, so that users' text can forge no line and drive no terminal. */
#pragma once

#include "core/error.h"

typedef enum vx_log_level { VX_LOG_ERROR, VX_LOG_WARNING, VX_LOG_INFO, VX_LOG_DEBUG } vx_log_level;

/* In the order of the levels, and ended by NULL. */
extern const char *const vx_log_level_names[];

void vx_log_set_level(vx_log_level most_detailed);
/* Sends lines to `sink` instead; NULL restores standard error. */
void vx_log_set_sink(void (*sink)(void *user, vx_log_level level, const char *line), void *user);
/* `tap` gets each line too, whatever the sink. It must not log. NULL ends that. */
void vx_log_set_tap(void (*tap)(void *user, vx_log_level level, const char *line), void *user);
void vx_log(vx_log_level level, const char *format, ...) VX_PRINTF(2);

#define vx_log_error(...) vx_log(VX_LOG_ERROR, __VA_ARGS__)
#define vx_log_warning(...) vx_log(VX_LOG_WARNING, __VA_ARGS__)
#define vx_log_info(...) vx_log(VX_LOG_INFO, __VA_ARGS__)
#define vx_log_debug(...) vx_log(VX_LOG_DEBUG, __VA_ARGS__)
