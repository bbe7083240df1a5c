/* Reads steps from a file, whole and in advance, or from a pipe or a terminal as they come. A
 * script that cannot be read is VX_ERR_USAGE, with the file, the line and the cause. */
#pragma once

#include "bot/steps.h"
#include "core/buffer.h"

enum { VX_MAX_SCRIPT_SIZE = 16 << 20, VX_MAX_SCRIPT_LINE = 1024 };

typedef struct vx_bot_script {
    const char *name;
    int fd;     /* from which more steps may come; -1 at the end */
    bool typed; /* at a terminal, where a mistake or a failed step only earns a warning */
    unsigned lines;
    vx_writer unread;
    VX_ARRAY(vx_step) steps;
    size_t next;
} vx_bot_script;

/* "-" is standard input. Close the script after a failure too. */
vx_err vx_bot_script_open(const char *path, vx_bot_script *script);
/* Never blocks. `*step` is good until the next call, and NULL if there is none yet or none left. */
vx_err vx_bot_script_next(vx_bot_script *script, const vx_step **step);
void vx_bot_script_close(vx_bot_script *script);
