/* The caller's end of the control socket, for voxelctl and the console. It blocks. */
#pragma once

#include "core/memory.h"

enum { VX_REMOTE_TIMEOUT_S = 60 };

typedef struct vx_remote_command {
    const char *user_dir;
    const char *world; /* or NULL */
    const char *const *words;
    size_t count; /* at least 1 */
    bool as_json;
    unsigned timeout_s; /* of silence from the daemon; 0 is none */
} vx_remote_command;

/* Prints the reply on standard output. The command's own failure is VX_ERR_USAGE or _REFUSED. */
vx_err vx_remote_run(const vx_remote_command *command);
