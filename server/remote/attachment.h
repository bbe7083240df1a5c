/* The file that a command names. The caller opens it and hands the daemon the descriptor, so the
 * path and the rights are the caller's. */
#pragma once

#include "core/memory.h"

typedef struct vx_attachment {
    int descriptor;         /* -1 if the command takes no file */
    char *path, *temporary; /* of one that is written: it takes its name only when it is whole */
} vx_attachment;

/* Close it after a failure too. */
vx_err vx_attachment_open(const char *const *words, size_t count, vx_attachment *file);
/* Makes a written file durable, and gives it its name. */
vx_err vx_attachment_publish(vx_attachment *file);
void vx_attachment_close(vx_attachment *file);
/* Has a signal that ends the process remove the file that is half written. */
void vx_attachment_remove_on_signals(void);
